#include "runtime/stream/callbacks.hpp"

#include <utility>

#include "support/process.hpp"

namespace polygpu::detail {
namespace {

std::atomic<std::size_t> pending_callback_count = 0;

}  // namespace

void Callbacks::Callback::run(bool stream_is_healthy) noexcept {
  try {
    const CallbackScope scope;
    if (stream_is_healthy) function();
  } catch (...) {
    exception = std::current_exception();
  }
  --pending_callback_count;
  finished = true;
}

void Callbacks::add(const Call& call, backend::Stream stream, std::function<void()> function) {
  take_finished();
  // The node is made apart and spliced in, so that its address holds and mutex_ is not held in the vendor's
  // call.
  std::list<Callback> added;
  Callback& callback = added.emplace_back(std::move(function));
  ++pending_callback_count;
  const backend::Status status = backend::add_callback(stream, callback);
  if (!status.ok()) --pending_callback_count;
  call.check(status);
  const std::scoped_lock lock(mutex_);
  queued_.splice(queued_.end(), added);
}

std::list<Callbacks::Callback> Callbacks::take_finished() {
  std::list<Callback> finished;
  const std::scoped_lock lock(mutex_);
  while (!queued_.empty() && queued_.front().finished) {
    if (!first_exception_) first_exception_ = queued_.front().exception;
    finished.splice(finished.end(), queued_, queued_.begin());
  }
  return finished;
}

std::exception_ptr Callbacks::collect() {
  take_finished();
  const std::scoped_lock lock(mutex_);
  return std::exchange(first_exception_, nullptr);
}

void Callbacks::rethrow() {
  if (const std::exception_ptr exception = collect()) std::rethrow_exception(exception);
}

bool Callbacks::are_any_pending() noexcept { return pending_callback_count != 0; }

}  // namespace polygpu::detail
