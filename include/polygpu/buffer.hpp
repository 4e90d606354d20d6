#pragma once

#include <polygpu/span.hpp>

#include <cstddef>
#include <functional>
#include <type_traits>
#include <utility>

namespace polygpu {

namespace detail {
Region allocate(const StreamAt& stream, MemorySpace space, std::size_t count, std::size_t element_bytes);
Origin adopt(const StreamAt& stream, MemorySpace space, void* data, std::function<void()> release);
void release(Block* block) noexcept;
}  // namespace detail

/// Owns uninitialized memory from a pool of its stream's device. Use DeviceBuffer and PinnedBuffer.
///
/// It may be dropped while work on it is queued: the memory is reused only after its own stream, and every
/// other stream that used it through copy(), fill(), a span argument of launch() or used_on(), is done with
/// it.
template <class T, MemorySpace where>
class BasicBuffer {
  static_assert(std::is_trivially_copyable_v<T> && !std::is_const_v<T>, "elements are moved as bytes");
  static_assert(alignof(T) <= 256, "allocations are aligned to 256 bytes");

 public:
  using value_type = T;
  static constexpr MemorySpace space = where;

  BasicBuffer(StreamAt stream, std::size_t size) : stream_(stream.stream) {
    const detail::Region memory = detail::allocate(stream, where, size, sizeof(T));
    span_ = detail::Access::make<BasicSpan<T, where>>(reinterpret_cast<T*>(memory.data), size, memory.origin);
  }

  /// Takes over memory of the stream's device. `release`, which must not throw, is called after the buffer
  /// has been dropped and its work has finished: by a later adopt() or trim(), and at the latest by
  /// Device::synchronize().
  static BasicBuffer adopt(StreamAt stream, T* data, std::size_t size, std::function<void()> release) {
    BasicBuffer buffer(stream, 0);
    buffer.span_ = detail::Access::make<BasicSpan<T, where>>(
        data, size, detail::adopt(stream, where, data, std::move(release)));
    return buffer;
  }

  /// Leaves `other` empty.
  BasicBuffer(BasicBuffer&& other) noexcept : stream_(other.stream_), span_(std::exchange(other.span_, {})) {}
  BasicBuffer& operator=(BasicBuffer&& other) noexcept {
    BasicBuffer taken(std::move(other));
    stream_ = taken.stream_;
    std::swap(span_, taken.span_);
    return *this;
  }
  ~BasicBuffer() { detail::release(detail::Access::state(span_).block); }

  [[nodiscard]] const Stream& stream() const noexcept { return stream_; }
  [[nodiscard]] Device device() const noexcept { return stream_.device(); }

  [[nodiscard]] T* data() noexcept { return span_.data(); }
  [[nodiscard]] const T* data() const noexcept { return span_.data(); }
  [[nodiscard]] std::size_t size() const noexcept { return span_.size(); }
  [[nodiscard]] std::size_t size_bytes() const noexcept { return span_.size_bytes(); }
  [[nodiscard]] bool empty() const noexcept { return span_.empty(); }

  [[nodiscard]] BasicSpan<T, where> span() noexcept { return span_; }
  [[nodiscard]] BasicSpan<const T, where> span() const noexcept { return span_; }
  operator BasicSpan<T, where>() noexcept { return span_; }
  operator BasicSpan<const T, where>() const noexcept { return span_; }

  /// As BasicSpan's.
  [[nodiscard]] auto subspan(std::size_t offset, std::size_t count) { return span().subspan(offset, count); }
  [[nodiscard]] auto subspan(std::size_t offset, std::size_t count) const {
    return span().subspan(offset, count);
  }
  auto used_on(StreamAt stream) { return span().used_on(stream); }
  auto used_on(StreamAt stream) const { return span().used_on(stream); }  // NOLINT(modernize-use-nodiscard)

  // The host may touch pinned memory alone.
  // clang-format off
  T& operator[](std::size_t index) noexcept requires(where == MemorySpace::pinned) { return span_[index]; }
  const T& operator[](std::size_t index) const noexcept requires(where == MemorySpace::pinned) { return span_[index]; }
  [[nodiscard]] T* begin() noexcept requires(where == MemorySpace::pinned) { return data(); }
  [[nodiscard]] T* end() noexcept requires(where == MemorySpace::pinned) { return data() + size(); }
  [[nodiscard]] const T* begin() const noexcept requires(where == MemorySpace::pinned) { return data(); }
  [[nodiscard]] const T* end() const noexcept requires(where == MemorySpace::pinned) { return data() + size(); }
  // clang-format on

 private:
  Stream stream_;
  BasicSpan<T, where> span_;
};

template <class T>
using DeviceBuffer = BasicBuffer<T, MemorySpace::device>;

/// Page-locked host memory. The host may use it at once; copies to and from it do not block.
template <class T>
using PinnedBuffer = BasicBuffer<T, MemorySpace::pinned>;

}  // namespace polygpu
