#include "sim/check/cccl_habits.hpp"

#include <algorithm>
#include <array>

namespace polygpu::sim::check {
namespace {

constexpr std::array files_that_compact{
    "/thrust/system/cuda/detail/unique", "/cub/device/dispatch/dispatch_select_if.cuh",
    "/cub/device/dispatch/dispatch_unique_by_key.cuh", "/thrust/system/cuda/detail/copy_if.h"};

bool is_made_by_cccl(AccessRecord record) {
  return is_cccls_own(lines_at(Site{static_cast<std::uint32_t>(record.site)}));
}

}  // namespace

bool is_read_of_padding(const MemoryAccess& read) {
  return read.region->space == Region::Space::shared && is_made_by_cccl(read.record);
}

bool is_compaction_in_place(AccessRecord one, AccessRecord other) {
  const Epoch& launch = history().epoch_of(one);
  const bool are_blocks_of_one_launch =
      &launch == &history().epoch_of(other) && history().distance(one, other) == AtomicScope::device;
  if (!are_blocks_of_one_launch || is_read(one.kind()) == is_read(other.kind())) return false;
  const auto compacts = [](const std::string& line) {
    return std::ranges::any_of(files_that_compact,
                               [&](const char* file) { return line.find(file) != std::string::npos; });
  };
  return is_made_by_cccl(one) && is_made_by_cccl(other) &&
         std::ranges::any_of(lines_at(launch.queued_at), compacts);
}

}  // namespace polygpu::sim::check
