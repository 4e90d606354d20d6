#pragma once

#include <polygpu/event.hpp>

#include <deque>
#include <string>
#include <vector>

#include "collectives/engine.hpp"

namespace polygpu::detail {

/// The collectives that may not have finished, so that a timeout can say which is stuck, and where.
/// It owns an event before and after each of them on every stream. Only the thread that is using the
/// communicator touches it, so it has no lock.
class WorkLog {
 public:
  explicit WorkLog(const Members& members) : members_(members) {}

  /// Around the queueing of a collective. With `joins_streams`, the streams also wait for each other there.
  void begin(std::string description, bool joins_streams);
  void end(bool joins_streams);

  [[nodiscard]] std::string explain_delay();

 private:
  struct Entry {
    std::string description;
    std::vector<Event> begun;
    std::vector<Event> ended{};
  };

  std::vector<Event> record_events(bool joins_streams);
  void forget_finished();
  /// The names of the ranks whose streams have not reached their event.
  [[nodiscard]] std::vector<std::string> ranks_not_at(const std::vector<Event>& events) const;

  const Members& members_;
  std::deque<Entry> entries_;
};

}  // namespace polygpu::detail
