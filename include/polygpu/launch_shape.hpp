#pragma once

#include <concepts>
#include <cstddef>

namespace polygpu {

/// Up to three sizes, made from any integers. A negative one is refused at the launch, as too large.
struct Extent {
  std::size_t x = 1;
  std::size_t y = 1;
  std::size_t z = 1;

  constexpr Extent() = default;
  template <std::integral X, std::integral Y = int, std::integral Z = int>
  constexpr Extent(X width, Y height = 1, Z depth = 1) noexcept
      : x(static_cast<std::size_t>(width)),
        y(static_cast<std::size_t>(height)),
        z(static_cast<std::size_t>(depth)) {}
  /// From CUDA's or HIP's dim3.
  template <class Dim3>
    requires std::same_as<decltype(Dim3::z), unsigned>
  constexpr Extent(const Dim3& sizes) noexcept : x(sizes.x), y(sizes.y), z(sizes.z) {}

  friend bool operator==(const Extent&, const Extent&) = default;
};

/// The grid, the block and the shared memory of a launch: what CUDA writes between triple angle brackets.
struct LaunchShape {
  Extent grid;                   ///< In blocks. An empty grid launches nothing.
  Extent block;                  ///< In threads.
  std::size_t shared_bytes = 0;  ///< What dynamic_shared() gives each block.
};

/// How many pieces of `size` it takes to cover `count`.
constexpr std::size_t divide_up(std::size_t count, std::size_t size) noexcept {
  return count / size + (count % size != 0 ? 1 : 0);
}

}  // namespace polygpu
