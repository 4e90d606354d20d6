#include "bindings/boundary.hpp"

#include <polygpu/version.hpp>

#include <algorithm>
#include <atomic>
#include <map>
#include <mutex>

namespace polygpu::capi {
namespace {

struct Entry {
  const std::type_info* kind;
  std::shared_ptr<void> object;
};

struct Handles {
  backend::PrivateMutex mutex;
  std::atomic<int> initializations = 0;
  std::uintptr_t last = 0x1000;
  std::map<std::uintptr_t, Entry> entries;
};

Handles& handles() {
  static Handles& kept = *new Handles;
  return kept;
}

thread_local std::string last_error;

int remember(int code, const char* message) noexcept {
  try {
    last_error = message;
  } catch (const std::bad_alloc&) {
    last_error.clear();
  }
  return code;
}

static_assert(POLYGPU_ERROR_INVALID_ARGUMENT == -1 - static_cast<int>(ErrorKind::invalid_argument) &&
              POLYGPU_ERROR_VENDOR == -1 - static_cast<int>(ErrorKind::vendor));

}  // namespace

int code_of_exception() noexcept {
  try {
    throw;
  } catch (const Error& error) {
    return remember(-1 - static_cast<int>(error.kind()), error.what());
  } catch (const Failure& failure) {
    return remember(failure.code, failure.what());
  } catch (const std::bad_alloc&) {
    return remember(POLYGPU_ERROR_OUT_OF_MEMORY, "out of host memory");
  } catch (const std::exception& error) {
    return remember(POLYGPU_ERROR_INTERNAL, error.what());
  } catch (...) {
    return remember(POLYGPU_ERROR_INTERNAL, "an unknown exception");
  }
}

void require_initialized() {
  if (handles().initializations.load(std::memory_order_relaxed) == 0)
    throw Error(ErrorKind::bad_state, "call polygpu_init() first");
}

int within(int value, int first, int last, const char* name) {
  if (value < first || value > last)
    detail::reject('\'', name, "' is ", value, ", but must be from ", first, " to ", last);
  return value;
}

std::optional<std::chrono::nanoseconds> timeout_of(double seconds) {
  constexpr double decades = 1e9;
  if (seconds == POLYGPU_FOREVER) return std::nullopt;
  if (!(seconds >= 0)) detail::reject("a timeout is POLYGPU_FOREVER, or from 0 up");
  return std::chrono::round<std::chrono::nanoseconds>(
      std::chrono::duration<double>(std::min(seconds, decades)));
}

detail::Region Buffer::part(std::size_t offset, std::size_t bytes) const {
  if (offset > memory.bytes() || bytes > memory.bytes() - offset)
    detail::reject(bytes, " bytes from ", offset, " do not lie inside a buffer of ", memory.bytes());
  return {memory.data + offset, bytes, 1, bytes, memory.space, memory.origin};
}

void* add_object(const std::type_info& kind, std::shared_ptr<void> object) {
  const std::scoped_lock lock(handles().mutex);
  handles().entries[handles().last += 16] = {&kind, std::move(object)};
  return reinterpret_cast<void*>(handles().last);  // NOLINT(performance-no-int-to-ptr)
}

std::shared_ptr<void> find_object(const std::type_info& kind, const char* name, const void* handle,
                                  bool removes) {
  const std::scoped_lock lock(handles().mutex);
  const auto found = handles().entries.find(reinterpret_cast<std::uintptr_t>(handle));
  if (found == handles().entries.end() || *found->second.kind != kind) {
    throw Failure(
        POLYGPU_ERROR_INVALID_HANDLE,
        text::concat("the ", name, handle == nullptr ? " is NULL" : " has been destroyed, or is not one"));
  }
  std::shared_ptr<void> object = found->second.object;
  if (removes) handles().entries.erase(found);
  return object;
}

}  // namespace polygpu::capi

using namespace polygpu;
using namespace polygpu::capi;

int polygpu_init() {
  if (discover().selected.empty()) return remember(POLYGPU_ERROR_NO_DEVICE, discover().problem.c_str());
  ++handles().initializations;
  return POLYGPU_OK;
}

int polygpu_shutdown() {
  return guarded([] {
    std::unique_lock lock(handles().mutex);
    // Batches first, and without the lock: they wait for their tasks, which may be using other handles.
    while (handles().initializations == 1 && !handles().entries.empty()) {
      const auto is_batch = [](const auto& entry) { return *entry.second.kind == typeid(polygpu_batch); };
      const auto batch = std::ranges::find_if(handles().entries, is_batch);
      auto leaving =
          batch != handles().entries.end() ? std::map{*batch} : std::exchange(handles().entries, {});
      handles().entries.erase(leaving.begin()->first);
      lock.unlock();
      leaving.clear();
      lock.lock();
    }
    require_initialized();
    --handles().initializations;
  });
}

const char* polygpu_last_error() { return last_error.c_str(); }

// NOLINTBEGIN(bugprone-suspicious-stringview-data-usage): both view literals
const char* polygpu_version() { return version().data(); }

const char* polygpu_backend() { return backend_name().data(); }
// NOLINTEND(bugprone-suspicious-stringview-data-usage)
