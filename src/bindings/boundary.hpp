// What stands between C and the library: handles that can be checked, and codes in the place of exceptions.
#pragma once

#include <polygpu/polygpu.h>

#include <polygpu/buffer.hpp>
#include <polygpu/device_group.hpp>
#include <polygpu/distribution.hpp>
#include <polygpu/event.hpp>

#include <chrono>
#include <memory>
#include <optional>
#include <stdexcept>
#include <typeinfo>

#include "runtime/device/operation.hpp"

namespace polygpu::capi {

/// For the codes that no ErrorKind has.
struct CodedError : std::runtime_error {
  CodedError(int its_code, const std::string& message) : std::runtime_error(message), code(its_code) {}
  int code;
};

/// The C error code of the exception that is being handled. Its message becomes the thread's last error.
int code_of_exception() noexcept;
void require_initialized();

/// The frame of every C function: runs `body`, and turns what it throws into an error code.
template <class Body>
int guarded(Body body) noexcept {
  try {
    require_initialized();
    body();
    return POLYGPU_OK;
  } catch (...) {
    return code_of_exception();
  }
}

/// What an argument points to. Throws an error that names it if it is NULL.
template <class T>
T& required(T* pointer, const char* name) {
  if (pointer == nullptr) detail::reject('\'', name, "' is NULL");
  return *pointer;
}

/// An array argument, which may be NULL only if it is empty.
template <class T>
std::span<T> array_of(T* first, std::size_t count, const char* name) {
  if (count != 0) required(first, name);
  return {first, count};
}

/// Returns `value`, or throws if it lies outside `first` to `last`.
int require_in_range(int value, int first, int last, const char* name);
/// None for POLYGPU_FOREVER.
std::optional<std::chrono::nanoseconds> timeout_of(double seconds);

/// Device or pinned memory behind a polygpu_buffer. Copies share it, and the last one frees it.
struct Buffer {
  std::shared_ptr<void> owner;
  detail::Region memory;

  template <MemorySpace space>
  static Buffer make(const Stream& stream, std::size_t bytes) {
    auto made = std::make_shared<BasicBuffer<std::byte, space>>(StreamAt(stream, {}), bytes);
    return {made, detail::region_of(*made)};
  }

  /// Throws unless the part lies inside.
  [[nodiscard]] detail::Region part(std::size_t offset, std::size_t bytes) const;
};

// A handle is a number that is never used again, so a stale one is always noticed.

void* add_object(const std::type_info& kind, std::shared_ptr<void> object);
/// Both throw unless `handle` is alive and of that kind. `name` is for the message.
std::shared_ptr<void> find_object(const std::type_info& kind, const char* name, const void* handle);
void remove_object(const std::type_info& kind, const char* name, const void* handle);

/// Specialised for each handle: its `Object`, and its `name` in messages.
template <class Handle>
struct HandleTraits;

#define POLYGPU_HANDLE(noun, type)             \
  template <>                                  \
  struct HandleTraits<polygpu_##noun> {        \
    using Object = type;                       \
    static constexpr const char* name = #noun; \
  }

POLYGPU_HANDLE(group, DeviceGroup);
POLYGPU_HANDLE(stream, Stream);
POLYGPU_HANDLE(event, Event);
POLYGPU_HANDLE(buffer, Buffer);
POLYGPU_HANDLE(distribution, Distribution);

/// The object lasts as long as the result, even if another thread destroys the handle.
template <class Handle>
auto get(Handle handle) {
  return std::static_pointer_cast<typename HandleTraits<Handle>::Object>(
      find_object(typeid(Handle), HandleTraits<Handle>::name, handle));
}

template <class Handle>
Handle add(typename HandleTraits<Handle>::Object object) {
  return static_cast<Handle>(
      add_object(typeid(Handle), std::make_shared<typename HandleTraits<Handle>::Object>(std::move(object))));
}

/// `*handle` becomes one for what `make` returns, or NULL.
template <class Handle, class Make>
int create(Handle* handle, Make make) noexcept {
  if (handle != nullptr) *handle = nullptr;
  return guarded([&] {
    Handle& result = required(handle, HandleTraits<Handle>::name);
    result = add<Handle>(make());
  });
}

template <class Handle>
int destroy(Handle handle) noexcept {
  return guarded([&] { remove_object(typeid(Handle), HandleTraits<Handle>::name, handle); });
}

}  // namespace polygpu::capi
