#pragma once

#include <polygpu/detail/collective.hpp>
#include <polygpu/device_group.hpp>
#include <polygpu/stream.hpp>

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace polygpu {

namespace detail {
class CommunicatorState;
}  // namespace detail

enum class Transport : std::uint8_t {
  automatic,  ///< The vendor's library if it loads and the devices are distinct GPUs with sound links.
  vendor,     ///< NCCL or RCCL.
  portable,   ///< polygpu's own algorithms in one process; across processes, MPI's.
};

struct CommunicatorOptions {
  Transport transport = Transport::automatic;
  /// The deadline of each wait: for other processes, in synchronize(), and at the end.
  std::chrono::nanoseconds timeout = std::chrono::minutes(10);
};

/// For Communicator::send_and_receive(). The rank that sends is the one whose device holds the memory.
struct Send : detail::Message {
  template <detail::OnDevice Memory>
  Send(const Memory& source, std::size_t to_rank)
      : Message{detail::region_of(source),
                detail::element_type<std::remove_const_t<detail::ElementOf<const Memory>>>(), to_rank} {}
};

struct Receive : detail::Message {
  template <detail::OnDevice Memory>
  Receive(Memory&& destination, std::size_t from_rank)
      : Message{detail::region_of(destination), detail::element_type<detail::ElementOf<Memory>>(),
                from_rank} {
    static_assert(!std::is_const_v<detail::ElementOf<Memory>>, "the destination is read-only");
  }
};

/// Collectives among ranks: the devices of a group, or one device in each process (<polygpu/mpi.hpp>).
///
/// Operands are ranges with a device buffer or span for each of this process's devices, in the group's order,
/// or a single one where it has one device. Each collective is queued on stream(place) of every device. All
/// processes must make the same calls in the same order, each from one thread at a time.
///
/// A communicator does not recover. After a timeout has been thrown, a device has been lost or abandon() has
/// been called, every later collective and wait throws that same error. Make a new communicator to go on.
class Communicator {
  using Kind = detail::Collective::Kind;

 public:
  explicit Communicator(const DeviceGroup& group, const CommunicatorOptions& options = {});
  Communicator(Communicator&& other) noexcept;
  Communicator& operator=(Communicator&& other) noexcept;
  ~Communicator();

  /// The number of ranks in all processes.
  [[nodiscard]] std::size_t size() const;
  /// This process's devices.
  [[nodiscard]] const DeviceGroup& group() const;
  /// The rank and the stream of the device at that place in group().
  [[nodiscard]] std::size_t rank(std::size_t place = 0) const;
  [[nodiscard]] const Stream& stream(std::size_t place = 0) const;

  /// What carries the data, vendor or portable; its name ("NCCL", "RCCL", "built-in" or "MPI"); and why.
  [[nodiscard]] Transport transport() const;
  [[nodiscard]] std::string_view transport_name() const;
  [[nodiscard]] const std::string& transport_reason() const;

  /// Every output becomes the reduction of all inputs, element by element.
  template <detail::OnDevices Inputs, detail::OnDevices Outputs>
  void all_reduce(const Inputs& inputs, Outputs&& outputs, Reduction reduction = Reduction::sum,
                  SourceLocation where = SourceLocation::current()) {
    run(detail::collective_of<Kind::all_reduce>(inputs, outputs, 0, reduction), where);
  }
  template <detail::OnDevices Values>
  void all_reduce(Values&& values, Reduction reduction = Reduction::sum,
                  SourceLocation where = SourceLocation::current()) {
    all_reduce(values, values, reduction, where);
  }

  /// The same for the root's output alone. The other outputs are left as they are, and may be empty.
  template <detail::OnDevices Inputs, detail::OnDevices Outputs>
  void reduce(const Inputs& inputs, Outputs&& outputs, std::size_t root, Reduction reduction = Reduction::sum,
              SourceLocation where = SourceLocation::current()) {
    run(detail::collective_of<Kind::reduce>(inputs, outputs, root, reduction), where);
  }

  /// Every output becomes the root's input. The other inputs are not read, and may be empty.
  template <detail::OnDevices Inputs, detail::OnDevices Outputs>
  void broadcast(const Inputs& inputs, Outputs&& outputs, std::size_t root,
                 SourceLocation where = SourceLocation::current()) {
    run(detail::collective_of<Kind::broadcast>(inputs, outputs, root), where);
  }
  template <detail::OnDevices Values>
  void broadcast(Values&& values, std::size_t root, SourceLocation where = SourceLocation::current()) {
    broadcast(values, values, root, where);
  }

  // In these three, the longer operands are size() equal parts, one for each rank.

  /// Part r of every output becomes rank r's input. In place, an input is its rank's part of the output.
  template <detail::OnDevices Inputs, detail::OnDevices Outputs>
  void all_gather(const Inputs& inputs, Outputs&& outputs, SourceLocation where = SourceLocation::current()) {
    run(detail::collective_of<Kind::all_gather>(inputs, outputs), where);
  }

  /// Rank r's output becomes the reduction of part r of all inputs. In place, it is that part of its input.
  template <detail::OnDevices Inputs, detail::OnDevices Outputs>
  void reduce_scatter(const Inputs& inputs, Outputs&& outputs, Reduction reduction = Reduction::sum,
                      SourceLocation where = SourceLocation::current()) {
    run(detail::collective_of<Kind::reduce_scatter>(inputs, outputs, 0, reduction), where);
  }

  /// Part s of rank r's output becomes part r of rank s's input.
  template <detail::OnDevices Inputs, detail::OnDevices Outputs>
  void all_to_all(const Inputs& inputs, Outputs&& outputs, SourceLocation where = SourceLocation::current()) {
    run(detail::collective_of<Kind::all_to_all>(inputs, outputs), where);
  }

  /// No rank's stream goes on before all have got here.
  void barrier(SourceLocation where = SourceLocation::current()) { run({Kind::barrier}, where); }

  /// Messages between two ranks are matched in order. Those of one call proceed together, so ranks may send
  /// to each other; a call waits until the processes that it names have made theirs. Within a process, a
  /// receive needs its send in the same call or an earlier one.
  void send_and_receive(const std::vector<Send>& sends, const std::vector<Receive>& receives,
                        SourceLocation where = SourceLocation::current());
  template <detail::OnDevice Memory>
  void send(const Memory& source, std::size_t to_rank, SourceLocation where = SourceLocation::current()) {
    send_and_receive({{source, to_rank}}, {}, where);
  }
  template <detail::OnDevice Memory>
  void receive(Memory&& destination, std::size_t from_rank,
               SourceLocation where = SourceLocation::current()) {
    send_and_receive({}, {{destination, from_rank}}, where);
  }

  /// Waits at most `timeout` for the work on this process's streams. Returns true if it has finished and
  /// false if not. The work goes on either way, and you may wait again. It throws if the work failed, or if
  /// the communicator had already been given up.
  [[nodiscard]] bool wait_for(std::chrono::nanoseconds timeout,
                              SourceLocation where = SourceLocation::current());

  /// Gives up on the queued work, which may then never finish or may finish later, so its outputs are
  /// unspecified. The destructor, Device::synchronize() and the memory pools no longer wait for the
  /// communicator's streams. Later collectives and waits throw an Error of kind `bad_state`. Other processes
  /// are not told. On a communicator that has already been given up, it does nothing.
  void abandon();

  /// Waits for the work on this process's streams, for at most CommunicatorOptions::timeout. If the work has
  /// not finished by then, it gives the communicator up for good, as abandon() does, and throws an Error of
  /// kind `timeout` that says which collective is stuck on which devices.
  void synchronize(SourceLocation where = SourceLocation::current());
  /// The same with another timeout. Unlike a Stream or an Event, the communicator is unusable once this has
  /// timed out. To check on the work without that risk, use wait_for().
  void synchronize(std::chrono::nanoseconds timeout, SourceLocation where = SourceLocation::current());

 private:
  friend detail::Access;
  explicit Communicator(detail::CommunicatorState* state) noexcept;

  [[nodiscard]] detail::CommunicatorState& state() const;
  void run(detail::Collective collective, SourceLocation where);

  std::unique_ptr<detail::CommunicatorState> state_;
};

}  // namespace polygpu
