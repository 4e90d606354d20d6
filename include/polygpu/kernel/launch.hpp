#pragma once

#include <polygpu/backend/kernel_language.hpp>
#include <polygpu/buffer.hpp>
#include <polygpu/detail/launch.hpp>
#include <polygpu/launch_shape.hpp>

#include <type_traits>
#include <utility>

namespace polygpu {

namespace detail {

template <class... Parameters>
void launch_with(const StreamAt& stream, const LaunchShape& shape, const KernelEntry& kernel,
                 Parameters... values) {
  const auto declare_use = [&]<class Value>(const Value& value) {
    if constexpr (Located<Value>) value.used_on(stream);
  };
  (declare_use(values), ...);
  // A kernel may have no parameters. Then `declare_use` is unused, and the null keeps the array from being
  // empty.
  static_cast<void>(declare_use);
  void* arguments[] = {&values..., nullptr};
  launch(stream, shape, kernel, static_cast<void**>(arguments));
}

}  // namespace detail

/// Queues a __global__ function. Arguments convert to its parameters as in a call, buffers to spans. A span
/// of another device's memory enables peer access, or throws if there is no working direct link.
template <class... Parameters, class... Arguments>
void launch(StreamAt stream, const LaunchShape& shape, void (*kernel)(Parameters...),
            Arguments&&... arguments) {
  static_assert(sizeof...(Parameters) == sizeof...(Arguments),
                "pass one argument for each parameter of the kernel");
  detail::launch_with<Parameters...>(stream, shape, detail::entry_of(kernel),
                                     std::forward<Arguments>(arguments)...);
}

/// In a kernel: the block's LaunchShape::shared_bytes, aligned to 16 bytes.
template <class T>
POLYGPU_DEVICE T* dynamic_shared() {
  return reinterpret_cast<T*>(detail::dynamic_shared_bytes());
}

}  // namespace polygpu
