// A row is one comparison between polygpu and a baseline, with a name and a target.
#pragma once

#include <polygpu/device_group.hpp>

#include <cstddef>
#include <functional>
#include <stdexcept>
#include <string>
#include <vector>

#include "measure.hpp"

namespace bench {

namespace pg = polygpu;

inline constexpr std::size_t mebibyte = std::size_t{1} << 20;
inline constexpr std::size_t gibibyte_of_floats = 1024 * mebibyte / sizeof(float);

/// Thrown by a row that this machine cannot run.
struct Skipped : std::runtime_error {
  using std::runtime_error::runtime_error;
};

struct Setting {
  pg::DeviceGroup group;
  std::size_t shrink;  ///< Lengths are divided by this, and amounts of memory by its square.

  [[nodiscard]] std::size_t length(std::size_t full) const { return (full + shrink - 1) / shrink; }
  [[nodiscard]] std::size_t amount(std::size_t full) const { return length(length(full)); }
  [[nodiscard]] int rounds(std::size_t full) const { return static_cast<int>(length(full)); }
  [[nodiscard]] pg::DeviceGroup first(std::size_t devices) const {
    return pg::DeviceGroup(std::vector(group.begin(), group.begin() + static_cast<std::ptrdiff_t>(devices)));
  }
};

struct Row {
  std::string name;
  double target;
  std::function<Measurement(const Setting&)> run;
  /// A row that needs more devices than there are runs in another process, on partitions of one.
  std::size_t devices = 1;
  bool needs_peer_access_off = false;
  std::string simulated_machine{};  ///< The POLYGPU_SIM that it needs, in another process.
};

std::vector<Row> kernel_rows();
std::vector<Row> allocation_rows();
std::vector<Row> copy_rows();
std::vector<Row> gemm_rows();
std::vector<Row> matmul_rows();
std::vector<Row> pattern_rows();
std::vector<Row> collective_rows();
std::vector<Row> algorithm_rows();
std::vector<Row> stencil_rows();
std::vector<Row> solver_rows();
/// The checker's, where that is on. None on a GPU.
std::vector<Row> simulator_rows();

}  // namespace bench
