// Checking the node that this process runs on.
#pragma once

#include <polygpu/device.hpp>

#include <chrono>

#include "gpu-info/check/finding.hpp"
#include "gpu-info/check/node.hpp"

enum class Level : std::uint8_t { quick, memory, stress };

struct CheckOptions {
  Level level = Level::quick;
  std::chrono::nanoseconds stress_duration = std::chrono::seconds(60);
  std::chrono::nanoseconds timeout = std::chrono::seconds(30);
  std::optional<std::size_t> expected_devices;
  std::optional<NodeRecord> good_node;
  std::string good_node_path;
};

struct NodeReport {
  std::size_t rank = 0;
  NodeRecord node;
  Findings findings;
  bool is_interrupted = false;
};

/// There may be no device. Threads that hang in the driver are left behind.
NodeReport check_node(const std::vector<polygpu::Device>& devices, const CheckOptions& options);
