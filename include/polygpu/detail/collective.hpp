// A collective without its element type, as the library's compiled part takes it.
#pragma once

#include <polygpu/detail/element_type.hpp>
#include <polygpu/detail/region.hpp>
#include <polygpu/reduction.hpp>
#include <polygpu/stream.hpp>

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <vector>

namespace polygpu::detail {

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

/// A send or a receive. `peer` is the rank at the other end.
struct Message {
  Region memory;
  ElementType type;
  std::size_t peer;
};

template <class Operands>
using FirstOf = decltype(*std::begin(std::declval<Operands&>()));

/// A device buffer or span, or a range of them.
template <class Operands>
concept OnDevices = OnDevice<Operands> || OnDevice<FirstOf<Operands>>;

/// The element type of a buffer or span, or of those in a range.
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
    if constexpr (requires { std::size(operands); }) regions.reserve(std::size(operands));
    for (auto&& memory : operands) regions.push_back(region_of(memory));
    return regions;
  }
}

/// A Stream, or something that has one, such as a buffer or a shard.
template <class Thing>
concept HasStream = std::same_as<std::remove_cvref_t<Thing>, Stream> || requires(Thing& thing) {
  { thing.stream() } -> std::convertible_to<Stream>;
};

/// One of those, or a range of them.
template <class Things>
concept HasStreams = HasStream<Things> || HasStream<FirstOf<Things>>;

template <HasStream Thing>
decltype(auto) stream_in(Thing& thing) {
  if constexpr (std::same_as<std::remove_const_t<Thing>, Stream>) {
    return thing;
  } else {
    return thing.stream();
  }
}

template <HasStreams Things>
std::vector<Stream> streams_in(Things& things) {
  if constexpr (HasStream<Things>) {
    return {stream_in(things)};
  } else {
    std::vector<Stream> streams;
    if constexpr (requires { std::size(things); }) streams.reserve(std::size(things));
    for (auto&& thing : things) streams.push_back(stream_in(thing));
    return streams;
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

}  // namespace polygpu::detail
