#include "bindings/boundary.hpp"

#include <polygpu/version.hpp>

#include <algorithm>
#include <atomic>
#include <map>
#include <mutex>

namespace polygpu::capi {
namespace {

struct HandleEntry {
  const std::type_info* kind;
  std::shared_ptr<void> object;
};

using HandleEntries = std::map<std::uintptr_t, HandleEntry>;

// Handles look like aligned pointers, and no small integer is one.
constexpr std::uintptr_t handle_base = 0x1000;
constexpr std::uintptr_t handle_step = 16;

/// Owns the object behind every live handle. Any thread that calls the C API touches it. `mutex` guards
/// `last` and `entries`. No other lock is taken under it, and so objects are destroyed outside it.
struct HandleTable {
  backend::PrivateMutex mutex;
  std::atomic<int> initializations = 0;  ///< Calls of polygpu_init() that no polygpu_shutdown() has undone.
  std::uintptr_t last = handle_base;
  HandleEntries entries;
};

HandleTable& handle_table() {
  static HandleTable& kept = *new HandleTable;
  return kept;
}

thread_local std::string last_error;

int set_last_error(int code, const char* message) noexcept {
  try {
    last_error = message;
  } catch (const std::bad_alloc&) {
    last_error.clear();
  }
  return code;
}

/// The C codes count down from -1 in the order of ErrorKind.
constexpr int error_code_of(ErrorKind kind) { return -1 - static_cast<int>(kind); }

static_assert(POLYGPU_ERROR_INVALID_ARGUMENT == error_code_of(ErrorKind::invalid_argument) &&
              POLYGPU_ERROR_VENDOR == error_code_of(ErrorKind::vendor));

/// Call it with the table's mutex held.
HandleEntries::iterator find_handle_entry(const std::type_info& kind, const char* name, const void* handle) {
  HandleEntries& entries = handle_table().entries;
  const auto found = entries.find(reinterpret_cast<std::uintptr_t>(handle));
  if (found == entries.end() || *found->second.kind != kind) {
    throw CodedError(
        POLYGPU_ERROR_INVALID_HANDLE,
        text::concat("the ", name, handle == nullptr ? " is NULL" : " has been destroyed, or is not one"));
  }
  return found;
}

/// Takes out one batch if there is any, and otherwise everything. A batch waits for its tasks when it is
/// destroyed, and they may be using other handles.
HandleEntries take_next_to_destroy(HandleEntries& entries) {
  const auto is_batch = [](const auto& entry) { return *entry.second.kind == typeid(polygpu_batch); };
  const auto batch = std::ranges::find_if(entries, is_batch);
  if (batch == entries.end()) return std::exchange(entries, {});
  HandleEntries taken;
  taken.insert(entries.extract(batch));
  return taken;
}

}  // namespace

int code_of_exception() noexcept {
  try {
    throw;
  } catch (const Error& error) {
    return set_last_error(error_code_of(error.kind()), error.what());
  } catch (const CodedError& failure) {
    return set_last_error(failure.code, failure.what());
  } catch (const std::bad_alloc&) {
    return set_last_error(POLYGPU_ERROR_OUT_OF_MEMORY, "out of host memory");
  } catch (const std::exception& error) {
    return set_last_error(POLYGPU_ERROR_INTERNAL, error.what());
  } catch (...) {
    return set_last_error(POLYGPU_ERROR_INTERNAL, "an unknown exception");
  }
}

void require_initialized() {
  if (handle_table().initializations.load(std::memory_order_relaxed) == 0)
    throw Error(ErrorKind::bad_state, "call polygpu_init() first");
}

int require_in_range(int value, int first, int last, const char* name) {
  if (value < first || value > last)
    detail::reject('\'', name, "' is ", value, ", but must be from ", first, " to ", last);
  return value;
}

std::optional<std::chrono::nanoseconds> timeout_of(double seconds) {
  constexpr double max_seconds = 1e9;  // about 30 years, whose nanoseconds still fit 64 bits
  if (seconds == POLYGPU_FOREVER) return std::nullopt;
  if (!(seconds >= 0)) detail::reject("a timeout is POLYGPU_FOREVER, or from 0 up");
  return std::chrono::round<std::chrono::nanoseconds>(
      std::chrono::duration<double>(std::min(seconds, max_seconds)));
}

detail::Region Buffer::part(std::size_t offset, std::size_t bytes) const {
  if (offset > memory.bytes() || bytes > memory.bytes() - offset)
    detail::reject(bytes, " bytes from ", offset, " do not lie inside a buffer of ", memory.bytes());
  return {memory.data + offset, bytes, 1, bytes, memory.space, memory.origin};
}

void* add_object(const std::type_info& kind, std::shared_ptr<void> object) {
  HandleTable& table = handle_table();
  const std::scoped_lock lock(table.mutex);
  table.last += handle_step;
  table.entries[table.last] = {&kind, std::move(object)};
  return reinterpret_cast<void*>(table.last);  // NOLINT(performance-no-int-to-ptr)
}

std::shared_ptr<void> find_object(const std::type_info& kind, const char* name, const void* handle) {
  const std::scoped_lock lock(handle_table().mutex);
  return find_handle_entry(kind, name, handle)->second.object;
}

void remove_object(const std::type_info& kind, const char* name, const void* handle) {
  std::unique_lock lock(handle_table().mutex);
  const auto removed = handle_table().entries.extract(find_handle_entry(kind, name, handle));
  lock.unlock();  // before `removed` is destroyed, which may wait for a device or for tasks
}

}  // namespace polygpu::capi

using namespace polygpu;
using namespace polygpu::capi;

int polygpu_init() {
  if (discover().selected.empty()) return set_last_error(POLYGPU_ERROR_NO_DEVICE, discover().problem.c_str());
  ++handle_table().initializations;
  return POLYGPU_OK;
}

int polygpu_shutdown() {
  return guarded([] {
    HandleTable& table = handle_table();
    std::unique_lock lock(table.mutex);
    // The last shutdown destroys what is left, without the lock, which tasks that are still running may need.
    while (table.initializations == 1 && !table.entries.empty()) {
      HandleEntries leaving = take_next_to_destroy(table.entries);
      lock.unlock();
      leaving.clear();
      lock.lock();
    }
    require_initialized();
    --table.initializations;
  });
}

const char* polygpu_last_error() { return last_error.c_str(); }

// NOLINTBEGIN(bugprone-suspicious-stringview-data-usage): both view literals
const char* polygpu_version() { return version().data(); }

const char* polygpu_backend() { return backend_name().data(); }
// NOLINTEND(bugprone-suspicious-stringview-data-usage)
