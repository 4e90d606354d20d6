#pragma once

#include <cstdint>

namespace polygpu {

enum class MemorySpace : std::uint8_t {
  host,    ///< Host memory that is not known to be pinned.
  pinned,  ///< Page-locked host memory, which every device can reach.
  device,
};

}  // namespace polygpu
