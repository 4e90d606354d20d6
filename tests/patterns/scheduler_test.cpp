#include "kernels.hpp"
#include "support.hpp"

namespace {

int device_index_of(const pg::Stream& stream, std::size_t = 0) { return stream.device().index(); }

std::vector<std::size_t> tasks_of(const pg::Scheduler& scheduler) {
  std::vector<std::size_t> tasks;
  for (const pg::DeviceActivity& activity : scheduler.activity()) tasks.push_back(activity.tasks);
  return tasks;
}

/// Keeps a device's worker busy until it goes.
class Blocker {
 public:
  Blocker(pg::Scheduler& scheduler, int device) {
    scheduler.submit([opened = open_.get_future().share()](const pg::Stream&) { opened.wait(); },
                     {.device = pg::Device::at(device)});
  }

 private:
  std::promise<void> open_;
};

}  // namespace

TEST_CASE("every task runs once, and its result or exception reaches its future", "[patterns][device]") {
  NEEDS_DEVICES(1);
  NEEDS_KERNELS();
  const auto policy =
      pg::parse_scheduling_policy(GENERATE("round-robin", "least-loaded", "memory", "work-stealing"));
  pg::Scheduler scheduler(pg::DeviceGroup::all(),
                          {.policy = policy, .workers_per_device = 2, .max_unfinished = 5});
  auto results = scheduler.submit_batch(30, [](const pg::Stream& stream, std::size_t index) {
    if (index == 7) throw std::logic_error("seven");
    auto buffer = test::upload(stream, std::vector{static_cast<int>(index)});
    test::add(stream, buffer, buffer, 100);
    return test::download(stream, buffer)[0];
  });
  for (int index = 0; index < 30; ++index) {
    if (index != 7) CHECK(results[index].get() == index + 100);
  }
  CHECK_THROWS_AS(results[7].get(), std::logic_error);
  CHECK(scheduler
            .submit([](const pg::Stream& stream) { return device_index_of(stream); },
                    {.device = test::last_device()})
            .get() == test::last_device().index());
  std::atomic<int> children = 0;
  scheduler.submit([&](const pg::Stream&) {
    scheduler.submit_batch(20, [&](const pg::Stream&, std::size_t) { ++children; });
  });
  scheduler.wait_all();
  CHECK(children == 20);
  CHECK(scheduler.activity().back().busy > 0s);
  CHECK_FAILS(bad_state, "one of them",
              scheduler.submit([&](const pg::Stream&) { scheduler.wait_all(); }).get());
}

TEST_CASE("each policy places tasks as it says", "[patterns]") {
  ON_SIMULATED("POLYGPU_SIM=devices=3,memory=8MiB/64MiB/8MiB");
  const auto group = pg::DeviceGroup::all();
  SECTION("round robin") {
    pg::Scheduler scheduler(group, {.policy = pg::SchedulingPolicy::round_robin});
    scheduler.submit_batch(7, device_index_of);
    scheduler.wait_all();
    CHECK(tasks_of(scheduler) == std::vector<std::size_t>{3, 2, 2});
  }
  SECTION("least loaded") {
    pg::Scheduler scheduler(group, {.policy = pg::SchedulingPolicy::least_loaded});
    const Blocker first(scheduler, 0), second(scheduler, 1);
    CHECK(scheduler.submit_batch(1, device_index_of)[0].get() == 2);
  }
  SECTION("by free memory") {
    pg::Scheduler scheduler(group, {.policy = pg::SchedulingPolicy::free_memory});
    std::optional<Blocker> blocker(std::in_place, scheduler, 1);
    auto placed = scheduler.submit_batch(2, device_index_of, {.memory_bytes = 60 << 20});
    blocker.reset();
    CHECK(placed[0].get() == 1);
    CHECK(placed[1].get() != 1);
  }
  SECTION("work stealing") {
    pg::Scheduler scheduler(group);
    const Blocker first(scheduler, 0), second(scheduler, 1);
    std::optional<Blocker> third(std::in_place, scheduler, 2);
    auto placed = scheduler.submit_batch(9, device_index_of);
    third.reset();
    for (auto& device : placed) CHECK(device.get() == 2);
  }
  CHECK_FAILS(invalid_argument, "round-robin, least-loaded", pg::parse_scheduling_policy("fast"));
  CHECK_FAILS(invalid_argument, "not in the scheduler's group",
              pg::Scheduler({group[0]}).submit_batch(1, device_index_of, {.device = group[1]}));
}

TEST_CASE("repeatable tasks outlive their device", "[patterns]") {
  // A device's first operation is the kernel that starts it.
  ON_SIMULATED("POLYGPU_SIM=devices=3,lose=0@2/1@2");
  pg::Scheduler scheduler(pg::DeviceGroup::all(), {.policy = pg::SchedulingPolicy::round_robin});
  const auto fill_something = [](const pg::Stream& stream, std::size_t) {
    pg::fill(stream, pg::DeviceBuffer<int>(stream, 1), 0);
    return device_index_of(stream);
  };
  CHECK_FAILS(device_lost, "device 0", scheduler.submit_batch(1, fill_something)[0].get());
  for (auto& device : scheduler.submit_batch(10, fill_something, {.repeatable = true}))
    CHECK(device.get() == 2);
  CHECK(scheduler.activity()[1].is_lost);
  CHECK_FAILS(
      device_lost, "device 1",
      scheduler.submit_batch(1, device_index_of, {.device = pg::Device::at(1), .repeatable = true})[0].get());
  for (auto& last : scheduler.submit_batch(
           3, [](const pg::Stream& stream, std::size_t) { test::fault(stream); }, {.repeatable = true}))
    CHECK_FAILS(device_lost, "unrecoverable", last.get());
}

TEST_CASE("a repeatable task whose own kernel faults ruins no second NVIDIA GPU", "[patterns]") {
  ON_SIMULATED("");
  pg::Scheduler scheduler(pg::DeviceGroup::all());
  CHECK_FAILS(device_lost, "IllegalAddress", scheduler.submit(test::fault, {.repeatable = true}).get());
  CHECK(std::ranges::count_if(scheduler.activity(), &pg::DeviceActivity::is_lost) == 1);
}

TEST_CASE("a task is repeated once when the cause of the loss is unknown", "[patterns]") {
  ON_SIMULATED("POLYGPU_SIM=lose=0@2/1@2/2@2/3@2");
  pg::Scheduler scheduler(pg::DeviceGroup::all());
  const auto fill_something = [](const pg::Stream& stream) {
    pg::fill(stream, pg::DeviceBuffer<int>(stream, 1), 0);
  };
  CHECK_FAILS(device_lost, "LaunchFailure", scheduler.submit(fill_something, {.repeatable = true}).get());
  CHECK(std::ranges::count_if(scheduler.activity(), &pg::DeviceActivity::is_lost) == 2);
}

TEST_CASE("a task that shared its GPU with a faulting one is repeated", "[patterns]") {
  ON_SIMULATED("POLYGPU_SIM=devices=2");
  pg::Scheduler scheduler(pg::DeviceGroup::all(),
                          {.policy = pg::SchedulingPolicy::round_robin, .workers_per_device = 2});
  std::promise<void> begun;
  std::promise<void> lost;
  auto bystander = scheduler.submit(
      [&](const pg::Stream& stream) {
        if (device_index_of(stream) == 0) {
          begun.set_value();
          lost.get_future().wait();
        }
        return device_index_of(stream);
      },
      {.repeatable = true});
  begun.get_future().wait();
  CHECK_FAILS(device_lost, "device 0", scheduler.submit(test::fault, {.device = pg::Device::at(0)}).get());
  lost.set_value();
  CHECK(bystander.get() == 1);
}

TEST_CASE("a task that depends on a lost device fails, and the next on its worker does not", "[patterns]") {
  ON_SIMULATED("POLYGPU_SIM=devices=2,schedule=lazy");
  const pg::Stream doomed(pg::Device::at(1));
  test::fault(doomed);
  const pg::Event never = doomed.record();
  pg::Scheduler scheduler({pg::Device::at(0)});
  CHECK_FAILS(device_lost, "depends on device 1",
              scheduler.submit([&](const pg::Stream& stream) { stream.wait(never); }).get());
  CHECK(scheduler.submit_batch(1, device_index_of)[0].get() == 0);
}

TEST_CASE("a million tiny tasks run in flat memory", "[patterns][slow]") {
  SKIP_UNLESS(!pg::checker::is_enabled(), "the checker remembers each task's future");
  NEEDS_DEVICES(1);
  IN_ENVIRONMENTS("POLYGPU_SIM=devices=2");
  std::atomic<int> done = 0;
  std::size_t early_peak = 0;
  pg::Scheduler scheduler(pg::DeviceGroup::all());
  for (int task = 0; task < 1'000'000; ++task) {
    scheduler.submit([&](const pg::Stream&) { ++done; });
    if (task == 100'000) early_peak = test::peak_memory_bytes();
  }
  scheduler.wait_all();
  CHECK(done == 1'000'000);
  CHECK(test::memory_stayed_flat(early_peak));
}
