#include "sim/library_waits.hpp"

#include <ctime>

#include "sim/check/runtime.hpp"
#include "sim/machine/machine.hpp"

namespace polygpu::sim {
namespace {

constexpr std::chrono::milliseconds idleness_sample{250};
/// Threads that only poll use less than this part of one core.
constexpr double idle_share_of_a_core = 0.1;

StuckBlock::Seconds process_cpu_time() {
  return StuckBlock::Seconds(static_cast<double>(std::clock()) / CLOCKS_PER_SEC);
}

void mark_stalled(bool is_stalled) {
  const Lock lock(Machine::instance().mutex);
  Engine::set_stalled(is_stalled);
}

}  // namespace

Past past_of_this_work() {
  if constexpr (is_checking)
    return std::make_shared<check::VectorClock>(check::Actor::current().release_clock());
  return nullptr;
}

void come_after([[maybe_unused]] const Past& past) {
  if constexpr (is_checking) {
    if (past) check::Actor::current().join(*past);
  }
}

std::chrono::seconds patience() { return Machine::instance().config.patience; }

Stalled::Stalled() : cpu_time_at_sample_(process_cpu_time()) { mark_stalled(true); }
Stalled::~Stalled() { mark_stalled(false); }

// A thread that is still computing may yet make the call that this work waits for.
Stalled::Seconds Stalled::time_that_process_has_idled() {
  const auto now = std::chrono::steady_clock::now();
  const Seconds elapsed = now - sampled_at_;
  if (elapsed < idleness_sample) return idled_;
  const Seconds cpu_time = process_cpu_time();
  idled_ = cpu_time - cpu_time_at_sample_ < idle_share_of_a_core * elapsed ? idled_ + elapsed : Seconds{};
  sampled_at_ = now;
  cpu_time_at_sample_ = cpu_time;
  return idled_;
}

Stalled::Outlook Stalled::look() {
  const auto [in_all, with_host_waiting] = stuck_.look();
  if (std::min(with_host_waiting, time_that_process_has_idled()) >= patience()) return Outlook::hopeless;
  return in_all >= patience() ? Outlook::overdue : Outlook::hopeful;
}

}  // namespace polygpu::sim
