#pragma once

#include <polygpu/span.hpp>

#include <cstddef>
#include <functional>
#include <type_traits>
#include <utility>

namespace polygpu {

namespace detail {
/// In bytes. It is what the vendors' allocators promise.
inline constexpr std::size_t buffer_alignment = 256;

Region allocate(const StreamAt& stream, MemorySpace space, std::size_t count, std::size_t element_bytes);
Origin adopt(const StreamAt& stream, MemorySpace space, void* data, std::function<void()> release);
void release(Block* block) noexcept;
}  // namespace detail

/// Owns an array in device or pinned memory. Use it under the names DeviceBuffer and PinnedBuffer.
///
/// You may destroy a buffer while work on it is still queued. Its memory is reused only after its own stream
/// has finished that work, and so has every other stream that used it through copy(), fill(), a span argument
/// of launch() or used_on().
template <class T, MemorySpace where>
class BasicBuffer {
  static_assert(std::is_trivially_copyable_v<T> && !std::is_const_v<T>, "elements are moved as bytes");
  static_assert(alignof(T) <= detail::buffer_alignment, "allocations are aligned to 256 bytes");

 public:
  using value_type = T;
  static constexpr MemorySpace space = where;

  /// Allocates `size` uninitialized elements from a pool of the stream's device. Throws OutOfMemory if it
  /// cannot.
  BasicBuffer(StreamAt stream, std::size_t size) : stream_(stream.stream) {
    const detail::Region memory = detail::allocate(stream, where, size, sizeof(T));
    span_ = detail::Access::make<BasicSpan<T, where>>(reinterpret_cast<T*>(memory.data), size, memory.origin);
  }

  /// Takes ownership of memory that you allocated for the stream's device. `release`, which must not throw,
  /// is called once the buffer has been destroyed and its work has finished: by a later adopt() or
  /// MemoryPool::trim(), and at the latest by Device::synchronize().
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

  /// A view of `count` elements from `offset` on. Throws if they do not lie inside.
  [[nodiscard]] auto subspan(std::size_t offset, std::size_t count) { return span().subspan(offset, count); }
  [[nodiscard]] auto subspan(std::size_t offset, std::size_t count) const {
    return span().subspan(offset, count);
  }
  /// Declares that a kernel on another stream will use the buffer, and returns its span. See
  /// BasicSpan::used_on().
  auto used_on(StreamAt stream) { return span().used_on(stream); }
  auto used_on(StreamAt stream) const { return span().used_on(stream); }  // NOLINT(modernize-use-nodiscard)

  // Only pinned memory can be indexed or iterated over on the host.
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

/// Memory on a device. The host reaches it through copy() and fill().
template <class T>
using DeviceBuffer = BasicBuffer<T, MemorySpace::device>;

/// Page-locked host memory. The host may use it as soon as it is allocated, and copies between it and a
/// device do not block.
template <class T>
using PinnedBuffer = BasicBuffer<T, MemorySpace::pinned>;

}  // namespace polygpu
