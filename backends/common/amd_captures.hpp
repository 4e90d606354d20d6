// Keeps stream capture within what AMD's runtime can bear, on ROCm and on the simulator as AMD.
//
// - HIP takes every event that was last recorded on a stream for a part of that stream's capture, even one
//   from before it. A wait for such an event is refused, and before ROCm 7 a query also spoils the capture.
//   So as a stream enters a capture, each of its events gets a *proxy* on another stream to answer for it.
// - Before ROCm 7, an event that is recorded ahead of a capture's first work still stands for its nodes of an
//   earlier capture, and work that waits for it is refused. So each captured record gets a new proxy too.
// - HIP ends a capture by following, from stream to stream, who has waited for whom, and overflows its stack
//   on a circle. So a stream waits directly only for streams that entered before it, and otherwise by way of
//   the origin.
#pragma once

#include <cstdint>
#include <map>
#include <shared_mutex>
#include <tuple>
#include <vector>

#include "seam/backend.hpp"
#include "seam/observation.hpp"

namespace polygpu::backend {

/// The seam's calls on events and captures go through its one instance. Any thread may use it. mutex_ guards
/// the maps. entering_ is held exclusively while streams enter or leave a capture, and shared from the choice
/// between an event and its proxy until the vendor has answered.
class AmdCaptures {
 public:
  static AmdCaptures& instance();

  void watch(Event event);
  /// The event is about to be destroyed, or to be recorded where we cannot see it.
  void forget(Event event);

  Status record(Event event, Stream stream);
  Status wait(Stream stream, Event event);
  Status query(Event event);
  Status synchronize(Event event);

  /// Call it before the vendor begins a capture, and end() after that has failed or has been ended.
  Status begin(Stream origin);
  void end(Stream origin);

 private:
  /// An event's latest record.
  struct Record {
    Stream stream = nullptr;
    std::uint64_t number = 0;  ///< Later records have higher ones.
    bool is_captured = false;
    Event proxy = nullptr;
  };

  /// A stream that is in a capture.
  struct Member {
    Stream origin;
    std::uint64_t number;       ///< Those that entered later have higher ones.
    std::vector<Event> made{};  ///< To destroy when it leaves. The first is for passing a wait on.
  };

  /// Like a PrivateMutex, it is hidden from the checker.
  class PrivateSharedMutex {
   public:
    void lock();
    void unlock();
    void lock_shared();
    void unlock_shared();

   private:
    std::shared_mutex mutex_;
  };

  Record record_of(Event event);
  Event event_or_proxy(Event event);
  Status wait_in_capture(Stream stream, Event event, Stream recorded_on);
  /// Needs mutex_.
  static Status make_event(Member& member);
  /// These two need both locks, and the stream's device to be current.
  Status enter(Stream stream, Stream origin);
  Status record_proxy(Event proxy, Event event, Stream stream);

  PrivateSharedMutex entering_;
  PrivateMutex mutex_;
  std::map<Event, Record> records_;
  std::map<Stream, Member> members_;
  /// Where a stream's proxies are recorded. A destroyed stream's address may come back on another device.
  /// Those of reached events, which the host waits for, are kept apart from those that may be stuck.
  std::map<std::tuple<Stream, Ordinal, bool>, Stream> proxy_streams_;
  std::uint64_t last_number_ = 0;
};

}  // namespace polygpu::backend
