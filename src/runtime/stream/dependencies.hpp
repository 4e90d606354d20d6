// What a stream's work needs of other GPUs and of links.
//
// The vendors carry no error from one device to another. A stream that waits for an event of a lost GPU goes
// on with whatever is in memory, and one that waits behind a dead link waits for ever. So the library notes,
// along every wait, which GPUs and links the work depends on, and looks at them when the host waits.
#pragma once

#include <polygpu/error.hpp>

#include <atomic>
#include <chrono>
#include <cstdint>
#include <mutex>
#include <optional>
#include <vector>

#include "runtime/device/operation.hpp"

namespace polygpu::detail {

class DependencyTracker;
class LinkState;

/// Why one stream waits for another.
enum class WaitFor : std::uint8_t {
  data,   ///< It may read what the other wrote, and so shares the other's failures.
  order,  ///< It only overwrites what the other used. It can get stuck behind it, but gets no wrong data.
};

/// GPUs that must stay healthy and links that must deliver, each named once.
struct Needs {
  void add(DeviceState& device);
  void add(LinkState& link);
  void add(const Needs& others);
  [[nodiscard]] bool empty() const noexcept { return devices.empty() && links.empty(); }

  std::vector<DeviceState*> devices;  ///< One device stands for all partitions of its GPU.
  std::vector<LinkState*> links;
};

/// A point in a stream's work, with all that the work before it depends on. It is a plain value. One that is
/// default-constructed depends on nothing.
class Dependencies {
 public:
  /// Whether the work depends on its own GPU alone, so that the vendor's wait for it ends and tells the
  /// truth.
  [[nodiscard]] bool are_local() const noexcept { return upstream_.empty(); }
  [[nodiscard]] bool include_a_link() const noexcept;
  /// What is still needed, besides the stream's own GPU.
  [[nodiscard]] Needs needs() const;

  /// Call it once the work has finished. If a GPU that it depends on is lost, this fails the stream and
  /// throws. Otherwise nothing that happens later can make this work fail.
  void confirm(const Operation& operation) const;
  /// Like confirm(), but returns false in place of failing the stream.
  [[nodiscard]] bool try_to_confirm(const Operation& operation) const;

  /// For a caller that polls, and has done so for the time `waited`. Once it is clear that the work is stuck,
  /// this does what give_up() does.
  void give_up_if_stuck(const Operation& operation, std::chrono::nanoseconds waited) const;
  /// Fails and abandons the stream, and throws the error.
  [[noreturn]] void give_up(const Error& error) const;

  /// Waits until the vendor's event, which was recorded at this point, is reached. If it never will be,
  /// returns the error to give up with.
  [[nodiscard]] std::optional<Error> wait_for(const Call& call, backend::Event event) const;

 private:
  friend class DependencyTracker;

  /// Counts up along one stream. It has nothing to do with the stamps of the pools.
  enum class Position : std::uint64_t {};

  /// The work of `source` up to `position` needs a device or a link: one of the two is null.
  struct Entry {
    DependencyTracker* source = nullptr;
    Position position{};
    DeviceState* device = nullptr;
    LinkState* link = nullptr;

    /// Whether a host has seen that work end well.
    [[nodiscard]] bool is_met() const noexcept;
    void mark_met() const noexcept;
  };

  void mark_met() const noexcept;
  [[nodiscard]] std::optional<Error> find_hang(const Operation& operation,
                                               std::chrono::nanoseconds waited) const;

  Entry own_;  ///< The point itself, which needs the stream's own device.
  std::vector<Entry> upstream_;
};

/// Keeps the dependencies of one vendor stream up to date, and remembers whether the stream has failed. A
/// StreamState owns it for the life of the process, so that other streams' dependencies can point to it.
///
/// Any thread may use it. mutex_ guards the members after it. It is held across the vendor's record and wait,
/// so that what is noted here is in the same order as what the vendor has queued.
class DependencyTracker {
 public:
  explicit DependencyTracker(DeviceState& device) : device_(device) {}

  /// Those of all that has been queued so far.
  [[nodiscard]] Dependencies snapshot();
  /// Records a vendor's event on the stream, and returns the dependencies of that point.
  [[nodiscard]] Dependencies record(const Call& call, backend::Event event, backend::Stream stream);
  /// Makes the stream wait for a vendor's event, and takes on that event's dependencies.
  void wait(const Call& call, backend::Stream stream, backend::Event event, const Dependencies& awaited,
            WaitFor purpose);
  /// The same for the data of several events. `each` calls its argument with each event and its dependencies.
  template <class Each>
  void wait_for_all(const Call& call, backend::Stream stream, Each each) {
    const std::scoped_lock lock(mutex_);
    each([&](backend::Event event, const Dependencies& awaited) {
      add_wait(call, stream, event, awaited, WaitFor::data);
    });
  }

  /// Calls `enqueue`, whose work has these needs. They are noted before it as well as after, since another
  /// thread may wait for the stream at any moment.
  template <class Need, class Enqueue>
  void add_around(Need& need, Enqueue enqueue) {
    add(need);
    enqueue();
    add(need);
  }
  /// The work that has been queued so far needs these.
  void add(const Needs& needs);
  void add(LinkState& link);
  /// Any later kernel may use the link. A program declares a peer's memory once, for any number of launches.
  void add_for_kernels(LinkState& link);

  /// Whether a wait has thrown because of a dependency. The stream is then never used again.
  [[nodiscard]] bool has_failed() const noexcept {
    return root().failure_.load(std::memory_order_acquire) != nullptr;
  }
  /// Whether it has failed, or would if it were waited for now. It asks the vendor, but never waits.
  [[nodiscard]] bool is_doomed(const Operation& operation);
  /// Throws the error that failed the stream, if one has.
  void repeat_failure() const;

  /// Whether the stream is taken to be stuck, so that the library no longer waits for it of its own accord.
  [[nodiscard]] bool is_abandoned() const noexcept { return root().is_abandoned_; }
  void abandon() noexcept { root().is_abandoned_ = true; }

  /// Makes this stream fail and be abandoned together with another, for which it works.
  void serve(DependencyTracker& parent) noexcept { root_ = &parent.root(); }
  /// Prepares a stream whose work has ended well for its next user.
  void reset();

 private:
  friend class Dependencies;
  using Entry = Dependencies::Entry;
  using Position = Dependencies::Position;

  [[nodiscard]] DependencyTracker& root() const noexcept { return *root_.load(); }
  void fail(const Error& error);
  // These four are called with mutex_ held.
  void add_wait(const Call& call, backend::Stream stream, backend::Event event, const Dependencies& awaited,
                WaitFor purpose);
  Position advance() noexcept { return Position{++position_}; }
  void merge(const Entry& entry);
  Dependencies take_snapshot();

  DeviceState& device_;
  std::atomic<DependencyTracker*> root_ = this;
  std::atomic<const Error*> failure_ = nullptr;  ///< Points into first_error_.
  std::atomic<bool> is_abandoned_ = false;
  std::atomic<bool> is_blamed_ = false;  ///< A wait has given up on one of its transfers.
  std::atomic<Position> devices_met_{};  ///< Up to here, the work is known to have had right data.
  std::atomic<Position> links_met_{};    ///< Up to here, its transfers are known to have arrived.

  backend::PrivateMutex mutex_;
  std::uint64_t position_ = 0;
  std::vector<Entry> upstream_;
  std::vector<LinkState*> links_for_kernels_;
  std::optional<Error> first_error_;
};

}  // namespace polygpu::detail
