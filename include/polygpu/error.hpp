#pragma once

#include <polygpu/source_location.hpp>

#include <cstddef>
#include <cstdint>
#include <optional>
#include <stdexcept>
#include <string>

namespace polygpu {

enum class ErrorKind : std::uint8_t {
  invalid_argument,
  no_device,
  device_unavailable,  ///< The device exists but cannot start, or this build has no kernels for it.
  device_lost,         ///< Unrecoverable: every later call on the device repeats it.
  out_of_memory,       ///< Thrown as OutOfMemory.
  timeout,
  unsupported,
  bad_state,  ///< Not possible now: in a callback, under graph capture, after a fork or after abandon().
  io,
  vendor,  ///< Any other failure of the vendor's runtime or libraries.
};

/// What the library throws. The message names the operation, the device, the cause and what to do about it.
class Error : public std::runtime_error {
 public:
  struct Details {
    std::optional<int> device{};  ///< The index of the device concerned.
    int vendor_code = 0;          ///< 0 where no vendor call failed.
    SourceLocation location{};    ///< Your line that made the call, for operations on a stream.
  };

  Error(ErrorKind kind, const std::string& message) : Error(kind, message, Details{}) {}
  Error(ErrorKind kind, const std::string& message, const Details& details)
      : std::runtime_error(message), kind_(kind), details_(details) {}

  [[nodiscard]] ErrorKind kind() const noexcept { return kind_; }
  [[nodiscard]] std::optional<int> device() const noexcept { return details_.device; }
  [[nodiscard]] int vendor_code() const noexcept { return details_.vendor_code; }
  [[nodiscard]] SourceLocation location() const noexcept { return details_.location; }

 private:
  ErrorKind kind_;
  Details details_;
};

/// An allocation failed even after the pool had given back all that it could. Smaller ones may still succeed.
class OutOfMemory : public Error {
 public:
  struct Bytes {
    std::size_t requested = 0;
    std::size_t free = 0;  ///< What the device, or the pool's limit, had left. 0 where that is unknown.
    std::size_t held = 0;  ///< What the pool had from the driver.
  };

  OutOfMemory(const std::string& message, const Details& details, const Bytes& bytes)
      : Error(ErrorKind::out_of_memory, message, details), bytes_(bytes) {}

  [[nodiscard]] const Bytes& bytes() const noexcept { return bytes_; }

 private:
  Bytes bytes_;
};

}  // namespace polygpu
