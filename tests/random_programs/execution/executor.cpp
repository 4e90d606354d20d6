#include "execution/executor.hpp"

#include <algorithm>
#include <utility>

#include "common/text.hpp"

namespace random_programs {
namespace {

using polygpu::text::concat;

struct Skipped {};

}  // namespace

Executor::Executor(Judge& its_judge, std::string name, bool is_the_only_thread)
    : judge(its_judge), is_alone(is_the_only_thread), name_(std::move(name)) {}

// Steps

void Executor::perform(const Operation& operation) {
  note(concat(name_, ": ", operation.text()));
  if (attempt([&] { operation.run(*this); })) operation.predict(model);
}

bool Executor::attempt(const std::function<void()>& calls) {
  Step step;
  Step* const outer = std::exchange(step_, &step);
  bool has_succeeded = false;
  try {
    calls();
    end_step();
    has_succeeded = true;
  } catch (const pg::Error& error) {
    end_step();
    judge.examine(error, step.is_at_risk);
    recover(step, error.kind());
  } catch (const Skipped&) {
    step.unmarked_accesses.clear();
    end_step();
  }
  step_ = outer;
  return has_succeeded;
}

void Executor::skip() const {
  note(name_ + ":   (skipped)");
  throw Skipped();
}

void Executor::make(const std::string& what, const std::function<void()>& calls) {
  note(concat(name_, ":   (make ", what, ')'));
  if (!attempt(calls)) skip();
}

void Executor::end_step() {
  finish_queueing();
  add_risk(is_at_risk());
}

bool Executor::is_at_risk() const {
  return step_->is_at_risk || (step_->uses_arrays && judge.arrays_at_risk) ||
         (step_->depends_on_everything && judge.anything_at_risk);
}

void Executor::add_risk(bool is_risky) {
  step_->is_at_risk = step_->is_at_risk || is_risky;
  if (!step_->is_at_risk) return;
  judge.anything_at_risk = true;
  if (step_->uses_arrays) judge.arrays_at_risk = true;
  for (const SharedQueue& queue : step_->queues) queue->is_at_risk = true;
}

// Recovery from an error

void Executor::recover(const Step& step, pg::ErrorKind kind) {
  const bool is_lack_of_memory = kind == pg::ErrorKind::out_of_memory;
  if (is_lack_of_memory && step.is_all_or_nothing) return;
  for (const std::size_t number : step.written_buffers) buffers_.erase(number);
  for (const std::size_t number : step.written_arrays) arrays_.erase(number);
  if (is_lack_of_memory) return;
  for (const SharedQueue& queue : step.queues) find_out_whether_failed(queue);
  if (step.uses_communicator) communicator_.reset();
}

void Executor::find_out_whether_failed(const SharedQueue& queue) {
  if (queue->has_failed) return;
  const auto wait_throws = [&] {
    try {
      queue->stream.synchronize();
      return false;
    } catch (const pg::Error& error) {
      judge.examine(error, queue->is_at_risk);
      return true;
    }
  };
  note(concat(name_, ":   (synchronize ", queue->name, ", to see whether it has failed)"));
  if (!queue->has_thrown && !wait_throws()) return saw_idle(*queue);
  if (!wait_throws())
    fail(Verdict::broken_promise, "a wait for " + queue->name + " threw once, but not again");
  queue->has_failed = true;
  drop_all_that_needs(queue);
}

void Executor::drop_all_that_needs(const SharedQueue& failed) {
  std::erase_if(queues_, [&](const auto& entry) { return entry.second == failed; });
  std::erase_if(buffers_, [&](const auto& entry) {
    return std::ranges::count(conflicts(entry.second, true), failed, &Mark::queue) != 0;
  });
  if (communicator_ && std::ranges::count(communicator_->queues, failed) != 0) communicator_.reset();
}

// Devices

pg::Device Executor::device(std::size_t number) {
  step_->connected_devices.insert(number);
  add_risk(judge.machine.will_be_lost(number) || judge.may_time_out(step_->connected_devices));
  return judge.devices[number];
}

pg::DeviceGroup Executor::group(const Devices& numbers) {
  for (const std::size_t number : numbers) device(number);
  return group_without_traffic(numbers);
}

pg::DeviceGroup Executor::group_without_traffic(const Devices& numbers) {
  std::vector<pg::Device> members;
  for (const std::size_t number : numbers) {
    add_risk(judge.machine.will_be_lost(number));
    members.push_back(judge.devices[number]);
  }
  return pg::DeviceGroup(members);
}

// Streams

SharedQueue Executor::new_queue(const pg::Stream& stream, std::size_t device, const std::string& name) {
  return std::make_shared<Queue>(Queue{stream, ++objects_made_, device, name});
}

SharedQueue Executor::queue(const StreamName& name) {
  if (!queues_.contains(name.number)) {
    make(to_text(name), [&] {
      queues_[name.number] = new_queue(pg::Stream(device(name.device)), name.device, to_text(name));
    });
  }
  use(queues_.at(name.number));
  return queues_.at(name.number);
}

void Executor::use(const SharedQueue& queue) {
  if (std::ranges::count(step_->queues, queue) == 0) step_->queues.push_back(queue);
  device(queue->device);
  add_risk(queue->is_at_risk);
}

std::vector<SharedQueue> Executor::queues_on(std::size_t device) const {
  std::vector<SharedQueue> found;
  for (const auto& [number, queue] : queues_) {
    if (queue->device == device) found.push_back(queue);
  }
  return found;
}

void Executor::order_after(const SharedQueue& waiter, const SharedQueue& awaited) {
  add_risk(awaited->is_at_risk);
  try {
    waiter->stream.wait(awaited->stream);
  } catch (const pg::Error&) {
    use(awaited);  // so that recovery finds it, if it is the one that has failed
    throw;
  }
  waiter->clock.include(awaited->clock);
}

void Executor::order_after(const SharedQueue& waiter, const RecordedEvent& event) {
  add_risk(event.is_at_risk);
  waiter->stream.wait(event.event);
  waiter->clock.include(event.clock);
}

void Executor::order_after(const SharedQueue& waiter, const Mark& mark) {
  if (waiter->clock.covers(mark)) return;
  for (const auto& [number, event] : events) {
    if (event.queue != mark.queue || !event.clock.covers(mark)) continue;
    note(concat(name_, ":   (", waiter->name, " waits for e", number, ')'));
    return order_after(waiter, event);
  }
  note(concat(name_, ":   (", waiter->name, " waits for ", mark.queue->name, ')'));
  order_after(waiter, mark.queue);
}

void Executor::saw_idle(Queue& queue) {
  saw_finish(queue.clock);
  queue.is_at_risk = judge.machine.will_be_lost(queue.device);
  if (*queue.callbacks_run != queue.callbacks_added)
    fail(Verdict::broken_promise, queue.name + " is idle and reports no error, but a callback has not run");
}

// Buffers

Executor::Buffer& Executor::buffer(const BufferName& name) {
  if (buffers_.contains(name.number)) return buffers_.at(name.number);
  make(concat(to_text(name), " of ", name.size, " on ", to_text(name.stream)), [&] {
    const SharedQueue home = queue(name.stream);
    const auto salt = static_cast<Value>(++objects_made_);
    model[name] = pattern(salt, name.size);
    if (name.is_pinned) {
      pg::PinnedBuffer<Value> pinned(home->stream, name.size);
      std::ranges::copy(model[name], pinned.data());
      const Mark nothing_queued{home, 0};
      buffers_.emplace(name.number, Buffer{std::move(pinned), nothing_queued, nothing_queued});
    } else {
      pg::DeviceBuffer<Value> on_device(home->stream, name.size);
      write_pattern(home->stream, on_device, salt);
      const Mark written{home, home->clock.advance(home->id)};
      buffers_.emplace(name.number, Buffer{std::move(on_device), written, written});
    }
  });
  return buffers_.at(name.number);
}

std::vector<Mark> Executor::conflicts(const Buffer& buffer, bool writes) const {
  std::vector<Mark> marks{buffer.last_write};
  if (writes) marks.insert(marks.end(), buffer.reads_since.begin(), buffer.reads_since.end());
  std::erase_if(marks, [&](const Mark& mark) { return seen_by_host_.covers(mark); });
  return marks;
}

Memory Executor::memory_of(const BufferName& name) {
  device(name.device());
  return std::visit([](auto& owner) { return Memory(owner.span()); }, buffer(name).owner);
}

Memory Executor::access(const SharedQueue& queue, const BufferName& name, bool writes) {
  const Buffer& used = buffer(name);
  const Memory memory = memory_of(name);
  // The pool may make a new user of a recycled block wait for the block's own stream.
  if (!seen_by_host_.covers(used.allocation)) add_risk(used.allocation.queue->is_at_risk);
  for (const Mark& mark : conflicts(used, writes)) order_after(queue, mark);
  step_->unmarked_accesses.push_back({queue, name.number, writes});
  if (writes) step_->written_buffers.push_back(name.number);
  return memory;
}

Memory Executor::read(const SharedQueue& queue, const BufferName& name) { return access(queue, name, false); }

Memory Executor::write(const SharedQueue& queue, const BufferName& name) { return access(queue, name, true); }

void Executor::finish_queueing() {
  for (const auto& [queue, number, writes] : std::exchange(step_->unmarked_accesses, {})) {
    Buffer& used = buffers_.at(number);
    const Mark mark{queue, queue->clock.advance(queue->id)};
    if (writes) {
      used.last_write = mark;
      used.reads_since.clear();
    } else {
      used.reads_since.push_back(mark);
    }
  }
}

pg::PinnedSpan<Value> Executor::use_on_host(const BufferName& name, bool writes,
                                            const std::function<void(const SharedQueue&)>& wait) {
  for (const Mark& mark : conflicts(buffer(name), writes)) {
    if (!seen_by_host_.covers(mark) && !attempt([&] { wait(mark.queue); })) skip();
  }
  return std::get<pg::PinnedBuffer<Value>>(buffers_.at(name.number).owner);
}

// Arrays and the communicator

void Executor::use_arrays() {
  step_->uses_arrays = true;
  add_risk(judge.arrays_at_risk);
}

Array& Executor::read(const ArrayName& name) {
  if (!arrays_.contains(name.number)) {
    make(
        concat(to_text(name), " of ", name.shape.rows, " x ", name.shape.columns, ", halo ", name.shape.halo),
        [&] {
          use_arrays();
          model[name] = pattern(static_cast<Value>(++objects_made_), name.size());
          Array array(group_without_traffic(name.devices), name.shape,
                      pg::Distribution::parse(name.distribution));
          array.scatter(model[name]);
          arrays_.emplace(name.number, std::move(array));
        });
  }
  use_arrays();
  for (const std::size_t number : name.devices) add_risk(judge.machine.will_be_lost(number));
  return arrays_.at(name.number);
}

Array& Executor::write(const ArrayName& name) {
  step_->written_arrays.push_back(name.number);
  return read(name);
}

CommunicatorWithQueues& Executor::communicator(const Devices& numbers) {
  if (!communicator_) {
    make("a communicator on " + to_text(numbers), [&] {
      // The vendors' libraries take seconds to connect, and may deadlock if several threads use them.
      pg::Communicator made(group(numbers), {.transport = pg::Transport::portable});
      std::vector<SharedQueue> queues;
      for (std::size_t rank = 0; rank < numbers.size(); ++rank)
        queues.push_back(
            new_queue(made.stream(rank), numbers[rank], concat("rank", rank, '@', numbers[rank])));
      communicator_ = std::make_unique<CommunicatorWithQueues>(
          CommunicatorWithQueues{std::move(made), std::move(queues)});
    });
  }
  step_->uses_communicator = true;
  for (const SharedQueue& queue : communicator_->queues) use(queue);
  return *communicator_;
}

}  // namespace random_programs
