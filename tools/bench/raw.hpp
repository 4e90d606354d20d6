// For the baselines, which call the vendor directly.
#pragma once

#include <polygpu/native.hpp>

#include <cstddef>
#include <stdexcept>
#include <string>

namespace bench::raw {

inline void check(POLYGPU_VENDOR(Error_t) error) {
  if (error != POLYGPU_VENDOR(Success))
    throw std::runtime_error(std::string("a baseline failed: ") + POLYGPU_VENDOR(GetErrorName)(error));
}

inline void select(polygpu::Device device) {
  check(POLYGPU_VENDOR(SetDevice)(polygpu::native_ordinal(device)));
}

/// A stream of the vendor's own making, which has the whole GPU even if the device is a partition.
inline polygpu::Stream stream_of_whole_gpu(polygpu::Device device) {
  select(device);
  polygpu::NativeStream stream = nullptr;
  check(POLYGPU_VENDOR(StreamCreateWithFlags)(&stream, POLYGPU_VENDOR(StreamNonBlocking)));
  return polygpu::adopt(device, stream);
}

inline void synchronize(polygpu::NativeStream stream) { check(POLYGPU_VENDOR(StreamSynchronize)(stream)); }

/// Makes `waiter` wait for what `awaited` has queued. The event belongs to the device of `awaited`.
inline void wait(polygpu::NativeStream waiter, polygpu::NativeStream awaited, polygpu::NativeEvent event) {
  check(POLYGPU_VENDOR(EventRecord)(event, awaited));
  check(POLYGPU_VENDOR(StreamWaitEvent)(waiter, event, 0));
}

template <class T>
void copy(T* to, const T* from, std::size_t count, POLYGPU_VENDOR(MemcpyKind) kind,
          polygpu::NativeStream stream) {
  check(POLYGPU_VENDOR(MemcpyAsync)(to, from, count * sizeof(T), kind, stream));
}

inline constexpr auto upload = POLYGPU_VENDOR(MemcpyHostToDevice);
inline constexpr auto download = POLYGPU_VENDOR(MemcpyDeviceToHost);
inline constexpr auto on_device = POLYGPU_VENDOR(MemcpyDeviceToDevice);

}  // namespace bench::raw
