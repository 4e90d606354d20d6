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

/// What carries a communicator's data.
enum class Transport : std::uint8_t {
  automatic,  ///< The vendor's library, if it loads and the devices are distinct GPUs with working links.
  vendor,     ///< NCCL or RCCL.
  portable,   ///< polygpu's own algorithms in one process; across processes, MPI's.
};

struct CommunicatorOptions {
  Transport transport = Transport::automatic;
  /// How long the communicator waits, each time: for other processes, in synchronize(), and in its
  /// destructor.
  std::chrono::nanoseconds timeout = std::chrono::minutes(10);
};

/// A message for Communicator::send_and_receive(). The sender is the rank whose device holds `source`.
struct Send : detail::Message {
  template <detail::OnDevice Memory>
  Send(const Memory& source, std::size_t to_rank)
      : Message{detail::region_of(source),
                detail::element_type<std::remove_const_t<detail::ElementOf<const Memory>>>(), to_rank} {}
};

/// The other end of a Send. The receiver is the rank whose device holds `destination`.
struct Receive : detail::Message {
  template <detail::OnDevice Memory>
  Receive(Memory&& destination, std::size_t from_rank)
      : Message{detail::region_of(destination), detail::element_type<detail::ElementOf<Memory>>(),
                from_rank} {
    static_assert(!std::is_const_v<detail::ElementOf<Memory>>, "the destination is read-only");
  }
};

/// Runs collectives, such as all-reduce, among ranks. A rank is a device: either each device of a group, or
/// one device in each process of an MPI job (<polygpu/mpi.hpp>).
///
/// An operand is a range, such as a std::vector, with one device buffer or span for each of this process's
/// devices, in the group's order. With one device it may be that buffer or span itself. A collective is
/// queued on the communicator's own streams, one for each device, or on yours: see on(). It can be captured
/// into a Graph if all those streams are in the capture, unless MPI carries its data. All processes must make
/// the same calls in the same order, each from one thread at a time.
///
/// A communicator does not recover. After a timeout has been thrown, a device has been lost or abandon() has
/// been called, every later collective and wait throws that same error. Make a new communicator to go on.
class Communicator {
  using Kind = detail::Collective::Kind;

 public:
  /// Numbers of elements. counts[place][rank] is for this process's device at `place`, and the rank that it
  /// sends to or receives from.
  using Counts = std::vector<std::vector<std::size_t>>;

  explicit Communicator(const DeviceGroup& group, const CommunicatorOptions& options = {});
  Communicator(Communicator&& other) noexcept;
  Communicator& operator=(Communicator&& other) noexcept;
  ~Communicator();

  /// Returns another handle to this communicator, whose calls are queued on `streams`, and whose stream(),
  /// wait_for() and synchronize() concern those. There must be one for each device, in the group's order. It
  /// is cheap enough for every call. The communicator lasts as long as any handle, and a failure ends all.
  [[nodiscard]] Communicator on(std::vector<Stream> streams,
                                SourceLocation where = SourceLocation::current()) const;
  /// The same for any range of streams, or of things with a stream(), such as buffers or shards. With one
  /// device it may be that stream or thing itself.
  template <detail::HasStreams Things>
  [[nodiscard]] Communicator on(Things&& things, SourceLocation where = SourceLocation::current()) const {
    return on(detail::streams_in(things), where);
  }

  /// Divides the ranks into new communicators, one for each colour, and returns those that this process has
  /// ranks in, by rising colour. `colours` has one for each of this process's devices, and a negative one
  /// leaves that rank out. The new ranks are in the order of `keys`, if given, and then in their present
  /// order. Each new communicator has streams of its own, and this one's timeout and choice of transport.
  [[nodiscard]] std::vector<Communicator> split(const std::vector<int>& colours,
                                                const std::vector<int>& keys = {},
                                                SourceLocation where = SourceLocation::current());

  /// The number of ranks in all processes.
  [[nodiscard]] std::size_t size() const;
  /// This process's devices.
  [[nodiscard]] const DeviceGroup& group() const;
  /// The rank of the device at that place in group().
  [[nodiscard]] std::size_t rank(std::size_t place = 0) const;
  /// The stream on which that device's part of each collective is queued.
  [[nodiscard]] const Stream& stream(std::size_t place = 0) const;

  /// Transport::vendor or Transport::portable, whichever is in use.
  [[nodiscard]] Transport transport() const;
  /// "NCCL", "RCCL", "built-in" or "MPI".
  [[nodiscard]] std::string_view transport_name() const;
  /// Why that transport was chosen, in words.
  [[nodiscard]] const std::string& transport_reason() const;

  /// Every output becomes the reduction of all inputs, element by element.
  template <detail::OnDevices Inputs, detail::OnDevices Outputs>
  void all_reduce(const Inputs& inputs, Outputs&& outputs, Reduction reduction = Reduction::sum,
                  SourceLocation where = SourceLocation::current()) {
    run(detail::collective_of<Kind::all_reduce>(inputs, outputs, 0, reduction), where);
  }
  /// The same, in place.
  template <detail::OnDevices Values>
  void all_reduce(Values&& values, Reduction reduction = Reduction::sum,
                  SourceLocation where = SourceLocation::current()) {
    all_reduce(values, values, reduction, where);
  }

  /// Like all_reduce(), but only the root rank's output is written. The other outputs may be empty.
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
  /// The same, in place.
  template <detail::OnDevices Values>
  void broadcast(Values&& values, std::size_t root, SourceLocation where = SourceLocation::current()) {
    broadcast(values, values, root, where);
  }

  /// Each output has size() equal parts, and part r becomes rank r's input. To work in place, let each input
  /// be its rank's part of the output.
  template <detail::OnDevices Inputs, detail::OnDevices Outputs>
  void all_gather(const Inputs& inputs, Outputs&& outputs, SourceLocation where = SourceLocation::current()) {
    run(detail::collective_of<Kind::all_gather>(inputs, outputs), where);
  }

  /// Each input has size() equal parts, and rank r's output becomes the reduction of part r of all inputs. To
  /// work in place, let each output be its rank's part of the input.
  template <detail::OnDevices Inputs, detail::OnDevices Outputs>
  void reduce_scatter(const Inputs& inputs, Outputs&& outputs, Reduction reduction = Reduction::sum,
                      SourceLocation where = SourceLocation::current()) {
    run(detail::collective_of<Kind::reduce_scatter>(inputs, outputs, 0, reduction), where);
  }

  /// Inputs and outputs have size() equal parts. Rank s sends part r of its input to part s of rank r's
  /// output.
  template <detail::OnDevices Inputs, detail::OnDevices Outputs>
  void all_to_all(const Inputs& inputs, Outputs&& outputs, SourceLocation where = SourceLocation::current()) {
    run(detail::collective_of<Kind::all_to_all>(inputs, outputs), where);
  }

  /// The same with parts of any sizes, which lie one after another from the start of each operand. An operand
  /// may be longer than its parts, and may not overlap another. Each receive count must equal the send count
  /// at its other end: see exchange_counts().
  template <detail::OnDevices Inputs, detail::OnDevices Outputs>
  void all_to_all(const Inputs& inputs, const Counts& send_counts, Outputs&& outputs,
                  const Counts& receive_counts, SourceLocation where = SourceLocation::current()) {
    run(detail::collective_of<Kind::all_to_all>(inputs, outputs), send_counts, receive_counts, where);
  }
  /// Returns the receive counts that match all ranks' send counts. It waits for the other processes, but for
  /// no stream.
  [[nodiscard]] Counts exchange_counts(const Counts& send_counts);

  /// Makes each rank's stream wait until all of them have reached this point.
  void barrier(SourceLocation where = SourceLocation::current()) { run({Kind::barrier}, where); }

  /// Sends and receives messages between pairs of ranks, which are matched in the order of the calls. The
  /// messages of one call proceed together, so two ranks may send to each other without deadlock. The call
  /// waits until the other processes that it names have made theirs. Within one process, a receive needs its
  /// send in the same call or an earlier one.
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
  /// communicator's own streams, nor for this handle's if they are busy, nor for any that has an unfinished
  /// collective. Later collectives and waits throw an Error of kind `bad_state`. Other processes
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
  Communicator(std::shared_ptr<detail::CommunicatorState> state, std::vector<Stream> streams) noexcept;

  [[nodiscard]] detail::CommunicatorState& state() const;
  void run(detail::Collective collective, SourceLocation where);
  void run(const detail::Collective& operands, const Counts& send_counts, const Counts& receive_counts,
           SourceLocation where);

  std::shared_ptr<detail::CommunicatorState> state_;
  std::vector<Stream> streams_;
};

namespace detail {
/// Takes any bytes for each of this process's devices, and returns those of every rank. It waits for the
/// other processes, but for no stream.
std::vector<std::string> all_gather_on_host(Communicator& communicator, const std::vector<std::string>& own);
}  // namespace detail

}  // namespace polygpu
