// The arithmetic of reductions, for kernels and for the host.
#pragma once

#include <polygpu/detail/collective.hpp>

#include <cstdint>
#include <type_traits>

namespace polygpu::detail {

/// What elements are combined in, so that 16-bit floats are rounded once.
template <class T>
using Wide = std::conditional_t<std::is_class_v<T>, float, std::conditional_t<sizeof(T) < 4, int, T>>;

template <class W>
POLYGPU_HOST_DEVICE W combine(Reduction reduction, W one, W other) {
  // Integers wrap round, as they do in NCCL.
  using Wrapping =
      typename std::conditional_t<std::is_integral_v<W>, std::make_unsigned<W>, std::type_identity<W>>::type;
  switch (reduction) {
    case Reduction::product: return static_cast<W>(static_cast<Wrapping>(one) * static_cast<Wrapping>(other));
    case Reduction::min: return other < one ? other : one;
    case Reduction::max: return one < other ? other : one;
    default: return static_cast<W>(static_cast<Wrapping>(one) + static_cast<Wrapping>(other));
  }
}

/// The result for an element, from what has been combined over all ranks.
template <class T>
POLYGPU_HOST_DEVICE T finish(Reduction reduction, Wide<T> total, unsigned ranks) {
  if (reduction != Reduction::average) return static_cast<T>(total);
  // An integer sum wraps round in its own type before it is divided.
  // NOLINTNEXTLINE(bugprone-signed-char-misuse): it is a number
  if constexpr (std::is_integral_v<T>) total = static_cast<Wide<T>>(static_cast<T>(total));
  return static_cast<T>(total / static_cast<Wide<T>>(ranks));
}

/// Calls `use` with a zero of the type that `number` names.
template <class Use>
void visit(Number number, Use use) {
  switch (number) {
    case Number::int8: return use(std::int8_t{});
    case Number::int16: return use(std::int16_t{});
    case Number::int32: return use(std::int32_t{});
    case Number::int64: return use(std::int64_t{});
    case Number::uint8: return use(std::uint8_t{});
    case Number::uint16: return use(std::uint16_t{});
    case Number::uint32: return use(std::uint32_t{});
    case Number::uint64: return use(std::uint64_t{});
    case Number::float16: return use(Half{});
    case Number::bfloat16: return use(BFloat16{});
    case Number::float32: return use(float{});
    case Number::float64: return use(double{});
    case Number::none: return;
  }
}

}  // namespace polygpu::detail
