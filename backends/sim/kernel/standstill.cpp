#include "sim/kernel/standstill.hpp"

#include <atomic>

namespace polygpu::sim {
namespace {

// A loop that computes for long between its polls is looked at rarely, and is given this many looks at least.
constexpr unsigned looks_for_a_verdict = 16;

// A host that watches a link waits in short stretches.
constexpr std::chrono::milliseconds longest_gap_in_a_wait{100};

std::atomic<int> working_threads = 0;
std::atomic<int> waiting_host_threads = 0;
std::atomic<std::chrono::steady_clock::rep> latest_end_of_a_wait = 0;
/// How often a thread has begun or resumed work. Short work may start and end between two looks.
std::atomic<std::uint64_t> starts_of_work = 0;
std::atomic<std::uint64_t> declared_deadlocks = 0;

void start_work() noexcept {
  ++starts_of_work;
  ++working_threads;
}

}  // namespace

Working::Working() noexcept { start_work(); }
Working::~Working() { --working_threads; }

Idling::Idling() noexcept { --working_threads; }
Idling::~Idling() { start_work(); }

HostWaiting::HostWaiting() noexcept { ++waiting_host_threads; }
HostWaiting::~HostWaiting() {
  latest_end_of_a_wait = std::chrono::steady_clock::now().time_since_epoch().count();
  --waiting_host_threads;
}

StuckBlock::StuckBlock() noexcept : deadlocks_before_(declared_deadlocks) {}

StuckBlock::Standstill StuckBlock::look() noexcept {
  const Time now = std::chrono::steady_clock::now();
  const std::uint64_t starts = starts_of_work;
  if (working_threads > 0 || starts != starts_seen_) {
    starts_seen_ = starts;
    looks_ = 0;
    still_since_ = host_waiting_since_ = now;
  }
  if (waiting_host_threads == 0 && now > Time(Time::duration(latest_end_of_a_wait)) + longest_gap_in_a_wait)
    host_waiting_since_ = now;
  if (++looks_ < looks_for_a_verdict) return {};
  return {now - still_since_, now - host_waiting_since_};
}

void StuckBlock::declare_deadlock() noexcept { ++declared_deadlocks; }

bool StuckBlock::is_in_deadlock() const noexcept { return declared_deadlocks != deadlocks_before_; }

}  // namespace polygpu::sim
