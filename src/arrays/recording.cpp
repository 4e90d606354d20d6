#include <polygpu/detail/assignment_watch.hpp>
#include <polygpu/detail/team.hpp>
#include <polygpu/graph.hpp>
#include <polygpu/link.hpp>
#include <polygpu/recording.hpp>

#include <algorithm>
#include <optional>

#include "runtime/device/device_state.hpp"
#include "runtime/stream/capture.hpp"
#include "support/errors.hpp"
#include "support/log.hpp"

namespace polygpu {
namespace detail {
namespace {

constexpr std::size_t max_steps_per_graph = 10'000;
/// Each arrangement of the swapped buffers needs a graph of its own.
constexpr std::size_t max_arrangements = 60;

/// An array's stream stands for all arrays on its device.
std::vector<Stream> queues_of(const std::vector<Stream>& streams) {
  std::vector<Stream> queues;
  for (const Stream& stream : streams)
    queues.push_back(state_of(stream).host != nullptr ? state_of(stream).device.array_queue() : stream);
  return queues;
}

/// Marks the calling thread as being in a recorded step.
class InRecordedStep {
 public:
  InRecordedStep() noexcept { Capture::is_thread_recording() = true; }
  InRecordedStep(const InRecordedStep&) = delete;
  InRecordedStep& operator=(const InRecordedStep&) = delete;
  ~InRecordedStep() { Capture::is_thread_recording() = false; }
};

}  // namespace

/// Owns a graph for each arrangement of the swapped buffers, and perhaps a long one that starts and ends with
/// the first. The graphs are launched on the first stream.
class RecordingState {
 public:
  RecordingState(std::vector<Stream> streams, std::function<void()> step, RecordingOptions options)
      : team_(std::move(streams)), step_(std::move(step)), swaps_(std::move(options.swaps)) {
    if (!step_) reject("recording: the step is empty");
    if (options.steps_per_graph < 1 || options.steps_per_graph > max_steps_per_graph)
      reject("recording: steps_per_graph must be from 1 to ", max_steps_per_graph, ", not ",
             options.steps_per_graph);
    list_arrangements();
    if (!team_.is_on_one_gpu && !backend::graphs_keep_to_their_gpus()) {
      reason = "on AMD, all streams of a graph must be on one GPU";
      return;
    }
    // No link can be probed during a capture.
    for (const Device from : team_.group) {
      for (const Device to : team_.group) {
        if (from != to) probe_link(from, to);
      }
    }
    try {
      record_graphs(options.steps_per_graph);
    } catch (const Error& error) {
      if (error.kind() != ErrorKind::unsupported) throw;
      single_steps_.clear();
      reason = error.what();
      log(LogLevel::debug, "a recorded step is called at each replay: ", reason);
    }
  }

  void replay(std::size_t steps, SourceLocation where) {
    const auto found = std::ranges::find(arrangements_, arrangement());
    if (found == arrangements_.end())
      throw Error(ErrorKind::bad_state,
                  "replay: what the recording swaps has been replaced or rearranged; record the step again");
    if (single_steps_.empty()) return call_steps(steps);
    if (steps == 0) return;
    team_.on_first_stream(
        [&] { launch_steps(steps, static_cast<std::size_t>(found - arrangements_.begin()), where); });
  }

  std::string reason;

 private:
  using Arrangement = std::vector<std::pair<const void*, const void*>>;

  [[nodiscard]] Arrangement arrangement() const {
    Arrangement found;
    for (const BufferSwap& swap : swaps_) found.push_back(swap.identities_());
    return found;
  }

  void swap_buffers() const {
    for (const BufferSwap& swap : swaps_) swap.swap_();
  }

  /// Swaps until the buffers are as they were.
  void list_arrangements() {
    do {
      arrangements_.push_back(arrangement());
      swap_buffers();
    } while (arrangement() != arrangements_[0]);
    if (arrangements_.size() > max_arrangements)
      reject("recording: the swaps repeat after ", arrangements_.size(), " steps, but the limit is ",
             max_arrangements);
  }

  void call_steps(std::size_t steps) const {
    for (std::size_t done = 0; done < steps; ++done) {
      const std::uint64_t assignments = AssignmentWatch::count_of_this_thread();
      step_();
      if (Capture::is_thread_recording() && AssignmentWatch::count_of_this_thread() != assignments)
        reject(
            "recording: the step swaps or assigns an array or a scalar, which a replay would not repeat; "
            "name it in RecordingOptions::swaps");
      swap_buffers();
    }
  }

  Graph record(std::size_t steps) {
    const Stream& first = team_.streams[0];
    return Graph::capture({first, {}}, [&] {
      const InRecordedStep recording;
      for (const Stream& stream : team_.streams) stream.wait(first, {});
      join_in_any_case([&] { call_steps(steps); },
                       [&] {
                         for (const Stream& stream : team_.streams) first.wait(stream, {});
                       });
    });
  }

  void record_graphs(std::size_t steps_per_graph) {
    const std::size_t period = arrangements_.size();
    const auto record_all = [&] {
      while (single_steps_.size() < period) single_steps_.push_back(record(1));
      if (steps_per_graph == 1) return;
      long_steps_ = divide_up(steps_per_graph, period) * period;
      long_graph_ = record(long_steps_);
    };
    const auto restore_buffers = [&] {
      for (std::size_t turn = 0; turn < period && arrangement() != arrangements_[0]; ++turn) swap_buffers();
    };
    join_in_any_case(record_all, restore_buffers);
  }

  void launch_steps(std::size_t steps, std::size_t phase, SourceLocation where) const {
    const StreamAt stream(team_.streams[0], where);
    while (steps > 0) {
      if (long_graph_ && phase == 0 && steps >= long_steps_) {
        long_graph_->launch(stream);
        steps -= long_steps_;
      } else {
        single_steps_[phase].launch(stream);
        swap_buffers();
        phase = (phase + 1) % arrangements_.size();
        --steps;
      }
    }
  }

  Team team_;
  std::function<void()> step_;
  std::vector<BufferSwap> swaps_;
  std::vector<Arrangement> arrangements_;
  std::vector<Graph> single_steps_;  ///< Empty if the step cannot be a graph.
  std::optional<Graph> long_graph_;
  std::size_t long_steps_ = 0;
};

}  // namespace detail

Recording::Recording(const DeviceGroup& group, std::function<void()> step, RecordingOptions options)
    : Recording(detail::array_queues(group), std::move(step), std::move(options)) {}

Recording::Recording(const std::vector<Stream>& streams, std::function<void()> step, RecordingOptions options)
    : state_(std::make_unique<detail::RecordingState>(detail::queues_of(streams), std::move(step),
                                                      std::move(options))) {}

Recording::Recording(Recording&&) noexcept = default;
Recording& Recording::operator=(Recording&&) noexcept = default;
Recording::~Recording() = default;

detail::RecordingState& Recording::state() const {
  if (!state_) detail::reject("the recording was moved from");
  return *state_;
}

void Recording::replay(std::size_t steps, SourceLocation where) { state().replay(steps, where); }

bool Recording::is_graph() const { return reason().empty(); }

const std::string& Recording::reason() const { return state().reason; }

}  // namespace polygpu
