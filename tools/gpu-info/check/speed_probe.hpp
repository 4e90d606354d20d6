// Timing a device's arithmetic, its memory and its links. Every result is verified.
#pragma once

#include <polygpu/buffer.hpp>
#include <polygpu/card_status.hpp>
#include <polygpu/detail/test_kernels.hpp>
#include <polygpu/monitor.hpp>

#include <functional>

#include "gpu-info/check/finding.hpp"
#include "gpu-info/check/node.hpp"

/// A tally of wrong words on a device.
class Tally {
 public:
  explicit Tally(const polygpu::Stream& stream);

  [[nodiscard]] polygpu::detail::Mismatches* on_device() { return on_device_.data(); }
  /// Waits for the stream, returns the tally, and starts it afresh.
  polygpu::detail::Mismatches take();

 private:
  polygpu::DeviceBuffer<polygpu::detail::Mismatches> on_device_;
  polygpu::PinnedBuffer<polygpu::detail::Mismatches> on_host_;
};

struct CardSample {
  polygpu::CardStatus status;
  polygpu::DeviceReading reading;
};

CardSample sample_card(polygpu::Device device);

/// Owns a stream and buffers on one device. Each figure is the best of a few short runs: whatever disturbs a
/// run can only make it slower. Wrong results are thrown as a TestFailure. One thread uses it at a time.
class SpeedProbe {
 public:
  explicit SpeedProbe(polygpu::Device device);

  /// Works until the clocks have risen, and reads the card's status while it computes and while it copies.
  std::vector<CardSample> warm_up();
  /// All but the rate of products.
  Rates measure();
  /// In bytes a second.
  double measure_link_to(SpeedProbe& other);

 private:
  double measure_arithmetic();
  /// Times a copy into the first `words` of this device's target, which must then hold the pattern.
  double measure_copy(const polygpu::Stream& stream, std::size_t words, const std::function<void()>& copy,
                      Cause if_wrong);

  polygpu::Stream stream_;
  polygpu::DeviceBuffer<std::uint32_t> source_, target_;
  polygpu::PinnedBuffer<std::uint32_t> on_host_;
  polygpu::DeviceBuffer<float> counts_;
  polygpu::PinnedBuffer<float> counts_on_host_;
  Tally tally_;
};
