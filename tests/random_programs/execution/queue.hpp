// What a script knows of the order of its work. From this the executor derives the waits that keep it free
// of races, and no others.
#pragma once

#include <polygpu/event.hpp>
#include <polygpu/stream.hpp>

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <map>
#include <memory>
#include <string>

namespace random_programs {

namespace pg = polygpu;

struct Queue;
using SharedQueue = std::shared_ptr<Queue>;

/// The end of a queue's work at some time.
struct Mark {
  SharedQueue queue;
  std::size_t position;
};

/// A vector clock: for each queue, by its id, the position up to which its work comes earlier.
class Clock {
 public:
  [[nodiscard]] bool covers(const Mark& mark) const;
  void include(const Clock& other) {
    for (const auto& [id, position] : other.positions_) positions_[id] = std::max(positions_[id], position);
  }
  /// Returns the new position.
  std::size_t advance(std::size_t id) { return ++positions_[id]; }

 private:
  std::map<std::size_t, std::size_t> positions_;
};

/// A stream, and what is known of its work. It lives on after its name is dropped, while marks refer to it.
struct Queue {
  pg::Stream stream;
  std::size_t id;
  std::size_t device;
  std::string name;
  Clock clock{};  ///< What its next work comes after.
  bool is_at_risk = false;
  bool has_thrown = false;  ///< From a wait, so every later one must throw too.
  bool has_failed = false;  ///< What depended on it has been dropped.
  std::size_t callbacks_added = 0;
  std::shared_ptr<std::atomic<std::size_t>> callbacks_run = std::make_shared<std::atomic<std::size_t>>(0);
};

/// An event, and what was known of its queue when it was recorded.
struct RecordedEvent {
  pg::Event event;
  SharedQueue queue;
  Clock clock;
  bool is_at_risk;
};

inline bool Clock::covers(const Mark& mark) const {
  const auto found = positions_.find(mark.queue->id);
  return mark.position <= (found != positions_.end() ? found->second : 0);
}

}  // namespace random_programs
