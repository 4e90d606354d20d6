// Allocation and copies.
#include <polygpu/polygpu.hpp>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <random>

#include "measure.hpp"
#include "random_data.hpp"
#include "raw.hpp"

namespace bench {
namespace {

constexpr std::size_t gibibyte_of_floats = std::size_t{1} << 28;

Measurement allocate([[maybe_unused]] const Setting& setting) {
#ifdef POLYGPU_BACKEND_SIM
  throw Skipped("its baseline needs a GPU's stream-ordered allocator");
#else
  constexpr std::size_t bytes = std::size_t{1} << 20;
  constexpr int calls = 5000;
  const pg::Stream stream(setting.group.primary());
  const pg::NativeStream native = pg::native_handle(stream);
  // Left alone, the vendor's pool would give its memory back at every synchronization.
  POLYGPU_VENDOR(MemPool_t) pool = nullptr;
  std::uint64_t keep_everything = UINT64_MAX;
  raw::check(POLYGPU_VENDOR(DeviceGetDefaultMemPool)(&pool, pg::native_ordinal(stream.device())));
  raw::check(POLYGPU_VENDOR(MemPoolSetAttribute)(pool, POLYGPU_VENDOR(MemPoolAttrReleaseThreshold),
                                                 &keep_everything));

  void* last = nullptr;
  const auto ours = [&] {
    for (int call = 0; call < calls; ++call) last = pg::DeviceBuffer<std::byte>(stream, bytes).data();
    stream.synchronize();
  };
  const auto baseline = [&] {
    for (int call = 0; call < calls; ++call) {
      raw::check(POLYGPU_VENDOR(MallocAsync)(&last, bytes, native));
      raw::check(POLYGPU_VENDOR(FreeAsync)(last, native));
    }
    raw::synchronize(native);
  };
  return measure(
      {.ours = ours,
       .baseline = baseline,
       .spoil = [&] { last = nullptr; },
       .ours_is_right =
           [&] { return last != nullptr && stream.device().memory_pool().statistics().used_bytes == 0; },
       .calls_per_run = calls});
#endif
}

/// The same random data on the device, in pinned memory and in pageable memory.
struct Data {
  explicit Data(const Setting& setting)
      : stream(setting.group.primary()),
        native(pg::native_handle(stream)),
        size(setting.amount(gibibyte_of_floats)),
        on_device(random_floats(stream, size, 1)),
        pinned(stream, size),
        pageable(to_host(on_device)) {
    std::ranges::copy(pageable, pinned.begin());
  }

  pg::Stream stream;
  pg::NativeStream native;
  std::size_t size;
  pg::DeviceBuffer<float> on_device;
  pg::PinnedBuffer<float> pinned;
  std::vector<float> pageable;
};

Measurement upload_pageable(const Setting& setting) {
  Data data(setting);
  pg::DeviceBuffer<float> target(data.stream, data.size);
  const auto ours = [&] {
    pg::copy(data.stream, data.pageable, target);
    data.stream.synchronize();
  };
  const auto baseline = [&] {
    raw::copy(target.data(), data.pinned.data(), data.size, raw::upload, data.native);
    raw::synchronize(data.native);
  };
  return measure({ours, baseline, [&] { pg::fill(data.stream, target, NAN); },
                  [&] { return are_equal(target, data.on_device); }});
}

Measurement download_pageable(const Setting& setting) {
  Data data(setting);
  std::vector<float> target(data.size);
  const auto baseline = [&] {
    raw::copy(data.pinned.data(), data.on_device.data(), data.size, raw::download, data.native);
    raw::synchronize(data.native);
  };
  const auto spoil = [&] {
    std::ranges::fill(target, NAN);
    std::ranges::fill(data.pinned, NAN);
  };
  return measure({[&] { pg::copy(data.stream, data.on_device, target); }, baseline, spoil,
                  [&] { return target == data.pageable; },
                  [&] { return std::ranges::equal(data.pinned, data.pageable); }});
}

Measurement peer_staged(const Setting& setting) {
  Data data(setting);
  const pg::Stream there(setting.group[1]);
  pg::DeviceBuffer<float> target(there, data.size);
  const auto ours = [&] {
    pg::copy(there, data.on_device, target);
    there.synchronize();
  };
  const auto baseline = [&] {
    raw::copy(data.pinned.data(), data.on_device.data(), data.size, raw::download, data.native);
    raw::synchronize(data.native);
    const pg::DeviceGuard guard(there);
    raw::copy(target.data(), data.pinned.data(), data.size, raw::upload, pg::native_handle(there));
    raw::synchronize(pg::native_handle(there));
  };
  return measure({ours, baseline, [&] { pg::fill(there, target, NAN); },
                  [&] { return to_host(target) == data.pageable; }});
}

Measurement small_copies(const Setting& setting) {
  constexpr std::size_t length = 256;
  const std::size_t ranges = setting.length(10000);
  const pg::Stream stream(setting.group.primary());
  const pg::NativeStream native = pg::native_handle(stream);
  // A quarter of each buffer's places are used, in random order.
  std::vector<std::size_t> from(4 * ranges);
  std::iota(from.begin(), from.end(), 0);
  std::vector<std::size_t> to = from;
  std::mt19937 random(1);
  for (auto* places : {&from, &to}) std::ranges::shuffle(*places, random);
  const auto source = random_floats(stream, from.size() * length, 1);
  pg::DeviceBuffer<float> target(stream, source.size());

  pg::CopyBatch batch;
  const auto ours = [&] {
    batch.clear();
    for (std::size_t i = 0; i < ranges; ++i)
      batch.add(source.subspan(from[i] * length, length), target.subspan(to[i] * length, length));
    pg::copy(stream, batch);
    stream.synchronize();
  };
  const auto baseline = [&] {
    for (std::size_t i = 0; i < ranges; ++i)
      raw::copy(target.data() + to[i] * length, source.data() + from[i] * length, length, raw::on_device,
                native);
    raw::synchronize(native);
  };
  const std::vector<float> original = to_host(source);
  std::vector<float> expected(original.size());
  for (std::size_t i = 0; i < ranges; ++i)
    std::copy_n(&original[from[i] * length], length, &expected[to[i] * length]);
  return measure(
      {ours, baseline, [&] { pg::fill(stream, target, 0); }, [&] { return to_host(target) == expected; }});
}

}  // namespace

std::vector<Row> memory_rows() {
  return {{"allocate", 3, allocate},
          {"upload_pageable", 0.85, upload_pageable},
          {"download_pageable", 0.75, download_pageable},
          {.name = "peer_staged",
           .target = 1.35,
           .run = peer_staged,
           .devices = 2,
           .needs_peer_access_off = true},
          {"small_copies", 100, small_copies}};
}

}  // namespace bench
