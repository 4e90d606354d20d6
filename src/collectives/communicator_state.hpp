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

class CommunicatorState {
 public:
  /// Its maker goes on to give it engines.
  explicit CommunicatorState(Members its_members) : members(std::move(its_members)) {}
  CommunicatorState(const CommunicatorState&) = delete;
  CommunicatorState& operator=(const CommunicatorState&) = delete;
  ~CommunicatorState();

  void run(Collective collective, SourceLocation where);
  void run(const std::vector<Send>& sends, const std::vector<Receive>& receives, SourceLocation where);
  bool wait_for(std::chrono::nanoseconds timeout, SourceLocation where);
  void abandon();
  void synchronize(std::chrono::nanoseconds timeout, SourceLocation where);
  /// Polls until the streams are idle. Throws a timeout that says what is stuck.
  void await_streams(std::chrono::nanoseconds timeout, SourceLocation where);

  [[nodiscard]] Engine& engine() const { return vendor ? *vendor : *portable; }

  const Members members;
  std::unique_ptr<Engine> portable;
  std::unique_ptr<Engine> vendor;  ///< Null unless it is in use.
  Processes* processes = nullptr;  ///< Null if all ranks are in this one.
  std::string transport_reason;

 private:
  /// A send within the process whose receive has not been called yet.
  struct EarlySend {
    LocalMessage message;
    std::optional<DeviceBuffer<std::byte>> copy{};
  };

  template <class Work>
  void guarded(Work work);
  void abandon_queued_work() noexcept;
  /// Whether all streams become idle within `timeout`.
  bool poll_streams(std::chrono::nanoseconds timeout, SourceLocation where);
  void rethrow_from_callbacks();
  void use(std::size_t place, const Region& memory, const char* name, SourceLocation where) const;
  DeviceBuffer<std::byte> set_aside(std::size_t place, Region& memory, SourceLocation where) const;
  std::list<EarlySend> pair_up(Exchange& exchange);

  WorkLog log_{members};
  std::list<EarlySend> early_sends_;
  std::exception_ptr failure_;
  int exceptions_at_start_ = std::uncaught_exceptions();
};

/// As Communicator's constructor does it, with that library.
Communicator make_communicator(const DeviceGroup& group, const CommunicatorOptions& options,
                               const backend::nccl::Library& library);

}  // namespace polygpu::detail
