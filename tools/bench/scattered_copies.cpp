#include "scattered_copies.hpp"

#include <polygpu/buffer.hpp>

#include <algorithm>
#include <cstdint>
#include <memory>

#include "raw_launch.hpp"

// The build defines POLYGPU_BENCH_ON_NVIDIA, since the porting headers define CUDA's own macros elsewhere
// too.
#if defined(POLYGPU_BENCH_ON_NVIDIA) && __has_include(<cub/device/device_memcpy.cuh>)
#define POLYGPU_BENCH_HAS_CUB 1
#include <cub/device/device_memcpy.cuh>
#endif

namespace bench {
namespace {

namespace pg = polygpu;

/// Three columns, one after the other in one piece of memory, so that one copy uploads them.
template <class Size>
struct Table {
  static std::size_t bytes_for(std::size_t rows) { return rows * (2 * sizeof(void*) + sizeof(Size)); }

  Table(std::byte* memory, std::size_t rows)
      : from(reinterpret_cast<const void**>(memory)),
        to(reinterpret_cast<void**>(memory + rows * sizeof(void*))),
        bytes(reinterpret_cast<Size*>(memory + 2 * rows * sizeof(void*))) {}

  void fill(const ScatteredCopies& copies) const {
    const float* source = copies.source;
    float* target = copies.target;
    const std::size_t rows = copies.from.size();
    for (std::size_t i = 0; i < rows; ++i) from[i] = source + copies.from[i];
    for (std::size_t i = 0; i < rows; ++i) to[i] = target + copies.to[i];
    std::fill_n(bytes, rows, static_cast<Size>(copies.length * sizeof(float)));
  }

  const void** from;
  void** to;
  Size* bytes;
};

using DeviceTable = Table<std::uint32_t>;

/// Adds two variants of `enqueue`: one reads its table straight from pinned memory, and one uploads it first.
template <class Enqueue>
void add_with_both_tables(std::vector<Variant>& variants, const std::string& name, const pg::Stream& stream,
                          const ScatteredCopies& copies, Enqueue enqueue) {
  const std::size_t rows = copies.from.size();
  const auto pinned = std::make_shared<pg::PinnedBuffer<std::byte>>(stream, DeviceTable::bytes_for(rows));
  const auto uploaded = std::make_shared<pg::DeviceBuffer<std::byte>>(stream, pinned->size());
  const pg::NativeStream native = pg::native_handle(stream);
  variants.push_back({name + "_and_pinned_table", [=, &copies] {
                        DeviceTable(pinned->data(), rows).fill(copies);
                        enqueue(DeviceTable(pinned->data(), rows));
                        raw::synchronize(native);
                      }});
  variants.push_back({name + "_and_uploaded_table", [=, &copies] {
                        DeviceTable(pinned->data(), rows).fill(copies);
                        raw::copy(uploaded->data(), pinned->data(), pinned->size(), raw::upload, native);
                        enqueue(DeviceTable(uploaded->data(), rows));
                        raw::synchronize(native);
                      }});
}

#ifdef POLYGPU_BENCH_HAS_CUB
void check_cuda(cudaError_t error) {
  if (error != cudaSuccess)
    throw std::runtime_error(std::string("a baseline failed: ") + cudaGetErrorName(error));
}

void add_cub(std::vector<Variant>& variants, const pg::Stream& stream, const ScatteredCopies& copies) {
  const auto rows = static_cast<std::uint32_t>(copies.from.size());
  const auto call = [rows, native = pg::native_handle(stream)](void* scratch, std::size_t& scratch_bytes,
                                                               const DeviceTable& table) {
    check_cuda(
        cub::DeviceMemcpy::Batched(scratch, scratch_bytes, table.from, table.to, table.bytes, rows, native));
  };
  std::size_t needed = 0;
  call(nullptr, needed, DeviceTable(nullptr, 0));
  const auto scratch = std::make_shared<pg::DeviceBuffer<std::byte>>(stream, needed);
  add_with_both_tables(variants, "cub", stream, copies, [=](const DeviceTable& table) {
    std::size_t scratch_bytes = scratch->size();
    call(scratch->data(), scratch_bytes, table);
  });
}

#if CUDART_VERSION >= 12080
void add_memcpy_batch(std::vector<Variant>& variants, const pg::Stream& stream,
                      const ScatteredCopies& copies) {
  const std::size_t rows = copies.from.size();
  const auto memory = std::make_shared<std::vector<std::byte>>(Table<std::size_t>::bytes_for(rows));
  variants.push_back({"cudaMemcpyBatchAsync", [=, &copies, native = pg::native_handle(stream)] {
                        const Table<std::size_t> table(memory->data(), rows);
                        table.fill(copies);
                        cudaMemcpyAttributes attributes{};
                        attributes.srcAccessOrder = cudaMemcpySrcAccessOrderStream;
                        std::size_t first_row = 0;
#if CUDART_VERSION >= 13000
                        check_cuda(cudaMemcpyBatchAsync(table.to, table.from, table.bytes, rows, &attributes,
                                                        &first_row, 1, native));
#else
                        std::size_t failed_row = 0;
                        check_cuda(cudaMemcpyBatchAsync(table.to, const_cast<void**>(table.from), table.bytes, rows,
                                                        &attributes, &first_row, 1, &failed_row, native));
#endif
                        raw::synchronize(native);
                      }});
}
#endif
#else
constexpr unsigned threads_per_range = 32;
constexpr unsigned ranges_per_block = 8;

__global__ void copy_ranges(DeviceTable table, std::size_t rows) {
  const std::size_t row = std::size_t{blockIdx.x} * ranges_per_block + threadIdx.x / threads_per_range;
  if (row >= rows) return;
  const auto* from = static_cast<const raw::Four*>(table.from[row]);
  auto* to = static_cast<raw::Four*>(table.to[row]);
  const std::size_t size = table.bytes[row] / sizeof(raw::Four);
  for (std::size_t i = threadIdx.x % threads_per_range; i < size; i += threads_per_range) to[i] = from[i];
}
#endif

}  // namespace

std::vector<Variant> batch_baselines(const pg::Stream& stream, const ScatteredCopies& copies) {
  std::vector<Variant> variants;
#ifdef POLYGPU_BENCH_HAS_CUB
  add_cub(variants, stream, copies);
#if CUDART_VERSION >= 12080
  add_memcpy_batch(variants, stream, copies);
#endif
#else
  const std::size_t rows = copies.from.size();
  add_with_both_tables(variants, "kernel", stream, copies,
                       [rows, native = pg::native_handle(stream)](const DeviceTable& table) {
                         raw::launch<copy_ranges>(pg::divide_up(rows, ranges_per_block),
                                                  ranges_per_block * threads_per_range, native, table, rows);
                       });
#endif
  return variants;
}

}  // namespace bench
