#include "compat/nccl/arithmetic.hpp"

#include <polygpu/port/byte_floats.hpp>

#include <array>
#include <cstring>

#include "collectives/arithmetic.hpp"

namespace polygpu::port::nccl {
namespace {

template <byte_float::Format format>
struct Float8 {
  Float8() = default;
  explicit Float8(float value) : bits(byte_float::nearest(value, format, true)) {}
  explicit operator float() const { return byte_float::to_float(bits, format); }

  std::uint8_t bits;
};

/// Calls `use` with a zero of that type.
template <class Use>
void visit_type(ncclDataType_t type, Use use) {
  switch (type) {
    case ncclInt8: return use(std::int8_t{});
    case ncclUint8: return use(std::uint8_t{});
    case ncclInt32: return use(std::int32_t{});
    case ncclUint32: return use(std::uint32_t{});
    case ncclInt64: return use(std::int64_t{});
    case ncclUint64: return use(std::uint64_t{});
    case ncclFloat16: return use(Half{});
    case ncclBfloat16: return use(BFloat16{});
    case ncclFloat32: return use(float{});
    case ncclFloat64: return use(double{});
    case ncclFloat8e4m3: return use(Float8<byte_float::Format::e4m3>{});
    default: return use(Float8<byte_float::Format::e5m2>{});
  }
}

Reduction reduction_of(ncclRedOp_t op) {
  using enum Reduction;
  return std::array{sum, product, max, min, average, sum}.at(static_cast<std::size_t>(op));
}

// Neither a message nor a program's buffer need be aligned for the type.
template <class T>
detail::Wide<T> wide_element(const void* first, std::size_t index) {
  T element;
  std::memcpy(&element, static_cast<const std::byte*>(first) + index * sizeof(T), sizeof(T));
  return static_cast<detail::Wide<T>>(element);
}

template <class T>
void set_element(void* first, std::size_t index, T element) {
  std::memcpy(static_cast<std::byte*>(first) + index * sizeof(T), &element, sizeof(T));
}

}  // namespace

void reduce_parts(const Description& call, std::span<const std::byte* const> parts, void* result) {
  const Reduction reduction = reduction_of(call.op);
  visit_type(call.type, [&]<class T>(T) {
    for (std::size_t i = 0; i < call.count; ++i) {
      auto total = wide_element<T>(parts.front(), i);
      for (const std::byte* part : parts.subspan(1))
        total = detail::combine(reduction, total, wide_element<T>(part, i));
      set_element(result, i, detail::finish<T>(reduction, total, static_cast<unsigned>(parts.size())));
    }
  });
}

void multiply_elements(ncclDataType_t type, std::span<std::byte> elements, const void* factor) {
  visit_type(type, [&]<class T>(T) {
    for (std::size_t i = 0; i < elements.size() / sizeof(T); ++i) {
      const auto product = detail::combine(Reduction::product, wide_element<T>(elements.data(), i),
                                           wide_element<T>(factor, 0));
      set_element(elements.data(), i, static_cast<T>(product));
    }
  });
}

}  // namespace polygpu::port::nccl
