// Child processes. The library reads its settings once, and a fault lasts as long as the process, so each
// machine needs a process of its own. The parent must never use a device: its children could not.
#pragma once

#include <sys/types.h>

#include <chrono>
#include <cstddef>
#include <functional>
#include <string>

#include "execution/verdict.hpp"

namespace random_programs {

/// Owns a forked process, the file that takes its output, and the Progress that it shares with the parent.
class Child {
 public:
  /// Calls `work` in the child, which then exits.
  explicit Child(const std::function<void(Progress&)>& work);
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;
  ~Child();

  /// Waits until any child has ended, and returns its id. Its wait() then returns at once.
  static pid_t wait_for_any();
  [[nodiscard]] pid_t id() const { return id_; }
  /// Call it once.
  Verdict wait();
  [[nodiscard]] const Progress& progress() const { return *progress_; }
  [[nodiscard]] std::string journal() const;

 private:
  Progress* progress_;
  int output_;
  pid_t id_ = 0;  ///< 0 once the child has been waited for.
};

/// In a child: empties the journal, and has the process end as hung unless it ends or calls this again in
/// time.
void begin_program(std::chrono::seconds time_limit);

}  // namespace random_programs
