#include "collectives/ghosts/ghost_kernels.hpp"

#include <polygpu/kernel/parallel_for.hpp>

#include <cstdint>
#include <cstring>

#include "collectives/arithmetic.hpp"
#include "collectives/words.hpp"
#include "seam/observation.hpp"

namespace polygpu::detail {
namespace {

/// A thread moves one element, between its place in a list and the place that the list names.
template <std::size_t word_bytes>
struct MoveListedElement {
  const std::size_t* indices;
  const MovedWord<word_bytes>* from;
  MovedWord<word_bytes>* to;
  std::size_t words;  ///< Of an element.
  bool is_packing;

  POLYGPU_DEVICE void operator()(std::size_t place) const {
    const std::size_t listed = indices[place];
    const std::size_t source = (is_packing ? listed : place) * words;
    const std::size_t target = (is_packing ? place : listed) * words;
    // The checker reports a load of unwritten memory, such as padding, but lets a copy pass it on.
    if constexpr (backend::is_checking) {
      std::memcpy(to + target, from + source, words * word_bytes);
    } else {
      for (std::size_t word = 0; word < words; ++word) to[target + word] = from[source + word];
    }
  }
};

template <std::size_t word_bytes>
void move_listed_words(const StreamAt& stream, std::size_t element_bytes, IndexTable indices,
                       const Region& from, const Region& to, bool is_packing) {
  using Word = MovedWord<word_bytes>;
  parallel_for(stream, indices.size(),
               MoveListedElement<word_bytes>{
                   indices.used_on(stream).data(), reinterpret_cast<const Word*>(from.data),
                   reinterpret_cast<Word*>(to.data), element_bytes / word_bytes, is_packing});
}

void move_listed_elements(const StreamAt& stream, std::size_t element_bytes, IndexTable indices,
                          const Region& from, const Region& to, bool is_packing) {
  const auto alignment =
      reinterpret_cast<std::uintptr_t>(from.data) | reinterpret_cast<std::uintptr_t>(to.data) | element_bytes;
  auto* move = move_listed_words<1>;
  if (alignment % 4 == 0) move = move_listed_words<4>;
  if (alignment % 8 == 0) move = move_listed_words<8>;
  if (alignment % widest_word_bytes == 0) move = move_listed_words<widest_word_bytes>;
  move(stream, element_bytes, indices, from, to, is_packing);
}

/// One thread has all of an element's terms, so it needs no atomics, and their order is fixed.
template <class T>
struct AddGhostsOfElement {
  const std::size_t* elements;
  const std::size_t* starts;
  const std::size_t* terms;
  const T* packed;
  T* owned;

  // NOLINTBEGIN(bugprone-signed-char-misuse): these are numbers
  POLYGPU_DEVICE void operator()(std::size_t number) const {
    T& element = owned[elements[number]];
    auto total = static_cast<Wide<T>>(element);
    for (std::size_t term = starts[number]; term < starts[number + 1]; ++term)
      total = combine(Reduction::sum, total, static_cast<Wide<T>>(packed[terms[term]]));
    element = static_cast<T>(total);
  }
  // NOLINTEND(bugprone-signed-char-misuse)
};

}  // namespace

void launch_packing(const StreamAt& stream, std::size_t element_bytes, IndexTable indices,
                    const Region& scattered, const Region& packed) {
  move_listed_elements(stream, element_bytes, indices, scattered, packed, true);
}

void launch_unpacking(const StreamAt& stream, std::size_t element_bytes, IndexTable indices,
                      const Region& packed, const Region& scattered) {
  move_listed_elements(stream, element_bytes, indices, packed, scattered, false);
}

void launch_ghost_sums(const StreamAt& stream, Number type, const SumTables& tables, const Region& packed,
                       const Region& owned) {
  visit(type, [&](auto zero) {
    using T = decltype(zero);
    parallel_for(
        stream, tables.elements.size(),
        AddGhostsOfElement<T>{tables.elements.used_on(stream).data(), tables.starts.used_on(stream).data(),
                              tables.terms.used_on(stream).data(), reinterpret_cast<const T*>(packed.data),
                              reinterpret_cast<T*>(owned.data)});
  });
}

}  // namespace polygpu::detail
