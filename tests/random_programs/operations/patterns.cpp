// Pipelines and the scheduler's tasks.
#include <polygpu/pipeline.hpp>
#include <polygpu/scheduler.hpp>

#include "operations/common.hpp"

namespace random_programs {
namespace {

/// Each stage mixes its input into its own number.
struct RunPipeline {
  static RunPipeline choose(Choices& choices) {
    RunPipeline pipeline{{choices.group()}, choices.dice.between(1, 200), 0, choices.salt()};
    if (choices.dice.percent(60)) pipeline.stages.push_back(choices.group());
    pipeline.chunk_size = pipeline.size / choices.dice.between(1, 6) + 1;
    return pipeline;
  }
  [[nodiscard]] std::string text() const {
    std::string line = concat("run a pipeline over ", size, " elements in chunks of ", chunk_size);
    for (const Devices& stage : stages) line += ", a stage on " + to_text(stage);
    return line;
  }
  void run(Executor& executor) const {
    const Values input = pattern(salt, size);
    Values expected = input;
    pg::Pipeline<Value> pipeline({.chunk_size = chunk_size});
    for (Value number = 0; number < stages.size(); ++number) {
      pipeline = pipeline.then(executor.group(stages[number]),
                               [number](const pg::Stream& stream, pg::DeviceSpan<const Value> from,
                                        pg::DeviceSpan<Value> to, const pg::Chunk&) {
                                 pg::fill(stream, to, number);
                                 mix_by_spans(stream, from, to);
                               });
      expected = mixed(Values(size, number), expected);
    }
    Values output(size);
    pipeline.run(input, output);
    executor.expect("the pipeline's output", output, expected);
  }

  std::vector<Devices> stages;
  std::size_t size;
  std::size_t chunk_size;
  Value salt;
};

/// Writes a pattern on its device, and returns it.
struct Task {
  static constexpr std::size_t size = 24;

  std::optional<std::size_t> pinned_to;
  std::optional<std::size_t> detour;  ///< A device that the result travels through.
  bool is_repeatable;
};

Values run_task(const pg::Stream& stream, Value salt, std::optional<pg::Device> detour) {
  pg::DeviceBuffer<Value> result(stream, Task::size);
  write_pattern(stream, result, salt);
  if (detour) {
    pg::DeviceBuffer<Value> away(pg::Stream(*detour), Task::size);
    pg::copy(stream, result, away);
    pg::fill(stream, result, 0);
    pg::copy(stream, away, result);
  }
  Values values(Task::size);
  pg::copy(stream, result, values);
  return values;
}

struct RunTasks {
  static constexpr std::array policies{"round-robin", "least-loaded", "memory", "work-stealing"};

  static RunTasks choose(Choices& choices) {
    Dice& dice = choices.dice;
    RunTasks chosen{choices.group(), policies.at(dice.below(policies.size())),
                    std::vector<Task>(dice.between(1, 5))};
    for (Task& task : chosen.tasks) {
      if (dice.percent(50)) task.pinned_to = dice.one_of(chosen.devices);
      if (dice.percent(30)) task.detour = choices.device();
      task.is_repeatable = dice.percent(50);
    }
    return chosen;
  }
  static void add_health_checks(Choices& choices, Script& script) {
    RunTasks one_on_each{choices.machine.healthy_devices(), policies[0], {}};
    for (const std::size_t device : one_on_each.devices)
      one_on_each.tasks.push_back({device, std::nullopt, false});
    script.emplace_back(one_on_each);
  }
  [[nodiscard]] std::string text() const {
    std::string line = concat("schedule on ", to_text(devices), " by ", policy);
    for (const Task& task : tasks) {
      line += task.is_repeatable ? "; a repeatable task" : "; a task";
      if (task.pinned_to) line += concat(" on ", *task.pinned_to);
      if (task.detour) line += concat(" by way of ", *task.detour);
    }
    return line;
  }
  void run(Executor& executor) const {
    pg::Scheduler scheduler(executor.group_without_traffic(devices),
                            {.policy = pg::parse_scheduling_policy(policy)});
    // A task's risk is its own: one that fails must not spoil the next.
    const auto declare_devices = [&](const Task& task) {
      for (const std::size_t device : task.pinned_to ? Devices{*task.pinned_to} : devices) {
        executor.add_risk(executor.judge.machine.will_be_lost(device));
        if (task.detour) executor.device(device);
      }
      if (task.detour) executor.device(*task.detour);
    };
    const auto device_or_none = [&](std::optional<std::size_t> number) {
      return number ? std::optional(executor.judge.devices[*number]) : std::nullopt;
    };
    std::vector<std::future<Values>> results;
    for (Value salt = 0; salt < tasks.size(); ++salt) {
      const Task& task = tasks[salt];
      declare_devices(task);
      results.push_back(scheduler.submit(
          [salt, detour = device_or_none(task.detour)](const pg::Stream& stream) {
            return run_task(stream, salt, detour);
          },
          {.device = device_or_none(task.pinned_to), .repeatable = task.is_repeatable}));
    }
    for (Value salt = 0; salt < tasks.size(); ++salt) {
      executor.attempt([&] {
        declare_devices(tasks[salt]);
        executor.expect(concat("the result of task ", salt), results[salt].get(), pattern(salt, Task::size));
      });
    }
  }

  Devices devices;
  std::string policy;
  std::vector<Task> tasks;
};

}  // namespace

Family pattern_family() { return {25, {kind<RunPipeline>(2), kind<RunTasks>(2)}}; }

}  // namespace random_programs
