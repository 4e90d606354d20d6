#include "support/process.hpp"

#include <pthread.h>

#include <atomic>
#include <cstdlib>

#include "seam/backend.hpp"

namespace polygpu::detail {
namespace {

std::atomic<const char*> process_problem = nullptr;
thread_local bool is_in_stream_callback = false;

}  // namespace

void watch_process() {
  std::atexit([] {
    if (is_process_intact()) backend::prepare_for_exit();
    process_problem = "the process is exiting, and the driver may have shut down";
  });
  pthread_atfork(nullptr, nullptr, [] {
    process_problem =
        "GPUs cannot be used in the child of a fork once the parent has used them; fork before the first "
        "polygpu call, or start the child with exec";
  });
}

const char* vendor_prohibition() noexcept {
  if (is_in_stream_callback)
    return "a stream's callback must not call polygpu; hand the work to another thread";
  return process_problem.load(std::memory_order_relaxed);
}

bool is_process_intact() noexcept { return process_problem.load(std::memory_order_relaxed) == nullptr; }

CallbackScope::CallbackScope() noexcept { is_in_stream_callback = true; }

CallbackScope::~CallbackScope() { is_in_stream_callback = false; }

}  // namespace polygpu::detail
