// What AMD GPUs get of libcu++'s <cuda/pipeline>. Copies end at once, so one thread's pipeline has nothing to
// do, and a block's only hands its stages from the producers to the consumers and back.
#pragma once

#include <polygpu/port/libcudacxx_barrier.hpp>

#include <cstddef>
#include <cstdint>

namespace polygpu::port::pipelines {

struct Stage {
  cuda::barrier<cuda::thread_scope_block> produced, consumed;
};

/// How far one thread has come in the ring of stages.
struct Position {
  std::uint8_t stage;
  bool parity;  ///< Of the phase that it waits for there.

  __device__ void advance(std::uint8_t stages) {
    if (++stage == stages) *this = {0, !parity};
  }
};

}  // namespace polygpu::port::pipelines

namespace cuda {

enum class pipeline_role : ::std::uint8_t { producer, consumer };

template <thread_scope scope, ::std::uint8_t stages>
class pipeline_shared_state {
 public:
  pipeline_shared_state() = default;
  pipeline_shared_state(const pipeline_shared_state&) = delete;
  pipeline_shared_state& operator=(const pipeline_shared_state&) = delete;

  polygpu::port::pipelines::Stage polygpu_stages[stages];
  /// The threads that have not quit. Before that, it counts the producers.
  unsigned polygpu_threads;
};

template <thread_scope scope>
class pipeline {
  static_assert(scope == thread_scope_block,
                "on AMD GPUs, cuda::pipeline has only the scope of a thread or a block");
  using Where = polygpu::SourceLocation;

 public:
  template <class Group, ::std::uint8_t stages>
  __device__ pipeline(const Group& group, pipeline_shared_state<scope, stages>& state, unsigned producers,
                      unsigned consumers)
      : stages_(state.polygpu_stages), threads_(&state.polygpu_threads), stage_count_(stages) {
    if (group.thread_rank() == 0) {
      for (auto& stage : state.polygpu_stages) {
        init(&stage.produced, producers);
        init(&stage.consumed, consumers);
      }
      state.polygpu_threads = static_cast<unsigned>(group.size());
    }
    group.sync();
  }
  __device__ pipeline(pipeline&& other) noexcept
      : stages_(other.stages_),
        threads_(other.threads_),
        stage_count_(other.stage_count_),
        head_(other.head_),
        tail_(other.tail_) {
    other.threads_ = nullptr;
  }
  pipeline& operator=(pipeline&&) = delete;
  __device__ ~pipeline() { quit(); }

  __device__ void producer_acquire(Where where = Where::current()) {
    stages_[head_.stage].consumed.wait_parity(head_.parity, where);
  }
  __device__ void producer_commit() {
    stages_[head_.stage].produced.arrive();
    head_.advance(stage_count_);
  }
  __device__ void consumer_wait(Where where = Where::current()) {
    stages_[tail_.stage].produced.wait_parity(tail_.parity, where);
  }
  __device__ void consumer_release() {
    stages_[tail_.stage].consumed.arrive();
    tail_.advance(stage_count_);
  }

  /// Returns whether this thread is the last, after which the shared state is free.
  __device__ bool quit() {
    if (threads_ == nullptr) return false;
    __threadfence_block();
    const bool is_last = atomicSub(threads_, 1U) == 1;
    __threadfence_block();
    threads_ = nullptr;
    return is_last;
  }

 private:
  polygpu::port::pipelines::Stage* stages_;
  unsigned* threads_;  ///< Null once this thread has quit.
  ::std::uint8_t stage_count_;
  /// A new barrier counts as having ended a phase of parity 1, so each stage is free in the first round.
  polygpu::port::pipelines::Position head_{0, true}, tail_{0, false};
};

template <>
class pipeline<thread_scope_thread> {
 public:
  __device__ pipeline() {}  // NOLINT(modernize-use-equals-default): or a pipeline may count as unused
  pipeline(pipeline&&) = default;
  pipeline& operator=(pipeline&&) = delete;

  __device__ void producer_acquire() {}
  __device__ void producer_commit() {}
  __device__ void consumer_wait() {}
  __device__ void consumer_release() {}
  __device__ bool quit() { return true; }
};

__device__ inline pipeline<thread_scope_thread> make_pipeline() { return {}; }

/// Each thread is both a producer and a consumer.
template <class Group, thread_scope scope, ::std::uint8_t stages>
__device__ pipeline<scope> make_pipeline(const Group& group, pipeline_shared_state<scope, stages>* state) {
  const auto threads = static_cast<unsigned>(group.size());
  return {group, *state, threads, threads};
}

template <class Group, thread_scope scope, ::std::uint8_t stages>
__device__ pipeline<scope> make_pipeline(const Group& group, pipeline_shared_state<scope, stages>* state,
                                         ::std::size_t producers) {
  return {group, *state, static_cast<unsigned>(producers), static_cast<unsigned>(group.size() - producers)};
}

template <class Group, thread_scope scope, ::std::uint8_t stages>
__device__ pipeline<scope> make_pipeline(const Group& group, pipeline_shared_state<scope, stages>* state,
                                         pipeline_role role) {
  if (group.thread_rank() == 0) state->polygpu_threads = 0;
  group.sync();
  if (role == pipeline_role::producer) atomicAdd(&state->polygpu_threads, 1U);
  group.sync();
  // Only the first thread's numbers are used, and it is about to change the count.
  return cuda::make_pipeline(group, state,
                             ::std::size_t{group.thread_rank() == 0 ? state->polygpu_threads : 0});
}

template <::std::uint8_t stages_left>
__device__ void pipeline_consumer_wait_prior(pipeline<thread_scope_thread>&) {}

template <thread_scope scope>
__device__ void pipeline_producer_commit(pipeline<thread_scope_thread>&, barrier<scope>&) {}

}  // namespace cuda

template <cuda::thread_scope scope>
inline constexpr bool polygpu::port::copies::can_wait<cuda::pipeline<scope>> = true;
