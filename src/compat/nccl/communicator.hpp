#pragma once

#include <array>
#include <atomic>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "compat/nccl/mailbox.hpp"
#include "compat/nccl/sockets.hpp"

namespace polygpu::port::nccl {

/// How a rank is reached: directly if it is in this process, and otherwise over a socket.
struct Peer {
  std::shared_ptr<Mailbox> mailbox;
  std::unique_ptr<Connection> connection;
  std::uint64_t sends = 0, receives = 0;  ///< The calls so far with it as the peer.

  [[nodiscard]] bool is_reached() const { return mailbox || connection; }
};

/// What a rank multiplies its part of a sum by.
struct Factor {
  ncclDataType_t type;
  const void* on_device = nullptr;
  std::array<std::byte, sizeof(double)> from_host{};
};

/// One rank of a communicator. The program's handle and its queued work share it. As in NCCL, one thread at a
/// time may call with it. Streams' workers use only what is constant once it has joined, and the atomics.
struct Communicator {
  Communicator(std::string its_name, int its_rank, int ranks, int its_device);
  Communicator(const Communicator&) = delete;
  Communicator& operator=(const Communicator&) = delete;
  ~Communicator();

  [[nodiscard]] int size() const { return static_cast<int>(peers.size()); }
  [[nodiscard]] Peer& peer(int other) { return peers.at(static_cast<std::size_t>(other)); }

  void send(int other, const Message& message);
  /// For a few plain bytes, from host code.
  template <class T>
  void send_value(int other, Channel channel, std::uint64_t number, const T& value) {
    const auto copy = std::make_shared<const T>(value);
    send(other,
         {{{rank, channel, number}, {}, sizeof(T)}, {copy, reinterpret_cast<const std::byte*>(copy.get())}});
  }

  /// Lets finish() find the work that has just been queued there.
  void note_queued(cudaStream_t stream);
  /// Waits for all its work that is not part of a graph.
  void finish();

  std::string name;  ///< The same for all its ranks, and for no others.
  int rank, device;
  std::vector<Peer> peers;  ///< Itself too.
  std::shared_ptr<Mailbox> mailbox = std::make_shared<Mailbox>();
  std::uint64_t collectives = 0, splits = 0;  ///< The calls so far.
  std::map<ncclRedOp_t, Factor> factors;
  std::map<cudaStream_t, cudaEvent_t> last_work;
  std::atomic<ncclResult_t> async_error = ncclSuccess;
  std::atomic<bool> is_aborted = false;
};

// The program's handles. They are never used twice, so a stale one is noticed. Any thread may call these.
ncclComm_t add_handle(std::shared_ptr<Communicator> communicator);
std::shared_ptr<Communicator> communicator_of(ncclComm_t handle);
void remove_handle(ncclComm_t handle);

}  // namespace polygpu::port::nccl
