// Copies: with pageable memory, between devices, and in batches.
#include <polygpu/polygpu.hpp>

#include <algorithm>
#include <cmath>
#include <memory>
#include <random>

#include "random_data.hpp"
#include "raw.hpp"
#include "row.hpp"
#include "scattered_copies.hpp"

namespace bench {
namespace {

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
  const Output output{[&] { spoil(target); }, [&] { return are_equal(target, data.on_device); }};
  return measure({ours, output}, {baseline, output});
}

Measurement download_pageable(const Setting& setting) {
  Data data(setting);
  std::vector<float> target(data.size);
  const auto baseline = [&] {
    raw::copy(data.pinned.data(), data.on_device.data(), data.size, raw::download, data.native);
    raw::synchronize(data.native);
  };
  const auto holds_data = [&](auto& host) {
    return Output{[&] { std::ranges::fill(host, NAN); },
                  [&] { return std::ranges::equal(host, data.pageable); }};
  };
  return measure({[&] { pg::copy(data.stream, data.on_device, target); }, holds_data(target)},
                 {baseline, holds_data(data.pinned)});
}

/// A copy between devices by hand, through a ring of pinned slots: one chunk is uploaded while the next is
/// downloaded. Its memory and its events are made beforehand.
class StagingRing {
 public:
  StagingRing(const pg::Stream& out, const pg::Stream& in, std::size_t slots, std::size_t slot_size)
      : out_(out), in_(in), slot_size_(slot_size), memory_(out, slots * slot_size), filled_(out.device()) {
    while (drained_.size() < slots) drained_.emplace_back(in.device());
  }

  void copy(const float* from, float* to, std::size_t size) {
    const pg::NativeStream out = pg::native_handle(out_);
    const pg::NativeStream in = pg::native_handle(in_);
    for (std::size_t chunk = 0, first = 0; first < size; ++chunk, first += slot_size_) {
      const std::size_t count = std::min(slot_size_, size - first);
      float* slot = memory_.data() + chunk % drained_.size() * slot_size_;
      const pg::NativeEvent drained = pg::native_handle(drained_[chunk % drained_.size()]);
      raw::select(out_.device());
      if (chunk >= drained_.size()) raw::check(POLYGPU_VENDOR(StreamWaitEvent)(out, drained, 0));
      raw::copy(slot, from + first, count, raw::download, out);
      raw::check(POLYGPU_VENDOR(EventRecord)(pg::native_handle(filled_), out));
      raw::select(in_.device());
      raw::check(POLYGPU_VENDOR(StreamWaitEvent)(in, pg::native_handle(filled_), 0));
      raw::copy(to + first, slot, count, raw::upload, in);
      raw::check(POLYGPU_VENDOR(EventRecord)(drained, in));
    }
    raw::synchronize(in);
    raw::select(out_.device());
  }

 private:
  pg::Stream out_, in_;
  std::size_t slot_size_;
  pg::PinnedBuffer<float> memory_;
  pg::Event filled_;
  std::vector<pg::Event> drained_;
};

Measurement peer_staged(const Setting& setting) {
  const pg::Stream here(setting.group.primary());
  const pg::Stream there(setting.group[1]);
  const std::size_t size = setting.amount(gibibyte_of_floats);
  const auto source = random_floats(here, size, 1);
  const auto expected = random_floats(there, size, 1);
  pg::DeviceBuffer<float> target(there, size);
  const auto ours = [&] {
    pg::copy(there, source, target);
    there.synchronize();
  };
  std::vector<Variant> variants;
  for (const std::size_t slot_mebibytes : {2, 3, 4, 6, 8, 16}) {
    for (const std::size_t slots : {2, 3, 4}) {
      const auto ring = std::make_shared<StagingRing>(
          here, there, slots, std::min(size, slot_mebibytes * mebibyte / sizeof(float)));
      variants.push_back({std::to_string(slots) + "_slots_of_" + std::to_string(slot_mebibytes) + "_MiB",
                          [&, ring] { ring->copy(source.data(), target.data(), size); }});
    }
  }
  const Output output{[&] { spoil(target); }, [&] { return are_equal(target, expected); }};
  return measure_against_fastest({ours, output}, variants, output, {.rounds = 71});
}

/// `count` of four times as many places, in random order.
std::vector<std::size_t> random_offsets(std::size_t count, std::size_t length, std::mt19937& random) {
  std::vector<std::size_t> offsets(4 * count);
  for (std::size_t place = 0; place < offsets.size(); ++place) offsets[place] = place * length;
  std::ranges::shuffle(offsets, random);
  offsets.resize(count);
  return offsets;
}

Measurement small_copies(const Setting& setting) {
  constexpr std::size_t length = 1024 / sizeof(float);
  const std::size_t ranges = setting.length(10000);
  const pg::Stream stream(setting.group.primary());
  const auto source = random_floats(stream, 4 * ranges * length, 1);
  pg::DeviceBuffer<float> target(stream, source.size());
  std::mt19937 random(1);
  const ScatteredCopies copies{source.data(), target.data(), length, random_offsets(ranges, length, random),
                               random_offsets(ranges, length, random)};

  pg::CopyBatch batch;
  const auto ours = [&] {
    batch.clear();
    for (std::size_t i = 0; i < ranges; ++i)
      batch.add(source.subspan(copies.from[i], length), target.subspan(copies.to[i], length));
    pg::copy(stream, batch);
    stream.synchronize();
  };
  const std::vector<float> original = to_host(source);
  std::vector<float> expected(original.size());
  for (std::size_t i = 0; i < ranges; ++i)
    std::copy_n(&original[copies.from[i]], length, &expected[copies.to[i]]);
  const Output output{[&] { pg::fill(stream, target, 0); }, [&] { return to_host(target) == expected; }};
  return measure_against_fastest({ours, output}, batch_baselines(stream, copies), output, {.rounds = 61});
}

}  // namespace

std::vector<Row> copy_rows() {
  return {{"upload_pageable", 0.85, upload_pageable},
          {"download_pageable", 0.75, download_pageable},
          {.name = "peer_staged",
           .target = 0.95,
           .run = peer_staged,
           .devices = 2,
           .needs_peer_access_off = true},
          {"small_copies", 0.9, small_copies}};
}

}  // namespace bench
