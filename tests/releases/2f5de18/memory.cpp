// Buffers, spans, pools, copies and tensors.
#include <algorithm>
#include <numeric>
#include <span>
#include <type_traits>
#include <utility>

#include "release.hpp"

namespace release {
namespace {

static_assert(std::is_same_v<pg::DeviceBuffer<int>, pg::BasicBuffer<int, pg::MemorySpace::device>>);
static_assert(std::is_same_v<pg::PinnedBuffer<int>, pg::BasicBuffer<int, pg::MemorySpace::pinned>>);
static_assert(std::is_same_v<pg::DeviceSpan<int>, pg::BasicSpan<int, pg::MemorySpace::device>>);
static_assert(std::is_same_v<pg::PinnedSpan<int>, pg::BasicSpan<int, pg::MemorySpace::pinned>>);
static_assert(std::is_same_v<pg::DeviceBuffer<int>::value_type, int>);
static_assert(std::is_same_v<pg::DeviceSpan<const int>::element_type, const int>);
static_assert(pg::DeviceBuffer<int>::space == pg::MemorySpace::device);
static_assert(pg::PinnedSpan<int>::space == pg::MemorySpace::pinned);
static_assert(std::is_nothrow_move_constructible_v<pg::DeviceBuffer<int>>);
static_assert(std::is_trivially_copyable_v<pg::DeviceSpan<int>>);

void use_buffers(const pg::Stream& stream) {
  pg::DeviceBuffer<int> buffer(stream, 4);
  const pg::DeviceBuffer<int>& read_only = buffer;
  EXPECT(buffer.stream() == stream && buffer.device() == stream.device());
  EXPECT(buffer.size() == 4 && buffer.size_bytes() == 16 && !buffer.empty());
  int* const address = buffer.data();
  EXPECT(read_only.data() == address && reinterpret_cast<std::uintptr_t>(address) % 256 == 0);
  EXPECT(buffer.span().data() == address && read_only.span().data() == address);
  EXPECT(buffer.subspan(1, 2).data() == address + 1 && read_only.subspan(1, 2).size() == 2);
  EXPECT(buffer.used_on(stream).data() == address && read_only.used_on(stream).size() == 4);

  const pg::DeviceSpan<int> span = buffer;
  const pg::DeviceSpan<const int> from_buffer = read_only, from_span = span;
  EXPECT(from_buffer.data() == address && from_span.span().size_bytes() == 16);
  EXPECT(span.device() == stream.device() && span.used_on(stream).size() == 4);
  EXPECT(span.subspan(1, 2).size() == 2 && span.subspan(1).size() == 3 && pg::DeviceSpan<int>().empty());
  EXPECT_ERROR(invalid_argument, span.subspan(3, 2));

  pg::DeviceBuffer<int> moved(std::move(buffer));
  EXPECT(read_only.empty() && moved.data() == address);
  buffer = std::move(moved);
  EXPECT(buffer.data() == address);

  pg::PinnedBuffer<int> pinned(stream, 3);
  std::iota(pinned.begin(), pinned.end(), 1);
  pinned[0] = 5;
  const pg::PinnedBuffer<int>& read_only_pinned = pinned;
  EXPECT(Ints(read_only_pinned.begin(), read_only_pinned.end()) == Ints{5, 2, 3} && read_only_pinned[1] == 2);
  const pg::PinnedSpan<int> pinned_span = pinned;
  EXPECT(Ints(pinned_span.begin(), pinned_span.end()) == Ints{5, 2, 3} && pinned_span[2] == 3);
  EXPECT(std::span<int>(pinned).size() == 3);
}

void use_pools(const pg::Stream& stream) {
  constexpr std::size_t mebibyte = std::size_t{1} << 20;
  const pg::MemoryPool pool = stream.device().memory_pool();
  stream.device().synchronize();
  pool.trim();
  pool.reset_peaks();
  const pg::PoolStatistics before = pool.statistics();
  for (int life = 0; life < 2; ++life) {
    const pg::DeviceBuffer<char> buffer(stream, mebibyte);
    EXPECT(pool.statistics().used_bytes == before.used_bytes + mebibyte);
  }
  const pg::PoolStatistics after = pool.statistics();
  EXPECT(after.allocations == before.allocations + 2 && after.reuses > before.reuses);
  EXPECT(after.used_bytes == before.used_bytes && after.peak_used_bytes == before.used_bytes + mebibyte);
  EXPECT(after.held_bytes >= mebibyte && after.peak_held_bytes >= after.held_bytes);
  pool.trim(after.held_bytes);
  EXPECT(pool.statistics().held_bytes == after.held_bytes);
  pool.trim();
  EXPECT(pool.statistics().held_bytes == before.held_bytes);

  const std::optional<std::size_t> limit = pool.limit();
  pool.set_limit(mebibyte);
  EXPECT(pool.limit() == mebibyte);
  try {
    const pg::DeviceBuffer<char> too_large(stream, 2 * mebibyte);
    EXPECT(false);
  } catch (const pg::OutOfMemory& error) {
    EXPECT(error.bytes().requested == 2 * mebibyte);
  }
  pool.set_limit(std::nullopt);
  EXPECT(pool.limit() == limit);

  const std::size_t pinned_before = stream.device().pinned_pool().statistics().used_bytes;
  const pg::PinnedBuffer<char> pinned(stream, 100);
  EXPECT(stream.device().pinned_pool().statistics().used_bytes == pinned_before + 100);
}

void use_copies(const pg::Stream& here, const pg::Stream& there) {
  auto source = upload(here, Ints{1, 2, 3, 4});
  pg::DeviceBuffer<int> target(there, 4);
  pg::PinnedBuffer<int> pinned(there, 4);
  pg::fill(here, source.subspan(3, 1), 9);
  there.wait(here);
  pg::copy(there, source, target);
  pg::copy(there, target.span(), pinned);
  there.synchronize();
  EXPECT(std::ranges::equal(pinned, Ints{1, 2, 3, 9}));

  Ints column(2);
  pg::copy(there, pg::MatrixView(target, 2, 2).block(0, 1, 2, 1), pg::MatrixView(column, 2, 1));
  EXPECT(column == Ints{2, 9});
  EXPECT_ERROR(invalid_argument, pg::copy(there, column, target));

  pg::fill(there, target, 0);
  pg::CopyBatch batch;
  batch.add(column, target.subspan(0, 2));
  batch.add(pinned.subspan(2, 1), target.subspan(3, 1));
  EXPECT(batch.size() == 2);
  pg::copy(there, batch);
  batch.clear();
  EXPECT(batch.size() == 0 && download(target) == Ints{2, 9, 0, 3});
}

void use_tensors(const pg::Stream& stream) {
  pg::Tensor<int> tensor{upload(stream, Ints{0, 1, 2, 3, 4, 5}), {2, 3}};
  EXPECT(tensor.strides.empty() && tensor.is_contiguous());
  const int* const address = tensor.buffer.data();
  DLManagedTensor* const exported = pg::to_dlpack(std::move(tensor));
  EXPECT_ERROR(invalid_argument, pg::from_dlpack<float>(stream, exported));
  pg::Tensor<int> back = pg::from_dlpack<int>(stream, exported);
  EXPECT(back.buffer.data() == address && back.shape == Sizes{2, 3} && back.matrix().columns() == 3);
  back.strides = {1, 2};
  EXPECT(!back.is_contiguous() && back.matrix().layout() == pg::Layout::column_major);
}

}  // namespace

void use_memory(const pg::DeviceGroup& group) {
  const pg::Stream here(group[0]), there(last_of(group));
  use_buffers(there);
  use_pools(here);
  use_copies(here, there);
  use_tensors(there);
  group.synchronize();
}

}  // namespace release
