#include "support/task_group.hpp"

namespace polygpu::detail {

TaskGroup::~TaskGroup() {
  {
    const std::scoped_lock lock(mutex_);
    is_stopping_ = true;
  }
  advanced_.notify_all();
  for (std::thread& thread : threads_) thread.join();
}

void TaskGroup::start(std::function<void()> work) {
  threads_.emplace_back([this, run = std::move(work)] {
    std::exception_ptr failure;
    try {
      run();
    } catch (...) {
      failure = std::current_exception();
    }
    const std::scoped_lock lock(mutex_);
    if (failure && !is_stopping_) {
      failure_ = std::move(failure);
      is_stopping_ = true;
      advanced_.notify_all();
    }
    ++ended_threads_;
    ended_.notify_one();
  });
}

void TaskGroup::advance(Counter& counter, std::size_t value) {
  const std::scoped_lock lock(mutex_);
  if (is_stopping_) throw Stopped{};
  counter = value;
  advanced_.notify_all();
}

void TaskGroup::await(const Counter& counter, std::size_t value) {
  std::unique_lock lock(mutex_);
  advanced_.wait(lock, [&] { return is_stopping_ || counter >= value; });
  if (is_stopping_) throw Stopped{};
}

std::size_t TaskGroup::read(const Counter& counter) {
  const std::scoped_lock lock(mutex_);
  return counter;
}

bool TaskGroup::finish_within(std::chrono::milliseconds time) {
  std::unique_lock lock(mutex_);
  if (!ended_.wait_for(lock, time, [this] { return ended_threads_ == threads_.size(); })) return false;
  if (failure_) std::rethrow_exception(failure_);
  return true;
}

}  // namespace polygpu::detail
