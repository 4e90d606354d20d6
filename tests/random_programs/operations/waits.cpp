// Events, waits between streams, callbacks, and the host's ways to wait.
#include <array>
#include <chrono>
#include <thread>

#include "operations/common.hpp"

namespace random_programs {
namespace {

using namespace std::chrono_literals;

constexpr std::size_t events_in_a_script = 3;
/// Never reached: the program counts as hung before.
constexpr auto endless_timeout = 1h;
/// How long the host polls work that may be stuck.
constexpr auto patience_with_stuck_work = 5ms;
constexpr auto polling_interval = 100us;

enum class Way : std::uint8_t { synchronize, synchronize_with_timeout, wait_for, poll };

Way choose_way(Dice& dice) {
  return dice.one_of({Way::synchronize, Way::synchronize_with_timeout, Way::wait_for, Way::poll});
}

const char* name_of(Way way) {
  constexpr std::array names{"synchronize()", "synchronize(timeout)", "wait_for()", "polling"};
  return names.at(static_cast<std::size_t>(way));
}

bool has_finished(const pg::Stream& stream) { return stream.is_idle(); }
bool has_finished(const pg::Event& event) { return event.is_reached(); }

/// Returns false if it has given up on work that a dead link may hold for ever.
template <class StreamOrEvent>
bool wait_by(Way way, const StreamOrEvent& awaited, const Executor& executor) {
  if (way == Way::synchronize) {
    awaited.synchronize();
    return true;
  }
  if (way == Way::synchronize_with_timeout) {
    awaited.synchronize(endless_timeout);
    return true;
  }
  const bool may_be_stuck = executor.judge.machine.fault.kind == Fault::Kind::hang && executor.is_at_risk();
  const auto start = std::chrono::steady_clock::now();
  while (!(way == Way::poll ? has_finished(awaited) : awaited.wait_for(polling_interval))) {
    if (may_be_stuck && std::chrono::steady_clock::now() - start > patience_with_stuck_work) return false;
    if (way == Way::poll) std::this_thread::sleep_for(polling_interval);
  }
  return true;
}

bool wait_for_queue(Way way, const SharedQueue& queue, Executor& executor) {
  executor.use(queue);
  try {
    if (!wait_by(way, queue->stream, executor)) return false;
  } catch (const pg::Error&) {
    queue->has_thrown = true;
    throw;
  }
  executor.saw_idle(*queue);
  return true;
}

pg::PinnedSpan<Value> reach_from_host(const Slice& slice, bool writes, Way way, Executor& executor) {
  const auto wait = [&](const SharedQueue& queue) {
    if (!wait_for_queue(way, queue, executor)) wait_for_queue(Way::synchronize, queue, executor);
  };
  return row_of(executor.use_on_host(slice.buffer, writes, wait), slice);
}

struct RecordEvent {
  static RecordEvent choose(Choices& choices) {
    return {choices.dice.below(events_in_a_script), choices.stream()};
  }
  [[nodiscard]] std::string text() const { return concat("record e", event, " on ", to_text(stream)); }
  void run(Executor& executor) const {
    const SharedQueue queue = executor.queue(stream);
    // An event of the right device is recorded again, while waits for it may still be queued.
    auto old = executor.events.extract(event);
    const bool is_reused = !old.empty() && old.mapped().queue->device == stream.device;
    pg::Event recorded = is_reused ? std::move(old.mapped().event) : queue->stream.record();
    if (is_reused) recorded.record(queue->stream);
    executor.events.emplace(event,
                            RecordedEvent{std::move(recorded), queue, queue->clock, queue->is_at_risk});
  }

  std::size_t event;
  StreamName stream;
};

struct StreamWaitsForEvent {
  static StreamWaitsForEvent choose(Choices& choices) {
    return {choices.stream(), choices.dice.below(events_in_a_script)};
  }
  [[nodiscard]] std::string text() const { return concat(to_text(stream), " waits for e", event); }
  void run(Executor& executor) const {
    if (executor.events.contains(event))
      executor.order_after(executor.queue(stream), executor.events.at(event));
  }

  StreamName stream;
  std::size_t event;
};

struct StreamWaitsForStream {
  static StreamWaitsForStream choose(Choices& choices) { return {choices.stream(), choices.stream()}; }
  [[nodiscard]] std::string text() const { return concat(to_text(waiter), " waits for ", to_text(awaited)); }
  void run(Executor& executor) const {
    // In a step of its own, since waiting for a stream puts that stream at no risk.
    SharedQueue other;
    executor.attempt([&] { other = executor.queue(awaited); });
    if (other) executor.order_after(executor.queue(waiter), other);
  }

  StreamName waiter, awaited;
};

struct HostWaitsForStream {
  static HostWaitsForStream choose(Choices& choices) { return {choices.stream(), choose_way(choices.dice)}; }
  [[nodiscard]] std::string text() const {
    return concat("wait for ", to_text(stream), " by ", name_of(way));
  }
  void run(Executor& executor) const { wait_for_queue(way, executor.queue(stream), executor); }

  StreamName stream;
  Way way;
};

struct HostWaitsForEvent {
  static HostWaitsForEvent choose(Choices& choices) {
    return {choices.dice.below(events_in_a_script), choose_way(choices.dice)};
  }
  [[nodiscard]] std::string text() const { return concat("wait for e", event, " by ", name_of(way)); }
  void run(Executor& executor) const {
    if (!executor.events.contains(event)) return;
    const RecordedEvent& recorded = executor.events.at(event);
    executor.add_risk(recorded.is_at_risk);
    if (wait_by(way, recorded.event, executor)) executor.saw_finish(recorded.clock);
  }

  std::size_t event;
  Way way;
};

struct HostWaitsForDevice {
  static HostWaitsForDevice choose(Choices& choices) { return {choices.device()}; }
  [[nodiscard]] std::string text() const { return concat("synchronize device ", device); }
  void run(Executor& executor) const {
    const bool has_succeeded = executor.attempt([&] {
      executor.depend_on_everything();
      executor.device(device).synchronize();
    });
    for (const SharedQueue& queue : executor.queues_on(device)) {
      if (!has_succeeded) {
        // It does not say which streams have failed.
        executor.attempt([&] { wait_for_queue(Way::synchronize, queue, executor); });
      } else if (executor.is_alone || !queue->is_at_risk) {
        // Otherwise another thread's call may have been the one to report this stream.
        executor.saw_idle(*queue);
      }
    }
  }

  std::size_t device;
};

struct ReadOnHost {
  static ReadOnHost choose(Choices& choices) {
    return {whole(choices.pinned_buffer()), choose_way(choices.dice)};
  }
  [[nodiscard]] std::string text() const {
    return concat("read ", to_text(from), " on the host, after ", name_of(way));
  }
  void run(Executor& executor) const {
    const pg::PinnedSpan<Value> memory = reach_from_host(from, false, way, executor);
    executor.expect(to_text(from), {memory.data(), memory.size()}, executor.model.read(from));
  }

  Slice from;
  Way way;
};

struct WriteOnHost {
  static WriteOnHost choose(Choices& choices) {
    return {choices.range_in(choices.pinned_buffer()), choices.salt(), choose_way(choices.dice)};
  }
  [[nodiscard]] std::string text() const {
    return concat("write ", to_text(to), " on the host, after ", name_of(way));
  }
  void run(Executor& executor) const {
    std::ranges::copy(pattern(salt, to.size()), reach_from_host(to, true, way, executor).data());
  }
  void predict(Model& model) const { model.write(to, pattern(salt, to.size())); }

  Slice to;
  Value salt;
  Way way;
};

struct ReadInCallback {
  static ReadInCallback choose(Choices& choices) { return {choices.stream(), choices.pinned_buffer()}; }
  [[nodiscard]] std::string text() const {
    return concat("read ", to_text(from), " in a callback on ", to_text(stream));
  }
  void run(Executor& executor) const {
    const SharedQueue queue = executor.queue(stream);
    const auto memory = std::get<pg::PinnedSpan<Value>>(executor.read(queue, from)).used_on(queue->stream);
    queue->stream.add_callback([memory, what = to_text(from) + " in a callback",
                                expected = executor.model[from], &progress = executor.judge.progress,
                                callbacks_run = queue->callbacks_run] {
      compare(progress, what, {memory.data(), memory.size()}, expected);
      ++*callbacks_run;
    });
    ++queue->callbacks_added;
  }

  StreamName stream;
  BufferName from;
};

}  // namespace

Family wait_family() {
  return {65,
          {kind<RecordEvent>(3), kind<StreamWaitsForEvent>(2), kind<StreamWaitsForStream>(2),
           kind<HostWaitsForStream>(2), kind<HostWaitsForEvent>(2), kind<HostWaitsForDevice>(1),
           kind<ReadOnHost>(3), kind<WriteOnHost>(1), kind<ReadInCallback>(2)}};
}

}  // namespace random_programs
