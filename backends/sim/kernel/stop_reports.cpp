// How a BlockRunner explains that its threads cannot go on.
#include <algorithm>
#include <cstdio>
#include <sstream>
#include <string>
#include <vector>

#include "common/text.hpp"
#include "sim/kernel/block_runner.hpp"

namespace polygpu::sim {
namespace {

std::string at_line(SourceLocation where) {
  return where.line != 0 ? text::concat(" at ", where.file, ':', where.line) : "";
}

/// The innermost statement of the program's own.
SourceLocation statement_of(const PathLevel* path) {
  while (path != nullptr && path->where().line == 0) path = path->outer();
  return path != nullptr ? path->where() : SourceLocation{};
}

std::string in_hex(LaneSet lanes) { return (std::ostringstream() << "0x" << std::hex << lanes).str(); }

std::string running_block() {
  const std::string index = gridDim.y * gridDim.z == 1
                                ? std::to_string(blockIdx.x)
                                : text::concat('(', blockIdx.x, ',', blockIdx.y, ',', blockIdx.z, ')');
  return text::concat("kernel ", running_kernel, " on device ", worker_device->ordinal, ", block ", index);
}

/// Threads that have stopped in the same way.
struct Stop {
  std::string description;
  unsigned first_thread;
  unsigned threads;
};

}  // namespace

std::string BlockRunner::describe_stop(unsigned thread) const {
  const Warp& warp = warps_[thread / warp_size_];
  const unsigned lane = thread % warp_size_;
  if ((warp.at_barrier & lane_bit(lane)) != 0)
    return "waiting in a barrier" + at_line(threads_[thread].stopped_at);
  if ((warp.spinning & lane_bit(lane)) != 0)
    return "spinning in a loop" + at_line(threads_[thread].stopped_at);
  if ((warp.meeting & lane_bit(lane)) == 0)
    return "going round a loop" + at_line(statement_of(warp.paths[lane]));
  const LaneSet whole_warp = all_lanes >> (Warp::max_lanes - warp_size_);
  return text::concat("waiting in a warp function with the mask ", in_hex(warp.mask_of(lane) & whole_warp),
                      at_line(statement_of(warp.paths[lane])));
}

void BlockRunner::report_deadlock(Deadlock extent) {
  // The first block speaks for its kernel, which may have hundreds that are stuck.
  if (source_->claim_report(polygpuSimErrorLaunchTimeout)) {
    std::vector<Stop> stops;
    for (unsigned thread = 0; thread < threads_.size(); ++thread) {
      if ((warps_[thread / warp_size_].live & lane_bit(thread % warp_size_)) == 0) continue;
      const std::string description = describe_stop(thread);
      const auto known = std::ranges::find(stops, description, &Stop::description);
      if (known == stops.end()) {
        stops.push_back({description, thread, 1});
      } else {
        ++known->threads;
      }
    }
    const std::string evidence =
        extent == Deadlock::within_the_block
            ? "its threads wait for each other"
            : text::concat("all running threads have only waited for ", grid_->patience.count(),
                           " s, and so has the host (POLYGPU_SIM=patience=SECONDS allows more)");
    std::string report = text::concat("polygpu: deadlock in ", running_block(), ": ", evidence, '\n');
    for (const auto& [description, first_thread, threads] : stops) {
      const std::string others = threads > 1 ? text::concat(" and ", threads - 1, " more are ") : " is ";
      report += text::concat("  thread ", first_thread, others, description, '\n');
    }
    std::fputs(report.c_str(), stderr);
  }
  fail(polygpuSimErrorLaunchTimeout);
}

void BlockRunner::refuse_mask(LaneSet mask) {
  if (source_->claim_report(polygpuSimErrorIllegalInstruction)) {
    const std::string report = text::concat(
        "polygpu: ", running_block(), ", thread ", number_of(*warp_) * warp_size_ + lane_, ": lane ", lane_,
        " calls a warp function", at_line(statement_of(PathLevel::innermost)), ", but is not in its mask ",
        in_hex(mask & all_lanes >> (Warp::max_lanes - warp_size_)), '\n');
    std::fputs(report.c_str(), stderr);
  }
  fail(polygpuSimErrorIllegalInstruction);
}

}  // namespace polygpu::sim
