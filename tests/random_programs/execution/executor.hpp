#pragma once

#include <polygpu/buffer.hpp>
#include <polygpu/communicator.hpp>

#include <functional>
#include <map>
#include <memory>
#include <set>
#include <variant>
#include <vector>

#include "execution/judge.hpp"
#include "execution/queue.hpp"
#include "kernels.hpp"
#include "model.hpp"
#include "program.hpp"

namespace random_programs {

/// All of a buffer.
using Memory = std::variant<pg::DeviceSpan<Value>, pg::PinnedSpan<Value>>;

struct CommunicatorWithQueues {
  pg::Communicator communicator;
  std::vector<SharedQueue> queues;
};

/// Runs one script on one thread, through the public API, and owns its objects and its model.
///
/// An operation asks here for each thing that it uses. The executor makes what does not exist, queues the
/// waits that the use needs, and learns whether the work is at risk. After an error it drops the streams that
/// have failed, and whatever may have been written only in part, so all that is left must equal the model.
class Executor {
 public:
  Executor(Judge& its_judge, std::string name, bool is_the_only_thread);

  void perform(const Operation& operation);
  /// Runs `calls` as a step of its own, whose error is judged by what it alone has used. Returns whether it
  /// ended without one.
  bool attempt(const std::function<void()>& calls);
  /// Ends a step that has written nothing, and that cannot be done on this machine.
  [[noreturn]] void skip() const;
  void expect(const std::string& what, std::span<const Value> found, std::span<const Value> expected) const {
    compare(judge.progress, what, found, expected);
  }

  // Devices. Data may move between any that a step has asked for, except by the last of these.
  pg::Device device(std::size_t number);
  pg::DeviceGroup group(const Devices& numbers);
  pg::DeviceGroup group_without_traffic(const Devices& numbers);
  /// For a call that may wait for any thread's work.
  void depend_on_everything() { step_->depends_on_everything = true; }

  // Streams and events.
  SharedQueue queue(const StreamName& name);
  void use(const SharedQueue& queue);
  void drop(const StreamName& name) { queues_.erase(name.number); }
  [[nodiscard]] std::vector<SharedQueue> queues_on(std::size_t device) const;
  void order_after(const SharedQueue& waiter, const SharedQueue& awaited);
  void order_after(const SharedQueue& waiter, const RecordedEvent& event);
  /// Says that the host has seen the work before `clock` finish.
  void saw_finish(const Clock& clock) { seen_by_host_.include(clock); }
  /// Says that a wait has shown the queue to be idle and sound.
  void saw_idle(Queue& queue);

  // Buffers. The work on them must be queued before the step ends, or before finish_queueing().
  Memory read(const SharedQueue& queue, const BufferName& name);
  Memory write(const SharedQueue& queue, const BufferName& name);
  void finish_queueing();
  /// With no waits, for work that does not run yet.
  Memory memory_of(const BufferName& name);
  /// Declares a use of a pinned buffer by the host, after calling `wait` for each queue that is in its way.
  pg::PinnedSpan<Value> use_on_host(const BufferName& name, bool writes,
                                    const std::function<void(const SharedQueue&)>& wait);
  void drop(const BufferName& name) { buffers_.erase(name.number); }

  // Arrays, whose streams are the library's business.
  Array& read(const ArrayName& name);
  Array& write(const ArrayName& name);
  void replace(const ArrayName& name, Array array) {
    arrays_.insert_or_assign(name.number, std::move(array));
  }
  /// For a step that makes arrays of its own.
  void use_arrays();
  void drop(const ArrayName& name) { arrays_.erase(name.number); }

  /// The script's one communicator.
  CommunicatorWithQueues& communicator(const Devices& numbers);
  void drop_communicator() { communicator_.reset(); }
  /// Says that, from here on in this step, a lack of memory leaves the outputs as they were.
  void expect_all_or_nothing() { step_->is_all_or_nothing = true; }

  /// For a risk that nothing above shows.
  void add_risk(bool is_risky);
  /// Whether this step's work is at risk, by what it has used so far.
  [[nodiscard]] bool is_at_risk() const;

  Judge& judge;
  const bool is_alone;
  Model model;
  std::map<std::size_t, RecordedEvent> events;

 private:
  struct Buffer {
    std::variant<pg::DeviceBuffer<Value>, pg::PinnedBuffer<Value>> owner;
    Mark allocation;
    Mark last_write;
    std::vector<Mark> reads_since{};
  };

  struct Access {
    SharedQueue queue;
    std::size_t buffer;
    bool writes;
  };

  /// What the calls of one attempt() have used.
  struct Step {
    bool is_at_risk = false;
    bool depends_on_everything = false;
    bool uses_arrays = false;
    bool uses_communicator = false;
    bool is_all_or_nothing = false;
    std::set<std::size_t> connected_devices;
    std::vector<SharedQueue> queues;
    std::vector<Access> unmarked_accesses;
    std::vector<std::size_t> written_buffers;
    std::vector<std::size_t> written_arrays;
  };

  /// Makes an object in a step of its own, and gives up the present step if that fails.
  void make(const std::string& what, const std::function<void()>& calls);
  SharedQueue new_queue(const pg::Stream& stream, std::size_t device, const std::string& name);
  Buffer& buffer(const BufferName& name);
  Memory access(const SharedQueue& queue, const BufferName& name, bool writes);
  [[nodiscard]] std::vector<Mark> conflicts(const Buffer& buffer, bool writes) const;
  void order_after(const SharedQueue& waiter, const Mark& mark);
  void end_step();
  void recover(const Step& step, pg::ErrorKind kind);
  void find_out_whether_failed(const SharedQueue& queue);
  void drop_all_that_needs(const SharedQueue& failed);

  std::string name_;
  Step* step_ = nullptr;
  std::size_t objects_made_ = 0;
  Clock seen_by_host_;
  std::map<std::size_t, SharedQueue> queues_;
  std::map<std::size_t, Buffer> buffers_;
  std::map<std::size_t, Array> arrays_;
  std::unique_ptr<CommunicatorWithQueues> communicator_;
};

}  // namespace random_programs
