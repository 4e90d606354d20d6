// Tries a direct link with real data. Some machines advertise peer access, accept every call, and then drop
// or garble the data, or never deliver it.
#pragma once

#include <polygpu/stream.hpp>

#include <array>
#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace polygpu::detail {

struct LinkFault {
  std::string reason;
  std::vector<Stream> stuck_streams{};  ///< Those whose transfers had not arrived in time.
};

/// Moves real data from one device to another in each way that the library does, and says what went wrong.
std::optional<LinkFault> find_link_fault(DeviceState& from, DeviceState& to,
                                         std::chrono::nanoseconds timeout);

/// A deadline for a transfer between two devices, which stands still while either is too busy to run an empty
/// kernel. A transfer that waits behind other work says nothing about its link. For one thread at a time.
class LinkDeadline {
 public:
  LinkDeadline(DeviceState& from, DeviceState& to, std::chrono::nanoseconds timeout);

  /// It never waits. The time counts only as far as this is called again and again.
  bool has_passed();

 private:
  /// Empty kernels on one device. They go to two streams, since one may share a hardware queue with the
  /// transfer that is stuck.
  struct Pulse {
    [[nodiscard]] bool has_come_back() const;
    void send();

    DeviceState* device;
    std::vector<Stream> streams{};
  };

  std::array<Pulse, 2> pulses_;
  std::chrono::nanoseconds round_length_;
  std::chrono::steady_clock::time_point round_end_;
  int rounds_ = 0;
};

/// A few bytes sent over a link that has passed its probe, to see whether it still delivers. It allocates no
/// device memory, since the host may be waiting for some. For one thread at a time.
class LinkPing {
 public:
  enum class Answer : std::uint8_t { pending, arrival, silence };

  LinkPing(DeviceState& from, DeviceState& to, std::chrono::nanoseconds timeout);

  /// It never waits.
  Answer poll();
  [[nodiscard]] const std::vector<Stream>& streams() const { return streams_; }

 private:
  std::vector<Stream> streams_;  ///< One that pushes, and one that pulls.
  LinkDeadline deadline_;
};

}  // namespace polygpu::detail
