// What every library call on a device starts with: an Operation for its errors, and a Call if it uses the
// vendor.
#pragma once

#include <polygpu/device_guard.hpp>
#include <polygpu/error.hpp>
#include <polygpu/stream.hpp>

#include <chrono>
#include <optional>
#include <string>
#include <string_view>

#include "common/text.hpp"
#include "seam/backend.hpp"
#include "support/errors.hpp"

namespace polygpu::detail {

/// Knows what is being done, on which device and for which line of the caller's, and turns failures into
/// errors that name all three. It is a small value on one thread's stack, and owns nothing.
class Operation {
 public:
  /// Throws if the vendor must not be called here, or if the device was lost earlier.
  Operation(const char* name, DeviceState& device, SourceLocation where = {});
  /// Also throws if the stream has failed.
  Operation(const char* name, const StreamAt& stream);
  /// For clearing up after a device that may be lost.
  static Operation even_if_lost(const char* name, DeviceState& device);

  [[nodiscard]] DeviceState& device() const noexcept { return device_; }
  [[nodiscard]] SourceLocation where() const noexcept { return where_; }
  /// The same operation, as far as it concerns another device.
  [[nodiscard]] Operation on(DeviceState& other) const { return {name_, other, where_}; }

  void check(backend::Status status) const {
    if (!status.ok()) fail(status);
  }
  /// For the status of a query: true for success, false for "not ready". Throws for anything else.
  [[nodiscard]] bool is_done(backend::Status status) const {
    if (status.outcome == backend::Outcome::not_ready) return false;
    check(status);
    return true;
  }

  [[noreturn]] void fail(backend::Status status) const;
  [[noreturn]] void fail(ErrorKind kind, std::string_view cause) const;
  [[noreturn]] void fail(std::string_view cause, const OutOfMemory::Bytes& bytes) const;
  [[noreturn]] void fail_with_timeout(std::chrono::nanoseconds waited) const;

  /// Makes an error, without throwing it, whose cause lies with `culprit`.
  [[nodiscard]] Error error_about(const DeviceState& culprit, ErrorKind kind, std::string_view cause,
                                  int vendor_code = 0) const;

  template <class... Parts>
  [[noreturn]] void reject(const Parts&... cause) const {
    fail(ErrorKind::invalid_argument, text::concat(cause...));
  }

 private:
  struct EvenIfLost {};
  Operation(const char* name, DeviceState& device, SourceLocation where, EvenIfLost /*tag*/);

  [[nodiscard]] std::string message(std::string_view cause) const;
  [[nodiscard]] Error::Details details(int vendor_code = 0) const;

  const char* name_;
  DeviceState& device_;
  SourceLocation where_;
};

/// An Operation that may call the vendor. It starts its device and makes it the calling thread's current one,
/// and puts the previous one back at the end of the scope. Another thread needs a Call of its own.
class Call : public Operation {
 public:
  explicit Call(const Operation& operation);
  Call(const char* name, DeviceState& device, SourceLocation where = {})
      : Call(Operation(name, device, where)) {}
  Call(const char* name, const StreamAt& stream) : Call(Operation(name, stream)) {}
  Call(const Call&) = delete;
  Call& operator=(const Call&) = delete;
  ~Call();

 private:
  std::optional<backend::Ordinal> previous_;
};

/// While one lives, the thread's Calls ask the vendor for the current device once, and not each time. Nothing
/// but the library may run on the thread meanwhile, and a thread has one at a time.
class DeviceMemo {
 public:
  DeviceMemo() noexcept;
  DeviceMemo(const DeviceMemo&) = delete;
  DeviceMemo& operator=(const DeviceMemo&) = delete;
  ~DeviceMemo();

  std::optional<backend::Ordinal> current;  ///< Forgotten whenever the library selects a device.
};

/// Makes the operation's device current. Returns the one to put back, unless it was current already.
std::optional<backend::Ordinal> enter_device(const Operation& operation);
void leave_device(backend::Ordinal previous) noexcept;

/// What a status means, and what to do about it.
std::string explain(backend::Status status);

}  // namespace polygpu::detail
