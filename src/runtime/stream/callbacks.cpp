#include "runtime/stream/callbacks.hpp"

#include <utility>

#include "support/process.hpp"

namespace polygpu::detail {
namespace {

std::atomic<std::size_t> pending_callback_count = 0;

// A callback is left for so long to the thread that added it, since what it captured may not be thread-safe.
constexpr std::chrono::seconds time_left_to_own_thread{1};

}  // namespace

Callbacks::Noticeboard& Callbacks::noticeboard() {
  const backend::Unobserved unobserved;
  static Noticeboard& board = *new Noticeboard;
  return board;
}

void Callbacks::Callback::run(bool stream_is_healthy) noexcept {
  try {
    const CallbackScope scope;
    if (stream_is_healthy) function();
  } catch (...) {
    exception = std::current_exception();
  }
  --pending_callback_count;
  Noticeboard& board = noticeboard();
  const std::scoped_lock lock(board.mutex);
  note.front().finished_at = std::chrono::steady_clock::now();
  board.notes.splice(board.notes.end(), note);
  board.is_empty = false;
  finished = true;
}

void Callbacks::add(const Call& call, backend::Stream stream, std::function<void()> function) {
  take_finished();
  // The node is made apart and spliced in, so that its address holds and mutex_ is not held in the vendor's
  // call.
  std::list<Callback> added;
  Callback& callback = added.emplace_back(*this, std::move(function));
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

void Callbacks::rethrow() {
  take_finished();
  destroy_finished();
  std::unique_lock lock(mutex_);
  const std::exception_ptr exception = std::exchange(first_exception_, nullptr);
  lock.unlock();
  if (exception) std::rethrow_exception(exception);
}

void Callbacks::forget_exceptions() {
  const backend::Unobserved unobserved;
  const std::scoped_lock lock(mutex_);
  first_exception_ = nullptr;
  for (Callback& callback : queued_) {
    if (callback.finished) callback.exception = nullptr;
  }
}

void Callbacks::destroy_finished() {
  // To the checker, this must not stand in for a wait for those streams.
  const backend::Unobserved unobserved;
  Noticeboard& board = noticeboard();
  if (board.is_empty || vendor_prohibition() != nullptr) return;
  const auto long_ago = std::chrono::steady_clock::now() - time_left_to_own_thread;
  std::list<Note> taken;
  std::unique_lock lock(board.mutex);
  for (auto next = board.notes.begin(); next != board.notes.end();) {
    const auto note = next++;
    if (note->added_by == std::this_thread::get_id() || note->finished_at < long_ago)
      taken.splice(taken.end(), board.notes, note);
  }
  board.is_empty = board.notes.empty();
  lock.unlock();
  for (const Note& note : taken) note.owner->take_finished();
}

bool Callbacks::are_any_pending() noexcept { return pending_callback_count != 0; }

}  // namespace polygpu::detail
