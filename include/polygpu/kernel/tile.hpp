// Matrix cores for your own kernels: NVIDIA's mma.sync, AMD's MFMA and WMMA, and the simulator's of each.
//
// A tile is a small matrix that the lanes of one warp hold together, in their registers. All lanes of the
// warp must make each call, with the same arguments. On a GPU without matrix cores for the type, tiles still
// work, but slowly.
#pragma once

#include <polygpu/backend/matrix_cores.hpp>
#include <polygpu/half.hpp>
#include <polygpu/kernel/warp.hpp>
#include <polygpu/matrix.hpp>

#include <cstddef>
#include <cstdint>
#include <type_traits>

namespace polygpu::tile {

/// A has this many rows, and B this many columns.
inline constexpr unsigned side = polygpu::detail::tiles::lines;
/// A has this many columns, and B this many rows: 16 for Half and BFloat16, and 4 for double.
template <class T>
inline constexpr unsigned depth = polygpu::detail::tiles::depth<T>;

template <class Real>
class Sums;

namespace detail {

using namespace polygpu::detail::tiles;
using polygpu::detail::check_on_simulator;
using polygpu::detail::same_bits;

POLYGPU_DEVICE inline unsigned own_lane() { return static_cast<unsigned>(warp::lane()); }

template <class Index>
POLYGPU_DEVICE Index offset_of(unsigned row, unsigned column, Index leading_dimension, Layout layout) {
  return layout == Layout::row_major ? row * leading_dimension + column : column * leading_dimension + row;
}

/// The elements of a word.
template <class T>
struct alignas(Word<T>) Neighbours {
  T values[in_word<T>];
};

/// Arrays in a form that can be passed by value.
template <class T>
struct Words {
  Word<T> at[most_words<T>];
};
template <class Real>
struct SumsOfLane {
  Real at[most_sums];
};

/// Each lane has its column of B, and asks the others for the rows of A. Inlined, it would swell a kernel.
template <class T>
[[gnu::noinline]] POLYGPU_DEVICE SumsOfLane<Sum<T>> multiply_by_shuffles(SumsOfLane<Sum<T>> sums, Words<T> a,
                                                                         Words<T> b) {
  for (unsigned sum = 0; sum < layout<T>().sums(); ++sum) {
    const auto row = static_cast<int>(layout<T>().place_of_sum(own_lane(), sum).row);
    for (unsigned word = 0; word < layout<T>().words(); ++word) {
      const Word<T> of_row = warp::shuffle(a.at[word], row);
      for (unsigned i = 0; i < in_word<T>; ++i)
        sums.at[sum] += element_of<T>(of_row, i) * element_of<T>(b.at[word], i);
    }
  }
  return sums;
}

}  // namespace detail

/// One factor of a product: see A and B, below. T is Half, BFloat16 or double.
template <class T, detail::Side which>
class Operand {
  static_assert(std::is_same_v<T, Half> || std::is_same_v<T, BFloat16> || std::is_same_v<T, double>,
                "a tile holds Half, BFloat16 or double");

 public:
  /// Reads the matrix that begins at `first`, in global or shared memory.
  POLYGPU_DEVICE void load(const T* first, std::size_t leading_dimension, Layout layout = Layout::row_major) {
    load_elements([&](unsigned row, unsigned column) {
      return first + detail::offset_of(row, column, leading_dimension, layout);
    });
  }

  /// A quicker load(), for shared memory alone. Each row (column-major: column) must begin at a multiple of
  /// 16 bytes.
  POLYGPU_DEVICE void load_shared(const T* first, unsigned leading_dimension,
                                  Layout layout = Layout::row_major) {
    load_shared(
        [&](unsigned row, unsigned column) {
          return first + detail::offset_of(row, column, leading_dimension, layout);
        },
        layout);
  }

  /// The same for a matrix whose pieces of 16 bytes may lie anywhere, as in a swizzled one.
  /// locate(row, column) returns the address of an element.
  template <class Locate>
    requires std::is_invocable_r_v<const T*, Locate, unsigned, unsigned>
  POLYGPU_DEVICE void load_shared(Locate locate, Layout layout = Layout::row_major) {
    const bool is_depth_contiguous = (which == detail::Side::a) == (layout == Layout::row_major);
    const unsigned lane = detail::own_lane();
    const unsigned line = lane % side;
    const T* start = address_of(locate, is_depth_contiguous ? detail::OperandPlace{line, 0}
                                                            : detail::OperandPlace{0, line % depth<T>});
    detail::check_on_simulator(reinterpret_cast<std::uintptr_t>(start) % 16 == 0,
                               "load_shared() needs rows or columns that begin at a multiple of 16 bytes");
    if constexpr (detail::loads_shared_tiles<T>) {
      load_shared_tile(words_.at, which, lane, is_depth_contiguous,
                       [&](detail::OperandPlace place) { return address_of(locate, place); });
    } else if (is_depth_contiguous) {
      load_words([&](detail::OperandPlace place) {
        return *reinterpret_cast<const detail::Neighbours<T>*>(address_of(locate, place));
      });
    } else {
      load_elements(locate);
    }
  }

 private:
  template <class Real>
  friend class Sums;

  template <class Locate>
  POLYGPU_DEVICE static const T* address_of(Locate locate, detail::OperandPlace place) {
    return which == detail::Side::a ? locate(place.line, place.k) : locate(place.k, place.line);
  }

  template <class Locate>
  POLYGPU_DEVICE void load_elements(Locate locate) {
    load_words([&](detail::OperandPlace place) {
      detail::Neighbours<T> neighbours;
      for (unsigned i = 0; i < detail::in_word<T>; ++i)
        neighbours.values[i] = *address_of(locate, {place.line, place.k + i});
      return neighbours;
    });
  }

  template <class Read>
  POLYGPU_DEVICE void load_words(Read read) {
    const auto own = detail::layout<T>();
    POLYGPU_UNROLL
    for (unsigned word = 0; word < own.words(); ++word)
      words_.at[word] =
          detail::same_bits<detail::Word<T>>(read(own.place_of_word(which, detail::own_lane(), word)));
  }

  detail::Words<T> words_{};
};

/// The left factor, of `side` rows and `depth<T>` columns.
template <class T>
using A = Operand<T, detail::Side::a>;
/// The right factor, of `depth<T>` rows and `side` columns.
template <class T>
using B = Operand<T, detail::Side::b>;

/// `side` by `side` sums, which start as zeros: float for products of Half or BFloat16, and double for those
/// of double.
template <class Real>
class Sums {
  static_assert(std::is_same_v<Real, float> || std::is_same_v<Real, double>, "sums are float or double");

 public:
  /// Adds the product of a and b. Its last bits differ from one kind of GPU to another.
  template <class T>
  POLYGPU_DEVICE void multiply_add(const A<T>& a, const B<T>& b) {
    static_assert(std::is_same_v<detail::Sum<T>, Real>,
                  "products of double are summed in double, and the others in float");
    if constexpr (detail::may_have_cores<T>) {
      if (detail::layout<T>().cores != detail::Cores::none)
        return detail::multiply_on_cores<T>(sums_.at, a.words_.at, b.words_.at);
    }
    sums_ = detail::multiply_by_shuffles<T>(sums_, a.words_, b.words_);
  }

  /// Adds `factor` times the other's sums, with ordinary arithmetic.
  POLYGPU_DEVICE void add(const Sums& other, Real factor = 1) {
    POLYGPU_UNROLL
    for (unsigned sum = 0; sum < detail::most_sums; ++sum) sums_.at[sum] += factor * other.sums_.at[sum];
  }

  /// Calls visit(row, column, sum) for those that the calling lane holds, and lets it change them. Each sum
  /// is held by one lane, and which that is depends on the GPU.
  template <class Visit>
  POLYGPU_DEVICE void for_each(Visit visit) {
    for_each_place(
        [&](detail::SumPlace place, unsigned sum) { visit(place.row, place.column, sums_.at[sum]); });
  }

  /// Reads the sums from the matrix that begins at `first`, in global or shared memory.
  POLYGPU_DEVICE void load(const Real* first, std::size_t leading_dimension,
                           Layout layout = Layout::row_major) {
    for_each_place([&](detail::SumPlace place, unsigned sum) {
      sums_.at[sum] = first[detail::offset_of(place.row, place.column, leading_dimension, layout)];
    });
  }

  /// Writes them there. Call warp::synchronize() before other lanes read them.
  POLYGPU_DEVICE void store(Real* first, std::size_t leading_dimension,
                            Layout layout = Layout::row_major) const {
    for_each_place([&](detail::SumPlace place, unsigned sum) {
      first[detail::offset_of(place.row, place.column, leading_dimension, layout)] = sums_.at[sum];
    });
  }

 private:
  template <class Visit>
  POLYGPU_DEVICE static void for_each_place(Visit visit) {
    const auto own = detail::layout<Real>();
    POLYGPU_UNROLL
    for (unsigned sum = 0; sum < own.sums(); ++sum) visit(own.place_of_sum(detail::own_lane(), sum), sum);
  }

  detail::SumsOfLane<Real> sums_{};
};

}  // namespace polygpu::tile
