#pragma once

#include <polygpu/annotations.hpp>
#include <polygpu/detail/region.hpp>
#include <polygpu/stream.hpp>

#include <cstddef>
#include <type_traits>

namespace polygpu {

namespace detail {
Device device_of(const Origin& origin);
void use_in_kernel(const StreamAt& stream, MemorySpace space, const Origin& origin, bool writable);
[[noreturn]] void reject_subspan(std::size_t offset, std::size_t count, std::size_t size);
}  // namespace detail

/// A view of device or pinned memory that knows its device, and owns nothing. Kernels take it by value. Use
/// it under the names DeviceSpan and PinnedSpan.
template <class T, MemorySpace where>
class BasicSpan {
 public:
  using element_type = T;
  static constexpr MemorySpace space = where;

  BasicSpan() = default;

  template <class Mutable>
    requires(std::is_same_v<const Mutable, T> && !std::is_const_v<Mutable>)
  POLYGPU_HOST_DEVICE BasicSpan(const BasicSpan<Mutable, where>& other) noexcept
      : BasicSpan(other.data(), other.size(), detail::Access::state(other)) {}

  /// Views memory that you allocated through the vendor. You must keep it alive while work on it is queued.
  static BasicSpan borrow(Device device, T* data, std::size_t size) noexcept {
    return {data, size, {detail::Access::state(device), nullptr}};
  }

  [[nodiscard]] POLYGPU_HOST_DEVICE T* data() const noexcept { return data_; }
  [[nodiscard]] POLYGPU_HOST_DEVICE std::size_t size() const noexcept { return size_; }
  [[nodiscard]] POLYGPU_HOST_DEVICE std::size_t size_bytes() const noexcept { return size_ * sizeof(T); }
  [[nodiscard]] POLYGPU_HOST_DEVICE bool empty() const noexcept { return size_ == 0; }
  /// The index is not checked. Only kernels may read or write device memory.
  POLYGPU_HOST_DEVICE T& operator[](std::size_t index) const noexcept { return data_[index]; }

  // Device memory is no range, so that it cannot slip into std::span or a host algorithm.
  [[nodiscard]] T* begin() const noexcept
    requires(where == MemorySpace::pinned)
  {
    return data_;
  }
  [[nodiscard]] T* end() const noexcept
    requires(where == MemorySpace::pinned)
  {
    return data_ + size_;
  }

  [[nodiscard]] Device device() const { return detail::device_of(state_); }
  [[nodiscard]] BasicSpan span() const noexcept { return *this; }

  /// A view of `count` elements from `offset` on. Throws if they do not lie inside.
  [[nodiscard]] BasicSpan subspan(std::size_t offset, std::size_t count) const {
    if (offset > size_ || count > size_ - offset) detail::reject_subspan(offset, count, size_);
    return {data_ + offset, count, state_};
  }
  [[nodiscard]] BasicSpan subspan(std::size_t offset) const {
    return subspan(offset, offset < size_ ? size_ - offset : 0);
  }

  /// Declares that a kernel on `stream` will use this memory through a lambda capture or a raw pointer, where
  /// the library cannot see it. The memory is then not reused before that stream is done with it, and peer
  /// access is enabled if the stream is on another device. Needless on the buffer's own stream.
  BasicSpan used_on(StreamAt stream) const {  // NOLINT(modernize-use-nodiscard)
    detail::use_in_kernel(stream, where, state_, !std::is_const_v<T>);
    return *this;
  }

 private:
  friend detail::Access;
  POLYGPU_HOST_DEVICE BasicSpan(T* data, std::size_t size, detail::Origin origin) noexcept
      : data_(data), size_(size), state_(origin) {}

  T* data_ = nullptr;
  std::size_t size_ = 0;
  detail::Origin state_;
};

namespace detail {
/// The same bytes as elements of another type.
template <class To, class From, MemorySpace where>
BasicSpan<To, where> retype(const BasicSpan<From, where>& span) noexcept {
  return Access::make<BasicSpan<To, where>>(reinterpret_cast<To*>(span.data()),
                                            span.size_bytes() / sizeof(To), Access::state(span));
}
}  // namespace detail

template <class T>
using DeviceSpan = BasicSpan<T, MemorySpace::device>;

template <class T>
using PinnedSpan = BasicSpan<T, MemorySpace::pinned>;

}  // namespace polygpu
