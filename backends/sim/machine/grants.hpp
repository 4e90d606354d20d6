#pragma once

#include <polygpu/sim/runtime_types.h>

#include <atomic>
#include <cstdint>

namespace polygpu::sim {

/// Which devices may read and write a pool or a mapping, to neither of which peer access applies. It is
/// changed under Machine::mutex, and the checker reads it while kernels run.
struct Grants {
  static bool is_valid(polygpuSimMemAccessFlags access) {
    return access == polygpuSimMemAccessFlagsProtNone || access == polygpuSimMemAccessFlagsProtRead ||
           access == polygpuSimMemAccessFlagsProtReadWrite;
  }

  void set(int device, polygpuSimMemAccessFlags access) {
    const std::uint64_t bit = std::uint64_t{1} << device;
    readers = access != polygpuSimMemAccessFlagsProtNone ? readers | bit : readers & ~bit;
    writers = access == polygpuSimMemAccessFlagsProtReadWrite ? writers | bit : writers & ~bit;
  }

  [[nodiscard]] bool allow(int device, bool is_write) const {
    return ((is_write ? writers : readers) >> device & 1) != 0;
  }

  [[nodiscard]] polygpuSimMemAccessFlags of(int device) const {
    if (allow(device, true)) return polygpuSimMemAccessFlagsProtReadWrite;
    return allow(device, false) ? polygpuSimMemAccessFlagsProtRead : polygpuSimMemAccessFlagsProtNone;
  }

  // As bits by ordinal.
  std::atomic<std::uint64_t> readers = 0;
  std::atomic<std::uint64_t> writers = 0;
};

}  // namespace polygpu::sim
