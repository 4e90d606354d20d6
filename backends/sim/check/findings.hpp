// Words the checker's reports. Each function folds repeats of a finding into one report.
#pragma once

#include <polygpu/source_location.hpp>

#include <cstddef>
#include <string>

#include "sim/check/regions.hpp"

namespace polygpu::sim::check {

/// An access, and the memory that it touched.
struct MemoryAccess {
  AccessRecord record;
  std::uintptr_t address;
  std::size_t bytes;     ///< 0 where a report names only the first byte.
  const Region* region;  ///< Null for pageable memory.
};

void report_race(const MemoryAccess& access, AccessRecord conflict);
/// Either of the two may have run first.
void report_use_after_free(const MemoryAccess& access);
void report_out_of_bounds(const MemoryAccess& access);
void report_uninitialized(const MemoryAccess& access);
void report_no_peer_access(const MemoryAccess& access);
void report_wrong_space(const MemoryAccess& access);
void report_barriers(AccessRecord one, SourceLocation its_barrier, unsigned other_thread,
                     SourceLocation other_barrier);

std::string describe(const Region& region);

}  // namespace polygpu::sim::check
