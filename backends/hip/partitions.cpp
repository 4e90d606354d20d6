// AMD GPUs: a partition is a mask of compute units that its streams are created with.
#include <cstdint>

#include "common/runtime.hpp"

namespace polygpu::backend {

/// One bit for each compute unit. It is never changed or freed, so any thread may read it.
struct OpaquePartition {
  std::vector<std::uint32_t> mask;
};

// Selecting an AMD device only sets a thread-local.
Status restore_device(Ordinal device) noexcept { return select_device(device); }

Status split_device(int count, std::vector<Partition>& partitions) {
  Ordinal device{};
  DeviceProperties properties;
  Status status = current_device(device);
  if (status.ok()) status = read_properties(device, properties);
  if (!status.ok()) return status;

  // From gfx10 a mask bit and the reported count both stand for a pair of compute units.
  const int units = properties.compute_units / count;
  if (units == 0) return unsupported("the GPU has too few compute units for that many");
  constexpr int word_bits = 32;
  const auto words = static_cast<std::size_t>((properties.compute_units + word_bits - 1) / word_bits);
  for (int part = 0; part < count; ++part) {
    std::vector<std::uint32_t> mask(words);
    for (int unit = part * units; unit < (part + 1) * units; ++unit) {
      mask[static_cast<std::size_t>(unit / word_bits)] |= 1U << (unit % word_bits);
    }
    partitions.push_back({new OpaquePartition{std::move(mask)}, units});
  }
  return {};
}

// HIP gives masked streams no priority, and makes them synchronize with its null stream.
Status create_stream(const Partition& partition, int /*priority*/, Stream& stream) noexcept {
  const std::vector<std::uint32_t>& mask = partition.handle->mask;
  hipStream_t created = nullptr;
  const Status status =
      status_of(hipExtStreamCreateWithCUMask(&created, static_cast<std::uint32_t>(mask.size()), mask.data()));
  stream = reinterpret_cast<Stream>(created);
  return status;
}

}  // namespace polygpu::backend
