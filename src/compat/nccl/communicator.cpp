#include "compat/nccl/communicator.hpp"

#include "compat/nccl/refusal.hpp"
#include "seam/observation.hpp"

namespace polygpu::port::nccl {
namespace {

/// `mutex` guards the rest.
struct Handles {
  backend::PrivateMutex mutex;
  std::map<ncclComm_t, std::shared_ptr<Communicator>> live;
  std::uintptr_t made = 0;
};

Handles& handles() {
  static Handles& all = *new Handles;
  return all;
}

}  // namespace

Communicator::Communicator(std::string its_name, int its_rank, int ranks, int its_device)
    : name(std::move(its_name)), rank(its_rank), device(its_device), peers(static_cast<std::size_t>(ranks)) {}

// Those of other processes see the sockets close.
Communicator::~Communicator() {
  const backend::Unobserved unobserved;
  for (const Peer& other : peers) {
    if (other.mailbox) other.mailbox->note_gone(rank);
  }
}

void Communicator::send(int other, const Message& message) {
  const Peer& receiver = peer(other);
  if (receiver.mailbox) return receiver.mailbox->deliver(message);
  receiver.connection->send(message);
}

void Communicator::note_queued(cudaStream_t stream) {
  cudaStreamCaptureStatus capture{};
  check(cudaStreamIsCapturing(stream, &capture));
  if (capture != cudaStreamCaptureStatusNone) return;
  cudaEvent_t& event = last_work[stream];
  if (event == nullptr) check(cudaEventCreateWithFlags(&event, cudaEventDisableTiming));
  check(cudaEventRecord(event, stream));
}

// A device that has failed has said so already, and its communicator can still be destroyed.
void Communicator::finish() {
  const bool had_error = cudaPeekAtLastError() != cudaSuccess;
  for (const auto& [stream, event] : std::exchange(last_work, {})) {
    if (!is_aborted) static_cast<void>(cudaEventSynchronize(event));
    static_cast<void>(cudaEventDestroy(event));
  }
  if (!had_error) static_cast<void>(cudaGetLastError());
}

ncclComm_t add_handle(std::shared_ptr<Communicator> communicator) {
  const std::scoped_lock lock(handles().mutex);
  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  const auto handle = reinterpret_cast<ncclComm_t>(++handles().made * alignof(std::max_align_t));
  handles().live.emplace(handle, std::move(communicator));
  return handle;
}

std::shared_ptr<Communicator> communicator_of(ncclComm_t handle) {
  const std::scoped_lock lock(handles().mutex);
  const auto found = handles().live.find(handle);
  if (found == handles().live.end())
    refuse(ncclInvalidArgument, "the communicator is null, or has been destroyed");
  return found->second;
}

void remove_handle(ncclComm_t handle) {
  const std::scoped_lock lock(handles().mutex);
  handles().live.erase(handle);
}

}  // namespace polygpu::port::nccl
