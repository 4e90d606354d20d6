// The forms in which `watch` gives its readings.
#pragma once

#include <polygpu/monitor.hpp>

#include <deque>
#include <string>
#include <vector>

/// Reads the devices, and returns one page of Prometheus's text format. What a card does not report is left
/// out.
std::string read_prometheus_page(const std::vector<polygpu::Device>& devices);

/// The table for people. On a terminal each round takes the last one's place, and has each device's recent
/// history beneath it.
class Screen {
 public:
  explicit Screen(std::vector<polygpu::Device> devices);

  /// Reads the devices, and prints them.
  void show_round();

 private:
  using History = std::deque<polygpu::DeviceReading>;

  std::vector<polygpu::Device> devices_;
  std::vector<History> histories_;  ///< Oldest first.
  std::size_t lines_shown_ = 0;
};
