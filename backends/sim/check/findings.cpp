#include "sim/check/findings.hpp"

#include <algorithm>
#include <bit>
#include <sstream>
#include <utility>

#include "common/text.hpp"
#include "sim/check/cccl_habits.hpp"
#include "sim/check/reports.hpp"
#include "sim/faults/explanations.hpp"
#include "sim/machine/machine.hpp"

namespace polygpu::sim::check {
namespace {

using checker::Kind;
using text::concat;

const Epoch& epoch_of(AccessRecord record) { return history().epoch_of(record); }

/// Nobody can wait for a device that is lost, and nobody needs to: a GPU stops its work. The simulator lets
/// work that has started run to its end.
bool is_on_lost_device(AccessRecord record) {
  const Epoch& epoch = epoch_of(record);
  return epoch.kind != Epoch::Kind::host &&
         Machine::instance().devices[static_cast<std::size_t>(epoch.device)].lost != polygpuSimSuccess;
}

/// A lost device drops the work that it has queued. What that would have written stays unwritten, and copies
/// take it to any other device, before the program can learn of the loss.
bool has_dropped_work() {
  return std::ranges::any_of(Machine::instance().devices,
                             [](const Device& device) { return device.lost != polygpuSimSuccess; });
}

bool is_only_reserved(std::uintptr_t address) {
  Machine& machine = Machine::instance();
  const Lock lock(machine.mutex);
  return machine.memory.reservation_around(std::bit_cast<const void*>(address)) != nullptr;
}

/// Accesses count as the same if one instruction made them, in work that was queued from one call stack.
std::uint64_t key_of(AccessRecord record) {
  return std::uint64_t{static_cast<std::uint32_t>(epoch_of(record).queued_at)} << 32 | record.site;
}

std::string coordinates(std::uint64_t number, dim3 size) {
  if (size.y == 1 && size.z == 1) return concat(number);
  return concat('(', number % size.x, ',', number / size.x % size.y, ',', number / size.x / size.y, ')');
}

std::string timeline_of(const Epoch& epoch) {
  if (epoch.kind == Epoch::Kind::host) return concat("host thread ", epoch.number);
  return concat(epoch.number == 0 ? "the default stream" : concat("stream ", epoch.number), " of device ",
                epoch.device);
}

std::string describe(AccessRecord record) {
  // In the order of AccessKind.
  constexpr std::array kind_names{"allocation",  "write",        "write",         "read",
                                  "atomic read", "atomic write", "volatile read", "volatile write"};
  constexpr std::array scope_names{" for its block", " for its device", ""};  // in the order of AtomicScope
  const Epoch& epoch = epoch_of(record);
  const bool is_kernel = epoch.kind == Epoch::Kind::compute && epoch.block.x != 0;
  const bool is_atomic = !is_plain(record.kind()) && !is_volatile(record.kind());
  std::string line = concat("  ", kind_names.at(record.kind_code),
                            is_atomic ? scope_names.at(record.scope_code) : "", " by ");
  if (epoch.kind != Epoch::Kind::host) line += concat(is_kernel ? "kernel " : "", epoch.name, " on ");
  line += timeline_of(epoch);
  if (is_kernel && history().segments[record.segment].block != Segment::no_block)
    line += concat(", block ", coordinates(history().segments[record.segment].block, epoch.grid), ", thread ",
                   coordinates(record.thread, epoch.block));
  if (record.site != 0) line += "\n    at " + describe(Site{static_cast<std::uint32_t>(record.site)});
  if (epoch.queued_at != Trace{}) line += "\n    queued at " + describe(epoch.queued_at);
  return line + '\n';
}

std::string describe_memory(const MemoryAccess& access) {
  const Region* region = access.region;
  if (region == nullptr)
    return concat("  memory: address ",
                  (std::ostringstream() << std::showbase << std::hex << access.address).str(),
                  ", which no runtime call allocated or registered\n");
  const auto offset = static_cast<std::ptrdiff_t>(access.address - region->start);
  const std::string part =
      access.bytes == 0 ? concat("byte ", offset) : concat(access.bytes, " bytes at offset ", offset);
  return concat("  memory: ", part, " of ", describe(*region), '\n',
                region->freed_at != Trace{} ? "    freed at " + describe(region->freed_at) + '\n' : "");
}

std::string format_report(const MemoryAccess& access, const char* headline, const std::string& remedy) {
  return concat(headline, '\n', describe(access.record), describe_memory(access), "  remedy: ", remedy, '\n');
}

template <class Remedy>
void report_one(Kind kind, const MemoryAccess& access, const char* headline, Remedy remedy) {
  report({kind, key_of(access.record), 0}, [&] { return format_report(access, headline, remedy()); });
}

std::string remedy_for_race(AccessRecord first, AccessRecord second) {
  const Epoch& one = epoch_of(first);
  const Epoch& other = epoch_of(second);
  const AtomicScope distance = history().distance(first, second);
  if (!is_plain(first.kind()) && !is_plain(second.kind()) && distance != AtomicScope::block) {
    return distance == AtomicScope::device
               ? "an atomic for one block is not atomic for another; use atomicAdd, not atomicAdd_block"
               : "between devices, and with the host, only atomics such as atomicAdd_system are atomic";
  }
  if (&one == &other) {
    if (distance != AtomicScope::block)
      return "blocks run in no order; use atomics, two kernels, or __threadfence() before an atomic flag; "
             "__threadfence_block() does not reach other blocks";
    return "put __syncthreads() between them, or use atomics; __syncwarp() orders only the threads of one "
           "warp";
  }
  if (other.kind != Epoch::Kind::host && one.kind != Epoch::Kind::host)
    return concat("make ", timeline_of(other), " wait for ", timeline_of(one),
                  ", with an event that is recorded after its last use of the memory");
  if (one.kind != Epoch::Kind::host)
    return concat("synchronize ", timeline_of(one), " before the host touches the memory");
  if (other.kind == Epoch::Kind::host) return "order the two threads with a lock or a join";
  return concat("queue the work only after ", timeline_of(one), " has finished with the memory");
}

}  // namespace

std::string describe(const Region& region) {
  // In the order of Region::Space.
  constexpr std::array spaces{"device memory", "a device variable", "mapped memory",     "a kernel's heap",
                              "shared memory", "pinned memory",     "registered memory", "managed memory"};
  std::string line = concat(region.bytes, " bytes of ", spaces.at(static_cast<std::size_t>(region.space)));
  if (region.is_on_device()) line += concat(" on device ", region.device);
  const bool was_allocated = region.space == Region::Space::device || region.space == Region::Space::mapped ||
                             !region.is_on_device();
  return was_allocated ? line + "\n    allocated at " + describe(region.allocated_at) : line;
}

// The accesses are listed in the order in which the program issued them, whichever ran first.
void report_race(const MemoryAccess& access, AccessRecord conflict) {
  if (is_on_lost_device(access.record) || is_on_lost_device(conflict)) return;
  if (is_compaction_in_place(access.record, conflict)) return;
  AccessRecord first = conflict;
  AccessRecord second = access.record;
  if (epoch_of(first).issue_order > epoch_of(second).issue_order) std::swap(first, second);
  withdraw_report({Kind::uninitialized, key_of(conflict), 0});
  const ReportKey key{Kind::race, std::min(key_of(first), key_of(second)),
                      std::max(key_of(first), key_of(second))};
  report(key, [&] {
    return concat("nothing orders these two accesses\n", describe(first), describe(second),
                  describe_memory(access), "  remedy: ", remedy_for_race(first, second), '\n');
  });
}

void report_use_after_free(const MemoryAccess& access) {
  if (is_on_lost_device(access.record)) return;
  report_one(Kind::use_after_free, access, "this access is not ordered before the memory is freed", [&] {
    const Epoch& epoch = epoch_of(access.record);
    if (epoch.kind == Epoch::Kind::host) return std::string("free the memory after its last use");
    return concat("free the memory after its last use, on a stream that has waited for ", timeline_of(epoch),
                  "; for a polygpu buffer, call used_on() with that stream");
  });
}

void report_out_of_bounds(const MemoryAccess& access) {
  report_one(Kind::out_of_bounds, access, "this access leaves its allocation", [&] {
    return access.region->space == Region::Space::shared
               ? "check the index, and the size of the array or the launch's shared bytes"
               : "check the index against the size, and the size against the allocation";
  });
}

// The write may be on its way in another stream, and then the fault is the race alone.
void report_uninitialized(const MemoryAccess& access) {
  if (Machine::instance().config.devices.front().fill == 0) return;  // fill=zero
  if (has_dropped_work() || is_read_of_padding(access)) return;
  defer_report({Kind::uninitialized, key_of(access.record), 0}, [&] {
    return format_report(access, "nothing has written the memory that is read here",
                         access.region->space == Region::Space::shared
                             ? "write it first; shared memory is not zero, and is new for each block"
                             : "fill it or copy to it first; fresh device memory is not zero, and a copy of "
                               "what nothing has written does not count");
  });
}

void report_no_peer_access(const MemoryAccess& access) {
  report_one(Kind::no_peer_access, access, "a kernel touches the memory of a device that it has no access to",
             [&] {
               const int accessor = epoch_of(access.record).device;
               if (access.region->grants)
                 return concat("give device ", accessor,
                               " that access with cuMemSetAccess; peer access does not apply to mappings");
               if (access.region->pool)
                 return concat("open the memory pool to device ", accessor,
                               " with cudaMemPoolSetAccess; peer access does not apply to pools");
               return concat("enable peer access from device ", accessor, " to device ",
                             access.region->device, ", as a span's used_on() does, or copy the data over");
             });
}

void report_wrong_space(const MemoryAccess& access) {
  if (access.region != nullptr)
    return report_one(Kind::wrong_space, access, "the host touches device memory",
                      [] { return "copy it to the host, or use managed or pinned memory"; });
  if (access.address < null_pointer_reach)
    return report_one(Kind::wrong_space, access, "a kernel uses a null pointer",
                      [] { return remedy_for_null; });
  if (is_only_reserved(access.address))
    return report_one(Kind::out_of_bounds, access,
                      "a kernel touches addresses that are reserved, but not mapped",
                      [] { return "check the index, or map memory there with cuMemMap before the launch"; });
  report_one(Kind::wrong_space, access, "a kernel touches pageable host memory", [] {
    return "copy it to the device, or use managed or pinned memory; capture by value in lambdas";
  });
}

void report_barriers(AccessRecord one, SourceLocation its_barrier, unsigned other_thread,
                     SourceLocation other_barrier) {
  const auto lines = std::minmax(its_barrier.line, other_barrier.line);
  report({Kind::barrier, key_of(one),
          static_cast<std::uint64_t>(lines.first) << 32 | static_cast<unsigned>(lines.second)},
         [&] {
           const Epoch& epoch = epoch_of(one);
           const auto waiter = [&](unsigned thread, SourceLocation barrier) {
             return concat("  thread ", coordinates(thread, epoch.block), " waits at ", barrier.file, ':',
                           barrier.line, '\n');
           };
           return concat(
               "threads of a block wait at different barriers\n  in kernel ", epoch.name, " on ",
               timeline_of(epoch), ", block ", coordinates(history().segments[one.segment].block, epoch.grid),
               "\n    queued at ", describe(epoch.queued_at), '\n', waiter(one.thread, its_barrier),
               waiter(other_thread, other_barrier),
               "  remedy: move the barrier out of the branch, so that all threads reach the same one\n");
         });
}

}  // namespace polygpu::sim::check
