#pragma once

#include <polygpu/buffer.hpp>

#include <exception>
#include <list>
#include <memory>
#include <optional>

#include "collectives/engine.hpp"
#include "collectives/work_log.hpp"
#include "seam/collectives.hpp"

namespace polygpu::detail {

/// What a Communicator points to. It checks each call's operands, and hands the work to an engine: the
/// vendor's library if that is in use, or else the portable one. It owns the streams, the engines and the log
/// of unfinished collectives, and remembers the first failure, which every later call repeats.
///
/// It has no lock: a communicator is used by one thread at a time.
class CommunicatorState {
 public:
  /// The caller must set `portable` before any other use, and may set `vendor`.
  explicit CommunicatorState(Members its_members) : members(std::move(its_members)) {}
  CommunicatorState(const CommunicatorState&) = delete;
  CommunicatorState& operator=(const CommunicatorState&) = delete;
  ~CommunicatorState();

  void run(Collective collective, SourceLocation where);
  void run(const std::vector<Send>& sends, const std::vector<Receive>& receives, SourceLocation where);
  bool wait_for(std::chrono::nanoseconds timeout, SourceLocation where);
  void abandon();
  void synchronize(std::chrono::nanoseconds timeout, SourceLocation where);
  /// Polls until the streams are idle, or throws a timeout that says what is stuck. It abandons nothing.
  void await_streams(std::chrono::nanoseconds timeout, SourceLocation where);

  [[nodiscard]] Engine& engine() const { return vendor ? *vendor : *portable; }

  const Members members;
  std::unique_ptr<Engine> portable;
  std::unique_ptr<Engine> vendor;  ///< Null unless it is in use.
  Processes* processes = nullptr;  ///< Null if all ranks are in this one.
  std::string transport_reason;

 private:
  /// A send within the process whose receive has not been called yet. Its message names a copy of the user's
  /// data.
  struct EarlySend {
    LocalMessage message;
    std::optional<DeviceBuffer<std::byte>> copy{};
  };

  template <class Work>
  void abandon_on_failure(Work work);
  void abandon_queued_work() noexcept;
  bool are_streams_idle(SourceLocation where);
  void rethrow_from_callbacks();
  /// Tells the memory's pool that the stream at `place` uses it. Throws if that stream is being captured.
  void note_operand(std::size_t place, const Region& memory, const char* name, SourceLocation where) const;
  /// Queues a copy of `memory` into a new buffer, and makes `memory` name that buffer.
  DeviceBuffer<std::byte> copy_to_scratch(std::size_t place, Region& memory, SourceLocation where) const;
  std::list<EarlySend> match_local_messages(Exchange& exchange);

  WorkLog log_{members};
  std::list<EarlySend> early_sends_;
  std::exception_ptr failure_;
  bool has_call_begun_ = false;                           ///< The present call may have changed its operands.
  int exceptions_at_start_ = std::uncaught_exceptions();  ///< Tells the destructor if the stack is unwinding.
};

/// What Communicator's constructor does. Tests pass a stand-in for the vendor's library.
Communicator make_communicator(const DeviceGroup& group, const CommunicatorOptions& options,
                               const backend::nccl::Library& library);

}  // namespace polygpu::detail
