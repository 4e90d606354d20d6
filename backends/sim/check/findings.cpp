#include "sim/check/findings.hpp"

#include <sstream>

#include "common/text.hpp"
#include "sim/check/reports.hpp"

namespace polygpu::sim::check {
namespace {

using checker::Kind;
using text::concat;

const Event& event_of(Record record) { return history().event_of(record); }

/// What makes two findings the same.
std::uint64_t identity_of(Record record) {
  return std::uint64_t{static_cast<std::uint32_t>(event_of(record).queued_at)} << 32 | record.site;
}

std::string coordinates(std::uint64_t number, dim3 size) {
  if (size.y == 1 && size.z == 1) return concat(number);
  return concat('(', number % size.x, ',', number / size.x % size.y, ',', number / size.x / size.y, ')');
}

std::string timeline_of(const Event& event) {
  if (event.kind == Event::Kind::host) return concat("host thread ", event.number);
  return concat(event.number == 0 ? "the default stream" : concat("stream ", event.number), " of device ",
                event.device);
}

std::string describe(Record record) {
  constexpr std::array touches{"allocation",   "read",          "write",         "atomic read",
                               "atomic write", "volatile read", "volatile write"};
  const Event& event = event_of(record);
  const bool is_kernel = event.kind == Event::Kind::compute && event.block.x != 0;
  std::string line = concat("  ", touches.at(record.touch_code), " by ");
  if (event.kind != Event::Kind::host) line += concat(is_kernel ? "kernel " : "", event.name, " on ");
  line += timeline_of(event);
  if (is_kernel && record.thread != Record::whole_event)
    line += concat(", block ", coordinates(history().segments[record.segment].block, event.grid), ", thread ",
                   coordinates(record.thread, event.block));
  if (record.site != 0) line += "\n    at " + describe(Site{static_cast<std::uint32_t>(record.site)});
  if (event.queued_at != Trace{}) line += "\n    queued at " + describe(event.queued_at);
  return line + '\n';
}

std::string describe_memory(const Incident& incident) {
  const Region* region = incident.region;
  if (region == nullptr)
    return concat("  memory: address ",
                  (std::ostringstream() << std::showbase << std::hex << incident.address).str(),
                  ", which no runtime call allocated or registered\n");
  const auto offset = static_cast<std::ptrdiff_t>(incident.address - region->start);
  const std::string part =
      incident.bytes == 0 ? concat("byte ", offset) : concat(incident.bytes, " bytes at offset ", offset);
  return concat("  memory: ", part, " of ", describe(*region), '\n',
                region->freed_at != Trace{} ? "    freed at " + describe(region->freed_at) + '\n' : "");
}

std::string word(const Incident& incident, const char* headline, const std::string& remedy) {
  return concat(headline, '\n', describe(incident.record), describe_memory(incident), "  remedy: ", remedy,
                '\n');
}

template <class Remedy>
void report_one(Kind kind, const Incident& incident, const char* headline, Remedy remedy) {
  report({kind, identity_of(incident.record), 0}, [&] { return word(incident, headline, remedy()); });
}

std::string remedy_for_race(Record first, Record second) {
  const Event& one = event_of(first);
  const Event& other = event_of(second);
  if (&one == &other) {
    if (history().segments[first.segment].block != history().segments[second.segment].block)
      return "blocks run in no order; use atomics, two kernels, or __threadfence() before an atomic flag";
    return "put __syncthreads() between them, or __syncwarp() within a warp, or use atomics";
  }
  if (other.kind != Event::Kind::host && one.kind != Event::Kind::host)
    return concat("make ", timeline_of(other), " wait for ", timeline_of(one),
                  ", with an event that is recorded after the first access");
  if (one.kind != Event::Kind::host)
    return concat("synchronize ", timeline_of(one), " before the host touches the memory");
  if (other.kind == Event::Kind::host) return "order the two threads with a lock or a join";
  return concat("queue the work only after ", timeline_of(one), " has finished with the memory");
}

}  // namespace

std::string describe(const Region& region) {
  constexpr std::array spaces{"device memory", "a device variable", "a kernel's heap", "shared memory",
                              "pinned memory", "registered memory", "managed memory"};
  std::string line = concat(region.bytes, " bytes of ", spaces.at(static_cast<std::size_t>(region.space)));
  if (region.is_on_device()) line += concat(" on device ", region.device);
  const bool was_allocated = region.space == Region::Space::device || !region.is_on_device();
  return was_allocated ? line + "\n    allocated at " + describe(region.allocated_at) : line;
}

// In the order that the program gave, which does not depend on which ran first.
void report_race(const Incident& incident, Record rival) {
  const auto [first, second] = event_of(rival).issue <= event_of(incident.record).issue
                                   ? std::pair(rival, incident.record)
                                   : std::pair(incident.record, rival);
  withdraw_report({Kind::uninitialized, identity_of(rival), 0});
  report({Kind::race, std::min(identity_of(first), identity_of(second)),
          std::max(identity_of(first), identity_of(second))},
         [&, one = first, other = second] {
           return concat("nothing orders these two accesses\n", describe(one), describe(other),
                         describe_memory(incident), "  remedy: ", remedy_for_race(one, other), '\n');
         });
}

void report_use_after_free(const Incident& incident) {
  report_one(Kind::use_after_free, incident, "this access is not ordered before the memory is freed", [&] {
    const Event& event = event_of(incident.record);
    if (event.kind == Event::Kind::host) return std::string("free the memory after its last use");
    return concat("free the memory after its last use, on a stream that has waited for ", timeline_of(event),
                  "; for a polygpu buffer, call used_on() with that stream");
  });
}

void report_out_of_bounds(const Incident& incident) {
  report_one(Kind::out_of_bounds, incident, "this access leaves its allocation", [&] {
    return incident.region->space == Region::Space::shared
               ? "check the index, and the size of the array or the launch's shared bytes"
               : "check the index against the size, and the size against the allocation";
  });
}

// The write may be on its way in another stream, and then the fault is the race alone.
void report_uninitialized(const Incident& incident) {
  hold_report({Kind::uninitialized, identity_of(incident.record), 0}, [&] {
    return word(incident, "nothing has written the memory that is read here",
                "fill it or copy to it first; fresh device memory is not zero");
  });
}

void report_no_peer_access(const Incident& incident) {
  report_one(Kind::no_peer_access, incident,
             "a kernel touches the memory of a device that it has no access to", [&] {
               const int accessor = event_of(incident.record).device;
               if (incident.region->pool)
                 return concat("open the memory pool to device ", accessor,
                               " with cudaMemPoolSetAccess; peer access does not apply to pools");
               return concat("enable peer access from device ", accessor, " to device ",
                             incident.region->device, ", as a span's used_on() does, or copy the data over");
             });
}

void report_wrong_space(const Incident& incident) {
  if (incident.region != nullptr)
    return report_one(Kind::wrong_space, incident, "the host touches device memory",
                      [] { return "copy it to the host, or use managed or pinned memory"; });
  report_one(Kind::wrong_space, incident, "a kernel touches pageable host memory", [] {
    return "copy it to the device, or use managed or pinned memory; capture by value in lambdas";
  });
}

void report_barriers(Record one, SourceLocation its_barrier, unsigned other_thread,
                     SourceLocation other_barrier) {
  const auto lines = std::minmax(its_barrier.line, other_barrier.line);
  report({Kind::barrier, identity_of(one),
          static_cast<std::uint64_t>(lines.first) << 32 | static_cast<unsigned>(lines.second)},
         [&] {
           const Event& event = event_of(one);
           const auto waiter = [&](unsigned thread, SourceLocation barrier) {
             return concat("  thread ", coordinates(thread, event.block), " waits at ", barrier.file, ':',
                           barrier.line, '\n');
           };
           return concat(
               "threads of a block wait at different barriers\n  in kernel ", event.name, " on ",
               timeline_of(event), ", block ", coordinates(history().segments[one.segment].block, event.grid),
               "\n    queued at ", describe(event.queued_at), '\n', waiter(one.thread, its_barrier),
               waiter(other_thread, other_barrier),
               "  remedy: move the barrier out of the branch, so that all threads reach the same one\n");
         });
}

}  // namespace polygpu::sim::check
