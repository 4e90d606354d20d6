#pragma once

#include <cstdint>

namespace polygpu::backend {

/// What a vendor's code means to the layers above the seam.
enum class Outcome : std::uint8_t {
  success,
  not_ready,
  already_enabled,
  out_of_memory,
  no_device,
  no_driver,
  driver_too_old,
  device_unavailable,
  no_kernel_image,
  device_lost,
  unsupported,
  failure,
};

struct [[nodiscard]] Status {
  Outcome outcome = Outcome::success;
  int code = 0;           ///< The vendor's own number, or 0 where no vendor call was made.
  const char* text = "";  ///< The vendor's name for the code, or else a reason. Static storage.

  [[nodiscard]] bool ok() const noexcept { return outcome == Outcome::success; }
};

inline Status unsupported(const char* reason) noexcept { return {Outcome::unsupported, 0, reason}; }

}  // namespace polygpu::backend
