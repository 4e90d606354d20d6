// The copies that a cooperative group makes together. Each thread copies its share at once, so waiting for
// the data is waiting for the other threads.
#pragma once

#include <polygpu/port/groups.hpp>

#include <cstddef>
#include <cstdint>

namespace cooperative_groups {

namespace details {

template <class Unit, class Group>
__device__ void copy_share(const Group& group, void* to, const void* from, std::size_t bytes) {
  for (std::size_t i = group.thread_rank(); i < bytes / sizeof(Unit); i += group.size())
    static_cast<Unit*>(to)[i] = static_cast<const Unit*>(from)[i];
}

}  // namespace details

/// `bytes` is a number, or a cuda::aligned_size_t.
template <class Group, class T, class Size>
__device__ void memcpy_async(const Group& group, T* to, const T* from, const Size& bytes) {
  using Word [[gnu::may_alias]] = std::uint32_t;
  const auto size = static_cast<std::size_t>(bytes);
  const bool has_whole_words =
      (reinterpret_cast<std::uintptr_t>(to) | reinterpret_cast<std::uintptr_t>(from) | size) % sizeof(Word) ==
      0;
  if (has_whole_words) return details::copy_share<Word>(group, to, from, size);
  details::copy_share<unsigned char>(group, to, from, size);
}

/// Copies as many elements as both sides have.
template <class Group, class T, class ToCount, class FromCount>
__device__ void memcpy_async(const Group& group, T* to, const ToCount& to_count, const T* from,
                             const FromCount& from_count) {
  const auto room = static_cast<std::size_t>(to_count), available = static_cast<std::size_t>(from_count);
  cooperative_groups::memcpy_async(group, to, from, (room < available ? room : available) * sizeof(T));
}

template <class Group>
__device__ void wait(const Group& group, details::SourceLocation where = details::SourceLocation::current()) {
  group.sync(where);
}

template <unsigned copies_left, class Group>
__device__ void wait_prior(const Group& group,
                           details::SourceLocation where = details::SourceLocation::current()) {
  group.sync(where);
}

}  // namespace cooperative_groups
