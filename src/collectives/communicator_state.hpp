#pragma once

#include <polygpu/error.hpp>

#include <exception>
#include <functional>
#include <memory>
#include <optional>

#include "collectives/engine.hpp"
#include "collectives/local_messages.hpp"
#include "collectives/recent_values.hpp"
#include "collectives/work_log.hpp"
#include "seam/collectives.hpp"

namespace polygpu::detail {

/// What all handles of a Communicator point to. It checks each call's operands, and hands the work to an
/// engine: the vendor's library if that is in use, or else the portable one. It owns the engines and the log
/// of unfinished collectives, and remembers the first failure, which every later call repeats. Each call
/// brings the streams of its handle.
///
/// It has no lock: a communicator is used by one thread at a time, through whichever handle.
class CommunicatorState : public std::enable_shared_from_this<CommunicatorState> {
 public:
  /// The caller must set `portable` before any other use, and may set `vendor`.
  explicit CommunicatorState(Members its_members) : members(std::move(its_members)) {}
  CommunicatorState(const CommunicatorState&) = delete;
  CommunicatorState& operator=(const CommunicatorState&) = delete;
  ~CommunicatorState();

  // ---- Whole calls

  void run(Streams streams, Collective collective, SourceLocation where);
  void run(Streams streams, const std::vector<Send>& sends, const std::vector<Receive>& receives,
           SourceLocation where);
  bool wait_for(Streams streams, std::chrono::nanoseconds timeout, SourceLocation where);
  void abandon(Streams streams);
  void synchronize(Streams streams, std::chrono::nanoseconds timeout, SourceLocation where);

  // ---- The steps that other calls are made of

  /// Runs `work`, which is all of one call, unless the communicator has failed before. An error that leaves
  /// the ranks out of step ends the communicator.
  template <class Work>
  void abandon_on_failure(Streams streams, Work work);
  /// Returns whether the streams are being captured. Throws if only some are, or if `used` cannot be.
  bool check_capture(const char* name, Streams streams, const Engine& used, SourceLocation where) const;
  /// Calls `check`, and then waits until all processes have made the call that `description` names. If
  /// `check` refuses the arguments in any process, it throws in all.
  template <class Check>
  void check_and_agree(const std::string& description, Check check);
  /// Queues messages on which the ranks agree. Where all are in this process, the two lists must pair up.
  void queue(const Exchange& exchange);
  /// Polls until the streams are idle, or throws a timeout that says what is stuck. It abandons nothing.
  void await_streams(Streams streams, std::chrono::nanoseconds timeout, SourceLocation where);
  /// The same for the communicator's own streams, and the calls that are queued on any others.
  void await_all_calls(SourceLocation where);

  [[nodiscard]] Engine& engine() const { return vendor ? *vendor : *portable; }

  const Members members;
  std::unique_ptr<Engine> portable;
  std::unique_ptr<Engine> vendor;  ///< Null unless it is in use.
  Processes* processes = nullptr;  ///< Null if all ranks are in this one.
  std::string transport_reason;
  /// Makes a communicator with the same transport for some of the ranks, where all are in this process.
  std::function<Communicator(const DeviceGroup&)> make_part;
  std::size_t ghost_exchanges_made = 0;

 private:
  /// Ends the communicator for the exception that is being handled, unless that did no harm.
  void note_failure(const Error& error, Streams streams);
  void tell_others_of_refusal(const std::string& description, const Error& error) const;
  void abandon_queued_work() noexcept;
  void abandon_callers_streams(Streams streams) noexcept;
  void begin_call(Streams streams, SourceLocation where);
  bool are_streams_idle(Streams streams, SourceLocation where);

  WorkLog log_{members};
  LocalMessages local_messages_;
  /// What processes agree on, by the call and whether it is being captured.
  RecentValues<std::pair<CallSignature, bool>, std::string> descriptions_;
  std::exception_ptr failure_;
  bool has_call_begun_ = false;                           ///< The present call may have changed its operands.
  int exceptions_at_start_ = std::uncaught_exceptions();  ///< Tells the destructor if the stack is unwinding.
};

template <class Work>
void CommunicatorState::abandon_on_failure(Streams streams, Work work) {
  if (failure_) std::rethrow_exception(failure_);
  has_call_begun_ = false;
  try {
    work();
  } catch (const Error& error) {
    note_failure(error, streams);
    throw;
  }
}

template <class Check>
void CommunicatorState::check_and_agree(const std::string& description, Check check) {
  try {
    check();
  } catch (const Error& error) {
    tell_others_of_refusal(description, error);
    throw;
  }
  if (processes != nullptr) processes->agree_on(description);
}

/// Added to a description: NCCL needs a call to be captured by all of its ranks or by none.
inline const char* describe_capture(bool is_captured) { return is_captured ? " in a graph capture" : ""; }

/// What Communicator's constructor does. Tests pass a stand-in for the vendor's library.
Communicator make_communicator(const DeviceGroup& group, const CommunicatorOptions& options,
                               const backend::nccl::Library& library);

/// Throws if the communicator was moved from.
CommunicatorState& state_of(const Communicator& communicator);

}  // namespace polygpu::detail
