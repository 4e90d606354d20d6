#pragma once

#include <list>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "collectives/engine.hpp"

namespace polygpu::detail {

/// The calls that may not have finished, so that a timeout can say which is stuck, and where. A new call
/// takes over the entry and the events of the oldest, if that has finished. Only the thread that is using the
/// communicator touches it, so it has no lock.
class WorkLog {
 public:
  explicit WorkLog(const Members& members) : members_(members) {}

  /// Notes a call, and returns its events, which have begun. A call that is being captured runs at times
  /// that the log cannot know, so it only gets events.
  CallEvents& begin(const CheckedCollective& collective);
  CallEvents& begin(const Exchange& exchange);
  /// Makes each stream wait for its rank's part of the previous call, if that was on another stream.
  void order_after_previous_call(Streams streams, SourceLocation where) const;

  /// Marks the streams that have yet to get through a call as stuck.
  void abandon_unfinished_calls() const noexcept;
  /// Why these streams are not idle.
  [[nodiscard]] std::string explain_delay(Streams streams) const;

 private:
  /// It holds what a description is made from, since few are ever needed.
  struct Entry {
    CallEvents events;
    /// Not Streams, which would keep the lease on a native stream that the user may be about to destroy.
    std::vector<StreamState*> streams{};
    std::optional<CallSignature> collective{};
    const char* exchange = nullptr;
    std::vector<std::pair<std::size_t, std::size_t>> routes{};  ///< The ranks that messages leave and reach.

    [[nodiscard]] std::string description() const;
  };

  Entry& begin_entry(Streams streams);
  /// "rank 1 (device 3), rank 2 (device 0)", for the places that `is_late` is true of.
  template <class IsLate>
  [[nodiscard]] std::string name_late_ranks(IsLate is_late) const;

  const Members& members_;
  std::list<Entry> entries_;  ///< The oldest first.
  std::optional<Entry> captured_;
};

}  // namespace polygpu::detail
