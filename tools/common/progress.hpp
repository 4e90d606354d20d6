#pragma once

#include <chrono>
#include <string>

/// Shows on stderr how far long work has got: as a bar on a terminal, otherwise as a line now and then.
/// Short work shows nothing. It has no lock, so one thread alone may use it.
class Progress {
 public:
  explicit Progress(std::string label);
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress();

  void show(double fraction);

 private:
  std::string label_;
  bool on_terminal_;
  bool has_shown_ = false;
  std::chrono::steady_clock::time_point next_;
};
