// A simulated device: its limits, its context and its memory pools.
#pragma once

#include <algorithm>
#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <thread>

#include "sim/machine/address_space.hpp"
#include "sim/machine/config.hpp"
#include "sim/machine/memory_pool.hpp"
#include "sim/machine/silent_errors.hpp"
#include "sim/machine/stream.hpp"

namespace polygpu::sim {

inline constexpr unsigned max_block_threads = 1024;
inline constexpr std::size_t constant_memory_bytes = 64 << 10;
/// Far fewer than a GPU has, so that grids sized to fill the device stay quick on a CPU.
inline constexpr int compute_units = 16;
/// The most threads and blocks that are resident on one compute unit.
inline constexpr int max_unit_threads = 2048;
inline constexpr int max_unit_blocks = 32;
/// What a program may ask of the L2 cache of an NVIDIA GPU.
inline constexpr std::size_t max_fetch_bytes = 128;
inline constexpr std::size_t max_persisting_bytes = 640 << 10;
inline constexpr std::size_t max_window_bytes = 128 << 20;

struct GraphMemory;

/// A device's memory for the allocations of graphs. Like CUDA's, it grows with a launch, and shrinks only
/// when it is trimmed.
struct GraphHeap {
  std::map<const void*, std::shared_ptr<GraphMemory>> blocks;  ///< By address.
  std::uint64_t reserved = 0;                                  ///< In bytes, which count as allocated.
  // High-water marks, which the program resets one by one.
  std::uint64_t most_used = 0;
  std::uint64_t most_reserved = 0;
};

/// What polygpuSimDeviceReset() forgets.
struct Context {
  std::optional<unsigned> flags;  ///< If the program has set any.
  /// In bytes, by polygpuSimLimit: a thread's stack, the printf buffer and the kernels' heap.
  std::array<std::size_t, 3> limits{std::size_t{1} << 10, std::size_t{1} << 20, std::size_t{8} << 20};
  std::size_t fetch_bytes = 64;      ///< polygpuSimLimitMaxL2FetchGranularity
  std::size_t persisting_bytes = 0;  ///< polygpuSimLimitPersistingL2CacheSize
  polygpuSimFuncCache cache_preference = polygpuSimFuncCachePreferNone;
  std::size_t allocated_bytes = 0;
  std::set<int> peers;  ///< The ordinals whose memory this device may reach.
  std::map<const void*, std::size_t> shared_bytes_requested;  ///< By kernel.
  polygpuSimMemPool_t default_pool = nullptr;
  polygpuSimMemPool_t current_pool = nullptr;
  GraphHeap graph_heap;
};

/// Owns a context, the default streams and the instances of the program's variables. Machine::mutex guards
/// it, but for the atomics, and for `ordinal` and `config`, which never change: workers use those without it.
struct Device {
  Device(int place, const DeviceConfig& settings) : ordinal(place), config(settings) {}

  [[nodiscard]] std::size_t free_bytes() const {
    return config.memory_bytes - config.job_bytes() - context.allocated_bytes - physical_bytes;
  }

  int ordinal;
  DeviceConfig config;
  bool started = false;
  std::atomic<Error> lost = polygpuSimSuccess;  ///< Once set, every call on the device returns it.
  std::uint64_t operations = 0;  ///< Transfers and kernels queued so far, which `lose=` counts.
  std::uint64_t kernels = 0;     ///< Those run so far, which heat a card, and which `bad_math=` counts.
  SilentErrors silent_errors;
  Context context;
  std::size_t physical_bytes = 0;                    ///< Created for mappings, which outlast the context.
  std::atomic<std::size_t> bytes_awaiting_free = 0;  ///< Freed in a stream that has not got there yet.
  std::shared_ptr<Stream> null_stream;
  /// For the checker: these stand for the work of streams that are gone, so that a wait for the device, or
  /// for the legacy default stream, still comes after it.
  Marker after_destroyed_streams, after_destroyed_blocking_streams;
  std::map<std::thread::id, std::shared_ptr<Stream>> per_thread_streams;
  std::map<const std::byte*, AddressSpace::Entry> variables;  ///< By the address of the program's original.
};

/// The device whose work the calling thread runs; null on the program's own threads.
inline thread_local Device* worker_device = nullptr;

/// The largest launch, and the range of stream priorities.
struct Limits {
  dim3 block;
  dim3 grid;
  std::size_t shared_bytes;
  std::size_t shared_bytes_on_request;
  int lowest_priority;
  int highest_priority;

  [[nodiscard]] int nearest_priority(int wanted) const {
    return std::clamp(wanted, highest_priority, lowest_priority);
  }
};

/// An H100's or an MI250's.
constexpr Limits limits_of(Vendor vendor) {
  constexpr unsigned int_max = 0x7fffffff;
  if (vendor == Vendor::amd) {
    return {.block = {1024, 1024, 1024},
            .grid = {int_max, 65536, 65536},
            .shared_bytes = 64 << 10,
            .shared_bytes_on_request = 64 << 10,
            .lowest_priority = 1,
            .highest_priority = -1};
  }
  return {.block = {1024, 1024, 64},
          .grid = {int_max, 65535, 65535},
          .shared_bytes = 48 << 10,
          .shared_bytes_on_request = 227 << 10,
          .lowest_priority = 0,
          .highest_priority = -5};
}

/// A device that `name=` does not name is called this, and its number.
constexpr const char* usual_model_name(Vendor vendor) {
  return vendor == Vendor::amd ? "Simulated AMD GPU" : "Simulated NVIDIA GPU";
}

polygpuSimDeviceProp properties_of(const DeviceConfig& device, const Config& machine);

}  // namespace polygpu::sim
