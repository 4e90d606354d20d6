#pragma once

#include <polygpu/stream.hpp>

#include <atomic>
#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <vector>

#include "runtime/device/operation.hpp"
#include "runtime/stream/callbacks.hpp"
#include "runtime/stream/dependencies.hpp"
#include "seam/backend.hpp"

namespace polygpu::backend {
struct OpaqueBlas;
struct OpaqueBlasLt;
}  // namespace polygpu::backend

namespace polygpu::detail {

class Capture;

/// A position in a stream: it stands for the work that was queued when it was taken. Unlike an event, taking
/// one is a single load. It is the stream's epoch number, which goes up each time the host asks how far the
/// stream is.
enum class Stamp : std::uint64_t {};

/// What a Stream points to: a vendor stream, with its callbacks, its BLAS handle and how far it is known to
/// have got. Its DeviceState owns it for the life of the process, and leases it to one Stream after another.
///
/// A *guest* has no vendor stream of its own, but queues its work on that of its *host*. The work of all
/// guests of one host is therefore in order, yet each can be captured into a graph while the others go on.
///
/// Any thread may use it. mutex_, which guests share with their host, guards the members from fence_ to
/// stand_in_; companions_mutex_ guards companions_; and blas_mutex guards the BLAS handles and blas_stream.
/// `callbacks` and `dependencies` have their own locks, and the rest is atomic or constant.
class StreamState {
 public:
  StreamState(DeviceState& owner, backend::Stream vendor_stream, Priority level);
  /// Makes a guest.
  explicit StreamState(StreamState* its_host);

  /// Throws if the stream has failed, or if the calling thread's work would end up in another thread's graph.
  void require_usable(const Operation& operation);

  /// The stream that holds this one's work: its host, or else itself.
  [[nodiscard]] StreamState& queue() noexcept { return host != nullptr ? *host : *this; }
  /// Leaves a mark on queue(), which the library's next call on that takes away.
  void mark(const void* owner) noexcept { queue().mark_.store(owner, std::memory_order_relaxed); }
  /// Whether the mark is still there, so that nothing has been queued since. Once the user has had the
  /// vendor's stream, the library cannot tell.
  [[nodiscard]] bool has_mark(const void* owner) noexcept {
    return queue().mark_.load(std::memory_order_relaxed) == owner &&
           !queue().is_any_handle_exposed.load(std::memory_order_relaxed);
  }
  /// Notes that the user has the vendor's stream, and returns it.
  backend::Stream expose() noexcept;

  // ---- How far it has got. These are for reusing memory, and say nothing of whether the work went
  // well.

  [[nodiscard]] Stamp stamp() const noexcept { return Stamp{epoch_.load(std::memory_order_relaxed)}; }
  /// Whether the stamped work is known to have finished, without asking the vendor.
  [[nodiscard]] bool is_known_past(Stamp stamp) const noexcept {
    return stamp <= passed_.load(std::memory_order_acquire);
  }
  /// Whether the stamped work has finished. It may ask the vendor, but never blocks. If the stream is busy it
  /// records the fence, so that a later call sees progress even on a stream that is never idle.
  bool has_passed(const Operation& operation, Stamp stamp);

  /// For the checker: adds the vendor streams whose end is the end of this stream's work. Those of a lost
  /// stream include its companions, which it may not have been able to wait for.
  void list_vendor_streams(std::vector<backend::Stream>& list);
  /// Notes that the work queued so far includes a graph that runs partly on other GPUs.
  void note_graph_on_other_gpus() noexcept { last_wide_graph_ = stamp(); }

  // ---- Ordering

  /// Makes `other` wait for all that this stream has queued, before it overwrites memory that this one used.
  void order_before(const Operation& operation, StreamState& other);
  /// Replaces the vendor stream by `next`, which is made to wait for all that the present one has queued.
  void continue_on(const Call& call, backend::Stream next);

  // ---- Waiting on the host. All but the last throw if the work failed, or depends on a GPU that is lost.

  bool is_idle(const Call& call);
  /// Throws a timeout if the work is stuck on a dead link.
  void synchronize(const Call& call);
  /// Like synchronize(), but while another thread captures the stream, it waits for the work before that.
  void synchronize_despite_capture(const Call& call);
  /// Waits until the stream and its companions touch no memory any more, or returns false if they are stuck.
  /// It does not fail the stream, and so leaves it to the stream's user to hear of any fault.
  bool wait_unless_stuck(const Operation& operation);

  // ---- Graph capture

  [[nodiscard]] bool is_capturing() const noexcept {
    return is_capturing_.load(std::memory_order_relaxed) || (host != nullptr && host->is_capturing());
  }
  [[nodiscard]] std::shared_ptr<Capture> capture();
  /// Call it before the vendor's stream is drawn into the capture. Returns the stream to call leave_capture()
  /// on, which may be this one's host.
  StreamState& enter_capture(const Operation& operation, std::shared_ptr<Capture> capture);
  void leave_capture() noexcept;
  /// Throws if the stream is being captured. Call it before anything that the vendor forbids under capture,
  /// since the vendor's own refusal would spoil the capture.
  void refuse_capture(const Operation& operation, const char* what) const;
  /// Throws if this thread is making a Recording that the stream is no part of. Its work would run once, now,
  /// and not at each replay.
  void require_recorded_if_due(const Operation& operation) const;

  /// Marks this stream and its companions as stuck, so that the library no longer waits for them.
  void abandon() const noexcept { dependencies.abandon(); }

  /// This stream's companion on another device: the stream that does its work there, such as half of a staged
  /// copy. Each stream has its own, made at first use, so that unrelated streams never wait for each other.
  Stream companion(DeviceState& other);

  DeviceState& device;
  StreamState* const host = nullptr;            ///< Null unless this is a guest.
  std::atomic<backend::Stream> handle;          ///< The user's own stream, while it is borrowed or adopted.
  std::atomic<bool> is_handle_exposed = false;  ///< The user has asked for it, and may have kept it.
  std::atomic<bool> is_any_handle_exposed = false;  ///< This one's, or a guest's.
  std::atomic<bool> is_former_host = false;         ///< A fault has made new arrays take another host.
  const Priority priority;
  Callbacks callbacks;
  DependencyTracker& dependencies;  ///< A guest's are its host's.

  backend::PrivateMutex blas_mutex;
  backend::OpaqueBlas* blas = nullptr;
  backend::OpaqueBlasLt* blas_lt = nullptr;
  backend::Stream blas_stream = nullptr;  ///< The vendor stream that `blas` is set to.

 private:
  /// How a wait for the queued work ended.
  struct WaitResult {
    Dependencies dependencies;
    std::optional<Error> hang{};
  };

  /// Returns a stamp for all that is queued, and makes later stamps differ from it.
  Stamp close_epoch() noexcept { return Stamp{epoch_++}; }
  bool ask_whether_passed(const Call& call, Stamp stamp);
  bool has_no_work_left(const Call& call);
  Dependencies record_fence(const Call& call);
  void queue_before(const Operation& operation, StreamState& other, WaitFor purpose);
  WaitResult wait_for_queued_work(const Call& call);
  std::vector<StreamState*> companions();
  template <class HasEnded>
  bool has_work_elsewhere_ended(HasEnded has_ended);

  std::atomic<std::uint64_t> epoch_ = 1;
  std::atomic<Stamp> passed_{};  ///< The latest stamp whose work is known to have finished.
  std::atomic<Stamp> last_wide_graph_{};
  std::atomic<bool> is_capturing_ = false;
  std::atomic<const void*> mark_ = nullptr;
  DependencyTracker own_dependencies_{device};

  backend::PrivateMutex own_mutex_;
  backend::PrivateMutex& mutex_;
  backend::Event fence_ = nullptr;  ///< One event, made at first use and recorded again and again.
  Stamp fenced_{};                  ///< The work before the fence's latest record.
  std::shared_ptr<Capture> capture_;
  backend::Stream handle_for_captures_ =
      nullptr;  ///< A guest's own vendor stream, made by its first capture.
  /// During a capture, which the host cannot wait for: a stream that waits for the work before it, if any.
  std::optional<Stream> stand_in_;

  backend::PrivateMutex companions_mutex_;
  std::map<DeviceState*, Stream> companions_;
};

inline StreamState& state_of(const Stream& stream) noexcept { return *Access::state(stream); }

/// Whether the two streams' work is in order without any event.
inline bool share_a_queue(const Stream& one, const Stream& other) noexcept {
  return &state_of(one).queue() == &state_of(other).queue();
}

/// Waits for the stream and ignores any error, for a caller that is already reporting an earlier one.
void synchronize_quietly(const Stream& stream) noexcept;

}  // namespace polygpu::detail
