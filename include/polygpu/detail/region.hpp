// Memory without its element type, as the library's compiled part takes it.
#pragma once

#include <polygpu/annotations.hpp>
#include <polygpu/memory_space.hpp>

#include <cstddef>
#include <cstdint>
#include <iterator>
#include <type_traits>

namespace polygpu::detail {

struct Block;
class DeviceState;

/// Where memory came from. `block` is null for memory that no pool owns.
struct Origin {
  DeviceState* device = nullptr;
  Block* block = nullptr;
};

/// `rows` runs of `row_bytes`, each `pitch` bytes after the one before.
struct Region {
  std::byte* data = nullptr;
  std::size_t row_bytes = 0;
  std::size_t rows = 1;
  std::size_t pitch = row_bytes;
  MemorySpace space = MemorySpace::host;
  Origin origin{};

  [[nodiscard]] std::size_t bytes() const noexcept { return row_bytes * rows; }
};

/// The friend through which the library reaches the private state and constructors of its public classes.
struct Access {
  template <class Handle>
  POLYGPU_HOST_DEVICE static auto& state(const Handle& handle) noexcept {
    return handle.state_;
  }

  template <class Handle, class... Parts>
  static Handle make(const Parts&... parts) {
    return Handle(parts...);
  }
};

/// One of our spans or buffers, which know their memory space and device, unlike a host range.
template <class Memory>
concept Located = requires { std::remove_cvref_t<Memory>::space; };

template <class Memory>
concept OnDevice = Located<Memory> && (std::remove_cvref_t<Memory>::space == MemorySpace::device);

template <class Memory>
using ElementOf = std::remove_pointer_t<decltype(std::data(std::declval<Memory&>()))>;

template <class Memory>
using ValueOf = std::remove_const_t<ElementOf<Memory>>;

/// One of our spans or buffers, or a contiguous host range such as a std::vector or a std::span.
template <class Memory>
concept Contiguous = requires(Memory& memory) {
  std::size(memory);
  requires std::is_trivially_copyable_v<ElementOf<Memory>>;
};

template <class Source, class Destination>
concept CopyableTo = Contiguous<Source> && Contiguous<Destination> &&
                     std::is_same_v<std::remove_const_t<ElementOf<Source>>, ElementOf<Destination>>;

template <Contiguous Memory>
Region region_of(Memory& memory) noexcept {
  Region region{const_cast<std::byte*>(reinterpret_cast<const std::byte*>(std::data(memory))),
                std::size(memory) * sizeof(ElementOf<Memory>)};
  if constexpr (Located<Memory>) {
    region.space = Memory::space;
    region.origin = Access::state(memory.span());
  }
  return region;
}

}  // namespace polygpu::detail
