// What the library keeps for each GPU and each device. None of it is ever destroyed, so that handles stay
// valid and nothing calls the driver while the process exits.
#pragma once

#include <polygpu/device.hpp>
#include <polygpu/stream_pool.hpp>

#include <atomic>
#include <memory>
#include <mutex>
#include <optional>
#include <type_traits>
#include <vector>

#include "runtime/device/operation.hpp"
#include "runtime/memory/pool.hpp"
#include "runtime/transfer/peer_slots.hpp"
#include "runtime/transfer/staging_slots.hpp"
#include "seam/backend.hpp"
#include "support/settings.hpp"

namespace polygpu::detail {

/// A whole GPU, and what its partitions share: the vendor's partitions, the staging slots, and whether it is
/// lost.
///
/// Any thread may use it. mutex_ lets one thread at a time run start(), which writes the priorities and
/// partitions_; they are constant once is_started() is true. It also guards ping_memory_ and idle_stream_.
/// The slots have their own locks.
class Gpu {
 public:
  Gpu(backend::Ordinal number, int partitions) : ordinal(number), partition_count(partitions) {}

  [[nodiscard]] bool is_started() const noexcept { return started_.load(std::memory_order_acquire); }
  /// Reads the priority range and makes the partitions, unless that has been done. The GPU must be current.
  void start(const Operation& operation);

  /// The vendor's number for a priority.
  [[nodiscard]] int priority_of(Priority priority) const noexcept;
  /// Null for an undivided GPU.
  [[nodiscard]] const backend::Partition* partition(int number) const noexcept;

  /// The first error that lost the GPU, or null.
  [[nodiscard]] const backend::Status* loss() const noexcept { return loss_.load(std::memory_order_acquire); }
  void mark_lost(backend::Status status);

  /// A stream that never gets work, so that a query of it tells only whether the GPU is lost.
  backend::Stream idle_stream(const Call& call);
  /// The device memory that pings of links read and write. The first call takes `bytes`, and keeps them.
  std::byte* ping_memory(const Call& call, std::size_t bytes);

  const backend::Ordinal ordinal;
  const int partition_count;
  SlotPool upload_slots{upload_slot_count, upload_slot_bytes};
  SlotPool download_slots{download_slot_count, download_slot_bytes};
  PeerSlots peer_slots;

 private:
  // Upload slots are few enough to stay in the processor's cache.
  static constexpr std::size_t upload_slot_count = 8;
  static constexpr std::size_t upload_slot_bytes = std::size_t{4} << 20;
  // Each of up to 16 threads of a download holds two slots: it empties one while the device fills the other.
  static constexpr std::size_t download_slot_count = 32;
  static constexpr std::size_t download_slot_bytes = std::size_t{2} << 20;

  backend::PrivateMutex mutex_;
  std::atomic<bool> started_ = false;
  int lowest_priority_ = 0;
  int highest_priority_ = 0;
  std::vector<backend::Partition> partitions_;
  backend::Stream idle_stream_ = nullptr;
  std::byte* ping_memory_ = nullptr;
  std::once_flag lost_once_;
  backend::Status first_error_;
  std::atomic<const backend::Status*> loss_ = nullptr;
};

/// What a Device handle points to: a GPU or one partition of it. It owns the device's memory pools and every
/// StreamState that was ever made on it.
///
/// Any thread may use it. streams_mutex_ guards the members after it; the pools have their own locks.
class DeviceState {
 public:
  DeviceState(int device_index, Gpu& whole, int partition_number, DeviceProperties gpu_properties);
  ~DeviceState();

  [[nodiscard]] Device handle() noexcept { return Access::make<Device>(this); }
  [[nodiscard]] bool is_partition() const noexcept { return gpu.partition_count > 1; }

  /// Leases a spare stream whose work has finished, or else a new one. It becomes spare again when the last
  /// copy goes. Unlike Stream's constructor it destroys no callback, and so may be called under a lock.
  Stream lease_stream(Priority priority);
  /// The one stream that holds the work of all distributed arrays on this device.
  Stream array_queue();
  /// Leases a guest of that stream.
  Stream lease_array_stream();
  std::vector<StreamState*> all_streams();
  backend::Stream create_vendor_stream(const Call& call, Priority priority) const;

  /// Asks the vendor whether the GPU is lost, unless that is known. Returns the error that lost it, or null.
  const backend::Status* look_for_loss(const Operation& operation);

  const int index;
  Gpu& gpu;
  const int partition;
  const DeviceProperties properties;
  Pool memory;
  Pool pinned;
  Pool batch_tables;  ///< Pinned memory for the tables that the kernel of a CopyBatch reads.
  StreamPool stream_pool;
  std::atomic<bool> runs_kernels = false;  ///< Device::start() has launched a kernel here.

 private:
  Stream lease(const Call& call, Priority priority, StreamState* host);
  StreamState* take_spare_stream(const Call& call, Priority priority, const StreamState* host);

  backend::PrivateMutex streams_mutex_;
  std::vector<std::unique_ptr<StreamState>> streams_;
  std::vector<StreamState*> spare_streams_;
  std::optional<Stream> host_of_arrays_;
  std::vector<Stream> former_hosts_;
};

inline DeviceState& state_of(Device device) noexcept { return *Access::state(device); }

/// Returns ask(call) for a Call on `device`, or nothing if that device is lost or turns out to be. It is for
/// work on behalf of another device, which must go on.
template <class Ask>
auto unless_lost(const Operation& operation, DeviceState& device, Ask ask)
    -> std::optional<std::invoke_result_t<Ask, const Call&>> {
  try {
    if (device.gpu.loss() == nullptr) return ask(Call(operation.on(device)));
  } catch (const Error&) {
    if (device.gpu.loss() == nullptr) throw;
  }
  return std::nullopt;
}

/// The settings that discover() read from the environment.
const Settings& settings() noexcept;

}  // namespace polygpu::detail
