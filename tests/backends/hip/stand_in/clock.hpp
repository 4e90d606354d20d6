#pragma once

#include <cstdint>
#include <ctime>

namespace stand_in {

inline constexpr std::uint64_t nanoseconds_per_second = 1'000'000'000;
inline constexpr std::uint64_t gpu_ticks_per_second = 100'000'000;

/// The clock that the driver and the runtime share.
inline std::uint64_t system_nanoseconds() {
  timespec now{};
  clock_gettime(CLOCK_BOOTTIME, &now);
  return static_cast<std::uint64_t>(now.tv_sec) * nanoseconds_per_second +
         static_cast<std::uint64_t>(now.tv_nsec);
}

inline std::uint64_t gpu_ticks() {
  return system_nanoseconds() / (nanoseconds_per_second / gpu_ticks_per_second);
}

}  // namespace stand_in
