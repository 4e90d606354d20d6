// cp.async, which copies between global and shared memory while the thread goes on.
#pragma once

#include <polygpu/ptx/barriers.hpp>

namespace polygpu::port::ptx {

/// `limit` is how many bytes to read, or a predicate that says to read none. Zeros make up the rest.
template <Space space, class Limit>
POLYGPU_PTX_INLINED void start_copy(u64 to, u64 from, u32 size, Limit limit, u64 = 0) {
  alignas(16) u8 data[16] = {};
  if (size > sizeof data) __trap();
  u32 bytes_read = limit;
  if constexpr (std::is_same_v<Limit, bool>) bytes_read = limit ? 0 : size;

  const auto* source = static_cast<const u8*>(pointer_to<Space::global>(from));
  void* destination = pointer_to<space>(to);
  platform::check_alignment(destination, size);
  if (bytes_read != 0) platform::check_alignment(source, size);
  if (bytes_read >= size) {
    memcpy(data, __builtin_assume_aligned(source, sizeof(u32)), size);
  } else {
    // With a bound that is known, the loop unrolls, and the data stays in registers.
    for (u32 i = 0; i < sizeof data; ++i) data[i] = i < bytes_read ? source[i] : 0;
  }
  platform::deliver_later(destination, data, size);
}

template <Space space>
POLYGPU_PTX_INLINED void start_copy(u64 to, u64 from, u32 size) {
  start_copy<space>(to, from, size, size);
}

template <Space space>
POLYGPU_PTX_INLINED void start_copy_with_policy(u64 to, u64 from, u32 size, u64) {
  start_copy<space>(to, from, size, size);
}

__device__ inline void commit_copies() { platform::close_copy_group(); }

POLYGPU_PTX_INLINED void wait_for_copies(int groups_left) { platform::deliver_copies(groups_left); }

POLYGPU_PTX_INLINED void wait_for_all_copies() { platform::deliver_copies(-1); }

/// Unless it `counts`, the arrival is one that the barrier was not expecting before.
template <bool counts, Space space>
POLYGPU_PTX_INLINED void arrive_after_copies(u64 barrier) {
  wait_for_all_copies();
  change_mbarrier<space>(barrier, {.arrivals = counts ? 1U : 0U});
}

// ---- In bulk. These copy at once, so their groups are never pending.

template <Space to_space, Space from_space>
POLYGPU_PTX_INLINED void copy_in_bulk(u64 to, u64 from, u32 size, u64 = 0) {
  constexpr u32 unit = 16;
  if (size % unit != 0) __trap();
  if (size == 0) return;
  void* destination = pointer_to<to_space>(to);
  const void* source = pointer_to<from_space>(from);
  platform::check_alignment(destination, unit);
  platform::check_alignment(source, unit);
  memcpy(destination, source, size);
}

template <Space to_space, Space from_space>
POLYGPU_PTX_INLINED void copy_in_bulk_and_count(u64 to, u64 from, u32 size, u64 barrier, u64 = 0) {
  copy_in_bulk<to_space, from_space>(to, from, size);
  mbarrier_complete_bytes<to_space>(barrier, static_cast<s32>(size));
}

}  // namespace polygpu::port::ptx
