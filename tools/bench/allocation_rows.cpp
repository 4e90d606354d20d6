// Making and dropping buffers.
#include <polygpu/buffer.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <memory>
#include <optional>
#include <random>

#include "raw.hpp"
#include "row.hpp"

namespace bench {
namespace {

#ifdef POLYGPU_BACKEND_SIM
Measurement allocate(const Setting&) { throw Skipped("its baseline needs a GPU's stream-ordered allocator"); }
#else
constexpr std::size_t stream_count = 2;
constexpr std::size_t live_buffers = 64;

/// Drop the buffer in `slot`, on the stream that it was made on, and make another in its place.
struct Request {
  std::size_t slot;
  std::size_t stream;
  std::size_t bytes;
};

/// Sizes run from 256 bytes to 16 MiB, with each power of two equally likely.
std::vector<Request> random_requests(std::size_t count) {
  std::mt19937 random(1);
  std::uniform_real_distribution<double> exponent(8, 24);
  std::vector<Request> requests;
  while (requests.size() < count) {
    requests.push_back({random() % live_buffers, random() % stream_count,
                        static_cast<std::size_t>(std::exp2(exponent(random)))});
  }
  return requests;
}

/// Whether each request got memory that no live buffer had.
bool are_disjoint(const std::vector<Request>& requests, const std::vector<void*>& addresses) {
  struct Range {
    std::uintptr_t begin, end;
  };
  std::array<Range, live_buffers> live{};
  for (std::size_t i = 0; i < requests.size(); ++i) {
    const auto begin = reinterpret_cast<std::uintptr_t>(addresses[i]);
    const Range given{begin, begin + requests[i].bytes};
    const auto overlaps = [&](const Range& other) {
      return other.begin < given.end && given.begin < other.end;
    };
    live[requests[i].slot] = {};
    if (begin == 0 || std::ranges::any_of(live, overlaps)) return false;
    live[requests[i].slot] = given;
  }
  return true;
}

/// Left alone, the vendor's pool would give its memory back at every synchronization.
void keep_freed_memory(POLYGPU_VENDOR(MemPool_t) pool) {
  std::uint64_t threshold = UINT64_MAX;
  raw::check(
      POLYGPU_VENDOR(MemPoolSetAttribute)(pool, POLYGPU_VENDOR(MemPoolAttrReleaseThreshold), &threshold));
}

#ifdef POLYGPU_BACKEND_CUDA
std::shared_ptr<CUmemPoolHandle_st> make_pool(pg::Device device) {
  cudaMemPoolProps properties{};
  properties.allocType = cudaMemAllocationTypePinned;
  properties.location.type = cudaMemLocationTypeDevice;
  properties.location.id = pg::native_ordinal(device);
  cudaMemPool_t pool = nullptr;
  raw::check(cudaMemPoolCreate(&pool, &properties));
  keep_freed_memory(pool);
  return {pool, cudaMemPoolDestroy};
}
#endif

Measurement allocate(const Setting& setting) {
  const pg::Device device = setting.group.primary();
  const std::array<pg::Stream, stream_count> streams{pg::Stream(device), pg::Stream(device)};
  const std::array native{pg::native_handle(streams[0]), pg::native_handle(streams[1])};
  const std::vector<Request> requests = random_requests(setting.length(5000));
  std::vector<void*> addresses(requests.size());

  const auto ours = [&] {
    std::array<std::optional<pg::DeviceBuffer<std::byte> >, live_buffers> live;
    for (std::size_t i = 0; const Request& request : requests)
      addresses[i++] = live[request.slot].emplace(streams[request.stream], request.bytes).data();
    for (auto& buffer : live) buffer.reset();
    for (const pg::Stream& stream : streams) stream.synchronize();
  };
  const auto by_hand = [&](auto allocate_raw) {
    struct Allocation {
      void* address;
      pg::NativeStream stream;
    };
    const auto drop = [](const Allocation& old) {
      if (old.address != nullptr) raw::check(POLYGPU_VENDOR(FreeAsync)(old.address, old.stream));
    };
    std::array<Allocation, live_buffers> live{};
    for (std::size_t i = 0; const Request& request : requests) {
      drop(live[request.slot]);
      raw::check(allocate_raw(&addresses[i], request));
      live[request.slot] = {addresses[i++], native[request.stream]};
    }
    std::ranges::for_each(live, drop);
    std::ranges::for_each(native, raw::synchronize);
  };

  POLYGPU_VENDOR(MemPool_t) default_pool = nullptr;
  raw::check(POLYGPU_VENDOR(DeviceGetDefaultMemPool)(&default_pool, pg::native_ordinal(device)));
  keep_freed_memory(default_pool);
  const auto from_default_pool = [&](void** address, const Request& request) {
    return POLYGPU_VENDOR(MallocAsync)(address, request.bytes, native[request.stream]);
  };
  std::vector<Variant> variants{{"default_pool", [&] { by_hand(from_default_pool); }}};
#ifdef POLYGPU_BACKEND_CUDA
  const std::array pools{make_pool(device), make_pool(device)};
  const auto from_own_pool = [&](void** address, const Request& request) {
    return cudaMallocFromPoolAsync(address, request.bytes, pools[request.stream].get(),
                                   native[request.stream]);
  };
  variants.push_back({"pool_per_stream", [&] { by_hand(from_own_pool); }});
#endif

  const Output output{.spoil = [&] { std::ranges::fill(addresses, nullptr); },
                      .is_right = [&] { return are_disjoint(requests, addresses); }};
  return measure_against_fastest({ours, output}, variants, output,
                                 {.rounds = 31, .calls_per_run = static_cast<double>(requests.size())});
}
#endif

}  // namespace

std::vector<Row> allocation_rows() { return {{"allocate", 2, allocate}}; }

}  // namespace bench
