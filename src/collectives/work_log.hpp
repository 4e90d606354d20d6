#pragma once

#include <polygpu/event.hpp>

#include <deque>
#include <string>
#include <vector>

#include "collectives/engine.hpp"

namespace polygpu::detail {

/// The collectives that may not have finished, so that a timeout can say which is stuck, and where.
class WorkLog {
 public:
  explicit WorkLog(const Members& members) : members_(members) {}

  /// Around the queueing of a collective. With `in_step`, the streams also wait for each other there.
  void begin(std::string description, bool in_step);
  void end(bool in_step);

  [[nodiscard]] std::string explain_delay();

 private:
  struct Entry {
    std::string description;
    std::vector<Event> begun;
    std::vector<Event> ended{};
  };

  std::vector<Event> mark(bool in_step);
  void forget_finished();
  [[nodiscard]] std::vector<std::string> ranks_short_of(const std::vector<Event>& marks) const;

  const Members& members_;
  std::deque<Entry> entries_;
};

}  // namespace polygpu::detail
