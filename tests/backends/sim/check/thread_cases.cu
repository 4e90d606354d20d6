// The host's threads. In each wrong form, one waits for the device and the other does not hear of it.
#include <atomic>
#include <condition_variable>
#include <future>
#include <mutex>
#include <thread>

#include "plain_cuda.cuh"

namespace test {
namespace {

void produce(int* values) {
  const Queue queue;
  write(values, queue);
}

void consume(const int* values) {
  const Queue queue;
  read(values, queue);
}

void join(Form form) {
  const Ints values;
  std::jthread producer(produce, +values);
  if (form == right) producer.join();
  consume(values);
}

void condition(Form form) {
  const Ints values;
  std::mutex mutex;
  std::condition_variable changed;
  bool is_done = false;
  const std::jthread producer([&] {
    if (form == right) produce(values);
    std::unique_lock lock(mutex);
    is_done = true;
    lock.unlock();
    changed.notify_one();
    if (form == wrong) produce(values);
  });
  std::unique_lock lock(mutex);
  changed.wait(lock, [&] { return is_done; });
  consume(values);
}

void atomic(Form form) {
  const Ints values;
  std::atomic<bool> is_done = false;
  const std::jthread producer([&] {
    produce(values);
    is_done.store(true, form == right ? std::memory_order_release : std::memory_order_relaxed);
  });
  while (!is_done) std::this_thread::yield();
  consume(values);
}

void future(Form) {
  const Ints values;
  std::promise<void> done;
  const std::jthread producer([&] {
    produce(values);
    done.set_value();
  });
  done.get_future().wait();
  consume(values);
}

#ifdef _OPENMP
void openmp_barrier(Form form) {
  const Ints values;
  std::atomic<int> started = 0;
#pragma omp parallel num_threads(2)
  {
    const bool is_producer = started++ == 0;
    if (is_producer) produce(values);
    if (form == right) {
#pragma omp barrier
    }
    if (!is_producer) {
      while (started.load(std::memory_order_relaxed) < 2) std::this_thread::yield();
      consume(values);
    }
  }
  write(values);
}

void openmp_loops(Form) {
  const Ints values(Ints::pinned);
#pragma omp parallel for schedule(dynamic) num_threads(3)
  for (int i = 0; i < size; ++i) values[i] = i;
#pragma omp parallel num_threads(3)
  {
#pragma omp critical
    ++values[0];
#pragma omp barrier
#pragma omp single
    for (int i = 0; i < 8; ++i) {
#pragma omp task
      ++values[i];
    }
  }
  consume(values);
}
#endif

}  // namespace

std::vector<Case> thread_cases() {
  return {
      {"a join", race, join},
      {"a condition variable", race, condition},
      {"a host's atomic", race, atomic},
      {"a future", {}, future},
  };
}

std::vector<Case> openmp_cases() {
  return {
#ifdef _OPENMP
      {"OpenMP's barrier", race, openmp_barrier},
      {"OpenMP's loops, critical sections and tasks", {}, openmp_loops},
#endif
  };
}

}  // namespace test
