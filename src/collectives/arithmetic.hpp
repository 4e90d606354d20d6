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
  using Ring =
      typename std::conditional_t<std::is_integral_v<W>, std::make_unsigned<W>, std::type_identity<W>>::type;
  switch (reduction) {
    case Reduction::product: return static_cast<W>(static_cast<Ring>(one) * static_cast<Ring>(other));
    case Reduction::min: return other < one ? other : one;
    case Reduction::max: return one < other ? other : one;
    default: return static_cast<W>(static_cast<Ring>(one) + static_cast<Ring>(other));
  }
}

template <class T>
POLYGPU_HOST_DEVICE T finish(Reduction reduction, Wide<T> total, unsigned ranks) {
  if (reduction != Reduction::average) return static_cast<T>(total);
  // NOLINTNEXTLINE(bugprone-signed-char-misuse): it is a number
  if constexpr (std::is_integral_v<T>) total = static_cast<Wide<T>>(static_cast<T>(total));
  return static_cast<T>(total / static_cast<Wide<T>>(ranks));
}

/// Calls `use` with a value of that type.
template <class Use>
void visit(Number number, Use use) {
  const auto use_one_of = [&](auto... zeros) {
    ((element_type<decltype(zeros)>().number == number ? use(zeros) : void()), ...);
  };
  use_one_of(std::int8_t{}, std::int16_t{}, std::int32_t{}, std::int64_t{}, std::uint8_t{}, std::uint16_t{},
             std::uint32_t{}, std::uint64_t{}, Half{}, BFloat16{}, float{}, double{});
}

}  // namespace polygpu::detail
