// What carries a communicator's data, and how its processes keep in step.
#pragma once

#include <polygpu/communicator.hpp>

#include <memory>
#include <string>
#include <vector>

#include "collectives/shape.hpp"

namespace polygpu::detail {

/// The ranks that are in this process: a device for each, and a stream that this owns. It does not change
/// once it is made.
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
  SourceLocation where;
};

/// A message, and the place of the local device that it leaves or reaches.
struct LocalMessage : Message {
  std::size_t place;
};

/// The messages of one send_and_receive, which have been checked.
struct Exchange {
  /// Where all ranks are in this process, the two lists pair up.
  std::vector<LocalMessage> sends;
  std::vector<LocalMessage> receives;
  SourceLocation where;
};

/// One way to carry out collectives on the members' streams: the built-in algorithms, NCCL or RCCL, or MPI. A
/// communicator owns its engines. It is used by one thread at a time, so they have no locks.
class Engine {
 public:
  Engine() = default;
  Engine(const Engine&) = delete;
  Engine& operator=(const Engine&) = delete;
  virtual ~Engine() = default;

  [[nodiscard]] virtual std::string_view name() const = 0;
  [[nodiscard]] virtual bool can_reduce(Number /*type*/) const { return true; }

  /// Takes all the memory that the run() which follows needs. It queues nothing, so it does no harm if it
  /// throws.
  virtual void reserve(const CheckedCollective& /*collective*/) {}
  virtual void reserve(const Exchange& /*exchange*/) {}
  virtual void run(const CheckedCollective& collective) = 0;
  virtual void run(const Exchange& exchange) = 0;

  /// Throws if queued work has failed in a way that its stream will never show.
  virtual void check_health() {}
  /// Gives up on all queued work, within seconds.
  virtual void abandon() noexcept {}
};

/// The other processes. Both calls wait for those concerned, and throw an error that names those that do not
/// come, or that have asked for something else.
class Processes {
 public:
  virtual void agree_on(const std::string& description) = 0;
  virtual void agree_on(const Exchange& exchange) = 0;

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
