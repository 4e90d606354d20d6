// A collective without its element type, as the library's compiled part takes it.
#pragma once

#include <polygpu/detail/region.hpp>
#include <polygpu/half.hpp>

#include <bit>
#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <vector>

namespace polygpu {

enum class Reduction : std::uint8_t {
  sum,
  product,
  min,
  max,
  average,  ///< Of integers: their sum, divided and rounded toward zero.
};

namespace detail {

enum class Number : std::uint8_t {
  int8,
  int16,
  int32,
  int64,
  uint8,
  uint16,
  uint32,
  uint64,
  float16,
  bfloat16,
  float32,
  float64,
  none,
};

struct ElementType {
  Number number;
  std::size_t bytes;

  friend bool operator==(const ElementType&, const ElementType&) = default;
};

template <class T>
constexpr ElementType element_type() noexcept {
  Number number = Number::none;
  if (std::is_integral_v<T> && !std::is_same_v<T, bool> && sizeof(T) <= 8)
    number = static_cast<Number>((std::is_signed_v<T> ? 0 : 4) + std::countr_zero(sizeof(T)));
  if (std::is_same_v<T, Half>) number = Number::float16;
  if (std::is_same_v<T, BFloat16>) number = Number::bfloat16;
  if (std::is_same_v<T, float>) number = Number::float32;
  if (std::is_same_v<T, double>) number = Number::float64;
  return {number, sizeof(T)};
}

struct Collective {
  enum class Kind : std::uint8_t {
    all_reduce,
    reduce,
    broadcast,
    all_gather,
    reduce_scatter,
    all_to_all,
    barrier,
  };

  Kind kind;
  ElementType type{Number::none, 1};
  std::vector<Region> inputs{};  ///< One for each device of this process.
  std::vector<Region> outputs{};
  Reduction reduction = Reduction::sum;
  std::size_t root = 0;
};

/// One side of a send and its receive.
struct Message {
  Region memory;
  ElementType type;
  std::size_t peer;
};

template <class Memory>
concept OnDevice = Located<Memory> && (std::remove_cvref_t<Memory>::space == MemorySpace::device);

template <class Operands>
using FirstOf = decltype(*std::begin(std::declval<Operands&>()));

/// A device buffer or span, or a range of them.
template <class Operands>
concept OnDevices = OnDevice<Operands> || OnDevice<FirstOf<Operands>>;

template <class Operands>
struct OperandElement : OperandElement<FirstOf<Operands>> {};

template <OnDevice Memory>
struct OperandElement<Memory> : std::type_identity<ElementOf<Memory>> {};

template <OnDevices Operands>
std::vector<Region> regions_of(Operands& operands) {
  if constexpr (OnDevice<Operands>) {
    return {region_of(operands)};
  } else {
    std::vector<Region> regions;
    for (auto&& memory : operands) regions.push_back(region_of(memory));
    return regions;
  }
}

template <Collective::Kind kind, class Inputs, class Outputs>
Collective collective_of(Inputs& inputs, Outputs& outputs, std::size_t root = 0,
                         Reduction reduction = Reduction::sum) {
  using Kind = Collective::Kind;
  using T = typename OperandElement<Outputs>::type;
  static_assert(std::is_same_v<std::remove_const_t<typename OperandElement<Inputs>::type>, T>,
                "the outputs must be writable, and have the inputs' element type");
  static_assert(element_type<T>().number != Number::none ||
                    (kind != Kind::all_reduce && kind != Kind::reduce && kind != Kind::reduce_scatter),
                "only integers, Half, BFloat16, float and double can be reduced");
  return {kind, element_type<T>(), regions_of(inputs), regions_of(outputs), reduction, root};
}

}  // namespace detail
}  // namespace polygpu
