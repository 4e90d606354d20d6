// What carries a communicator's data, and how its processes keep in step.
#pragma once

#include <polygpu/communicator.hpp>

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "collectives/call_events.hpp"
#include "collectives/shape.hpp"

namespace polygpu::detail {

/// The ranks that are in this process: a device for each, and the communicator's own stream there. It does
/// not change once it is made.
struct Members {
  std::size_t all_ranks;   ///< How many the communicator has, in all processes.
  std::size_t first_rank;  ///< The rank of group[0]. The others follow it.
  DeviceGroup group;
  std::vector<Stream> streams;
  std::chrono::nanoseconds timeout;

  Members(std::size_t ranks, std::size_t first, DeviceGroup devices, std::chrono::nanoseconds deadline);
};

/// A collective whose arguments have been checked. The operands that it does not use are empty.
struct CheckedCollective {
  CollectiveShape shape;
  ElementType type;
  Reduction reduction;
  std::vector<Region> inputs;
  std::vector<Region> outputs;
  Streams streams;
  SourceLocation where;

  [[nodiscard]] CallSignature signature() const { return {shape, type, reduction}; }
};

/// A message, and the place of the local device that it leaves or reaches.
struct LocalMessage : Message {
  std::size_t place;
};

/// The messages of one call, which have been checked.
struct Exchange {
  const char* name;
  Streams streams;
  /// Where all ranks are in this process, the two lists pair up by the time that an engine runs them.
  std::vector<LocalMessage> sends{};
  std::vector<LocalMessage> receives{};
  bool involves_all_ranks = false;  ///< It is a collective, so any rank may be made to wait for any other.
  SourceLocation where;
};

/// One way to carry out collectives on the call's streams: the built-in algorithms, NCCL or RCCL, or MPI. A
/// communicator owns its engines. It is used by one thread at a time, so they have no locks.
class Engine {
 public:
  Engine() = default;
  Engine(const Engine&) = delete;
  Engine& operator=(const Engine&) = delete;
  virtual ~Engine() = default;

  [[nodiscard]] virtual std::string_view name() const = 0;
  [[nodiscard]] virtual bool can_reduce(Number /*type*/) const { return true; }
  [[nodiscard]] virtual bool can_be_captured() const { return true; }

  /// Takes all the memory that the run() which follows needs. It queues nothing, so it does no harm if it
  /// throws.
  virtual void reserve(const CheckedCollective& /*collective*/) {}
  virtual void reserve(const Exchange& /*exchange*/) {}
  /// Queues the work and the waits between the streams. `events` have begun, and it must end them.
  virtual void run(const CheckedCollective& collective, CallEvents& events) = 0;
  virtual void run(const Exchange& exchange, CallEvents& events) = 0;

  /// Throws if queued work has failed in a way that its stream will never show.
  virtual void check_health() {}
  /// Gives up on all queued work, within seconds.
  virtual void abandon() noexcept {}
};

/// The other processes. Each has one rank. No call waits past the timeout.
class Processes {
 public:
  /// These wait for the processes concerned, and throw an error that names those that do not come, or that
  /// have asked for something else.
  virtual void agree_on(const std::string& description) = 0;
  virtual void agree_on(const Exchange& exchange, bool is_captured) = 0;

  // The rest are for a call that all have agreed on. A timeout names it by `what`.

  /// Each rank's bytes.
  virtual std::vector<std::string> all_gather(const char* what, const std::string& own) = 0;
  /// Sends element r to rank r, and returns what each rank has sent to this one.
  virtual std::vector<std::size_t> all_to_all(const char* what, const std::vector<std::size_t>& numbers) = 0;
  virtual std::vector<std::vector<std::size_t>> all_to_all(
      const char* what, const std::vector<std::vector<std::size_t>>& lists) = 0;
  /// The communicator of the ranks that give the same colour, or none for a negative colour.
  virtual std::optional<Communicator> split(int colour, int key, Device device) = 0;

 protected:
  ~Processes() = default;
};

std::unique_ptr<Engine> make_built_in_engine(const Members& members);

/// `count` elements from `first` on.
inline Region elements_of(Region whole, ElementType type, std::size_t first, std::size_t count) {
  whole.data += first * type.bytes;
  whole.row_bytes = count * type.bytes;
  whole.pitch = whole.row_bytes;
  return whole;
}

}  // namespace polygpu::detail
