// How a row is measured: ours and its baseline take turns in one process, and both results are checked.
#pragma once

#include <polygpu/device_group.hpp>

#include <cstddef>
#include <functional>
#include <stdexcept>
#include <string>
#include <vector>

namespace bench {

namespace pg = polygpu;

struct Timing {
  double median_seconds = 0;
  double spread = 0;  ///< The distance between the quartiles, over the median.
};

struct Measurement {
  Timing ours;
  Timing baseline;
  std::vector<std::pair<std::string, double>> figures{};  ///< Whatever else the row has found, by name.

  [[nodiscard]] double speedup() const { return baseline.median_seconds / ours.median_seconds; }
};

struct Contest {
  /// Each returns when its work has finished.
  std::function<void()> ours;
  std::function<void()> baseline{};
  /// Spoils the output, so that a run which writes nothing is noticed.
  std::function<void()> spoil;
  std::function<bool()> ours_is_right;
  std::function<bool()> baseline_is_right = ours_is_right;
  int rounds = 15;
  double calls_per_run = 1;  ///< The times are for one call.
};

/// Throws if a result is wrong.
Measurement measure(const Contest& contest);
/// For a cost that has no baseline to run. The time allowed stands in its place.
Measurement measure_against_budget(double seconds, Contest contest);

/// Thrown by a row that this machine cannot run.
struct Skipped : std::runtime_error {
  using std::runtime_error::runtime_error;
};

struct Setting {
  pg::DeviceGroup group;
  std::size_t shrink;  ///< Lengths are divided by this, and amounts of memory by its square.

  [[nodiscard]] std::size_t length(std::size_t full) const { return (full + shrink - 1) / shrink; }
  [[nodiscard]] std::size_t amount(std::size_t full) const { return length(length(full)); }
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
std::vector<Row> memory_rows();
std::vector<Row> matmul_rows();
std::vector<Row> pattern_rows();
std::vector<Row> collective_rows();
/// The checker's, where that is on. None on a GPU.
std::vector<Row> simulator_rows();

}  // namespace bench
