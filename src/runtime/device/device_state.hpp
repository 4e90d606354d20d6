// What the library keeps for each GPU and each device. None of it is ever destroyed, so that handles stay
// valid and nothing calls the driver while the process exits.
#pragma once

#include <polygpu/device.hpp>
#include <polygpu/stream_pool.hpp>

#include <atomic>
#include <deque>
#include <memory>
#include <mutex>
#include <vector>

#include "runtime/device/operation.hpp"
#include "runtime/memory/pool.hpp"
#include "runtime/transfer/staging_slots.hpp"
#include "seam/backend.hpp"
#include "support/settings.hpp"

namespace polygpu::detail {

/// A whole GPU: what its partitions share.
class Gpu {
 public:
  Gpu(backend::Ordinal number, int partitions) : ordinal(number), partition_count(partitions) {}

  [[nodiscard]] bool is_started() const noexcept { return started_.load(std::memory_order_acquire); }
  /// The GPU must be current.
  void start(const Operation& operation);

  [[nodiscard]] int priority_of(Priority priority) const noexcept;
  /// Null for an undivided GPU.
  [[nodiscard]] const backend::Partition* partition(int number) const noexcept;

  /// The first error that lost the GPU, or null.
  [[nodiscard]] const backend::Status* loss() const noexcept { return loss_.load(std::memory_order_acquire); }
  void mark_lost(backend::Status status);

  const backend::Ordinal ordinal;
  const int partition_count;
  SlotPool upload_slots{8, std::size_t{4} << 20};  ///< Few enough to stay in the processor's cache.
  SlotPool download_slots{32, std::size_t{2} << 20};
  PeerSlots peer_slots;

 private:
  backend::PrivateMutex mutex_;
  std::atomic<bool> started_ = false;
  int lowest_priority_ = 0;
  int highest_priority_ = 0;
  std::vector<backend::Partition> partitions_;
  std::once_flag lost_once_;
  backend::Status first_error_;
  std::atomic<const backend::Status*> loss_ = nullptr;
};

class DeviceState {
 public:
  DeviceState(int place, Gpu& whole, int part, DeviceProperties of_gpu);
  ~DeviceState();

  [[nodiscard]] Device handle() noexcept { return Access::make<Device>(this); }
  [[nodiscard]] bool is_partition() const noexcept { return gpu.partition_count > 1; }

  /// A vendor stream that nobody holds and that has drained, or else a new one.
  std::shared_ptr<StreamState> lease_stream(Priority priority);
  std::vector<StreamState*> all_streams();

  const int index;
  Gpu& gpu;
  const int partition;
  const DeviceProperties properties;
  Pool memory;
  Pool pinned;
  Pool batch_tables;  ///< Pinned and bounded.
  StreamPool stream_pool;
  std::atomic<bool> runs_kernels = false;

 private:
  StreamState* take_spare_stream(const Call& call, Priority priority);

  backend::PrivateMutex streams_mutex_;
  std::vector<std::unique_ptr<StreamState>> streams_;
  std::deque<StreamState*> spare_streams_;
};

inline DeviceState& state_of(Device device) noexcept { return *Access::state(device); }

/// As discover() read them.
const Settings& settings() noexcept;

}  // namespace polygpu::detail
