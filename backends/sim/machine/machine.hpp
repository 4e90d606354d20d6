// The simulated machine, and api(), which every runtime call runs in.
#pragma once

#include <polygpu/sim/runtime_api.h>

#include <atomic>
#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <new>
#include <string>
#include <system_error>
#include <type_traits>

#include "sim/kernel/host_shortage.hpp"
#include "sim/machine/address_space.hpp"
#include "sim/machine/capture.hpp"
#include "sim/machine/config.hpp"
#include "sim/machine/device.hpp"
#include "sim/machine/engine.hpp"
#include "sim/machine/graph.hpp"

namespace polygpu::sim {

/// Thrown inside a runtime call to make it return `error`.
struct ApiError {
  Error error;
};

inline void require(bool condition, Error otherwise = polygpuSimErrorInvalidValue) {
  if (!condition) throw ApiError{otherwise};
}

/// Owns the objects behind one kind of handle. Handles are never reused, so a stale one is always noticed.
/// Machine::mutex guards it.
template <class Handle, class Object>
class HandleTable {
 public:
  Handle add(std::shared_ptr<Object> object) {
    last_handle_ += handle_spacing;
    const auto handle = reinterpret_cast<Handle>(last_handle_);  // NOLINT(performance-no-int-to-ptr)
    objects_.emplace(handle, std::move(object));
    return handle;
  }

  [[nodiscard]] const std::shared_ptr<Object>& at(
      Handle handle, Error if_unknown = polygpuSimErrorInvalidResourceHandle) const {
    const auto found = objects_.find(handle);
    require(found != objects_.end(), if_unknown);
    return found->second;
  }

  [[nodiscard]] bool contains(Handle handle) const { return objects_.contains(handle); }

  void remove(Handle handle, Error if_unknown = polygpuSimErrorInvalidResourceHandle) {
    require(objects_.erase(handle) == 1, if_unknown);
  }

  template <class Visit>
  void for_each(Visit visit) const {
    for (const auto& entry : objects_) visit(*entry.second);
  }

  template <class IsUnwanted>
  void remove_if(IsUnwanted is_unwanted) {
    std::erase_if(objects_, [&](const auto& entry) { return is_unwanted(*entry.second); });
  }

 private:
  // Handles look like aligned pointers, and stay clear of the default streams' special values.
  static constexpr std::uintptr_t handle_spacing = 16;
  static constexpr std::uintptr_t handle_base = 0x1000;

  std::map<Handle, std::shared_ptr<Object>> objects_;
  std::uintptr_t last_handle_ = handle_base;
};

/// The machine that the environment describes. If that is malformed it has no devices, and `error` says why.
Config read_config(std::string& error);

/// Owns all that the simulated runtime knows: devices, memory, streams and the other handles. It is made at
/// the first call and never destroyed. Host threads and the streams' workers share it under `mutex`. Only
/// the atomics, and what never changes, is read without that: `config_error`, `limits`, the list of devices,
/// and `config` but for the counts of its link faults.
struct Machine {
  static Machine& instance();
  /// Null until the first call of instance().
  static Machine* if_made() noexcept;

  std::string config_error;  ///< Why POLYGPU_SIM was refused, if it was.
  Config config;
  Limits limits = limits_of(config.vendor);
  std::mutex mutex;
  Engine engine{mutex, config};
  std::deque<Device> devices;
  AddressSpace memory;
  HandleTable<polygpuSimStream_t, Stream> streams;
  HandleTable<polygpuSimEvent_t, Event> events;
  HandleTable<polygpuSimGraph_t, Graph> graphs;
  HandleTable<polygpuSimGraphNode_t, GraphNode> graph_nodes;
  HandleTable<polygpuSimUserObject_t, UserObject> user_objects;
  HandleTable<polygpuSimGraphExec_t, Executable> executables;
  HandleTable<polygpuSimMemPool_t, MemoryPool> pools;
  std::uint64_t allocations = 0;                        ///< Attempts so far, which `fail_alloc=` counts.
  std::uint64_t captures = 0;                           ///< Those begun so far.
  std::atomic<Error> closed = polygpuSimSuccess;        ///< Set at exit, and in the child of a fork.
  std::atomic<Error> kernel_fault = polygpuSimSuccess;  ///< On AMD: once set, every call returns it.

  [[nodiscard]] bool have_direct_link(const Device& one, const Device& other) const;
  /// Counts a transfer over a direct link, and says what goes wrong with it.
  std::optional<LinkFault::Kind> count_link_transfer(const Device& from, const Device& to);

 private:
  Machine();
};

/// What the runtime keeps for each thread that calls it.
struct HostThread {
  int device = 0;
  Error last_error = polygpuSimSuccess;
  bool null_stream_is_own = false;
  polygpuSimStreamCaptureMode capture_mode = polygpuSimStreamCaptureModeGlobal;
};
HostThread& host_thread() noexcept;

/// One runtime call, on the calling thread's stack. It holds Machine::mutex except while it waits, and hides
/// the simulator's own accesses and locks from the checker. Its members throw ApiError.
class Call {
 public:
  Call();

  [[nodiscard]] bool is_amd() const { return machine.config.is_amd(); }
  /// The error that the simulated vendor gives for a fault on which the two disagree.
  [[nodiscard]] Error by_vendor(Error nvidia, Error amd) const { return is_amd() ? amd : nvidia; }

  Device& device(int ordinal, Error if_unknown = polygpuSimErrorInvalidDevice);
  /// The calling thread's device, started and not lost.
  Device& current_device();
  /// ROCm 6's error for a stale handle depends on the call. ROCm 7 crashes, which we do not imitate.
  std::shared_ptr<Stream> stream(polygpuSimStream_t handle,
                                 Error if_stale_on_amd = polygpuSimErrorContextIsDestroyed);
  /// Even one of a lost device.
  std::shared_ptr<Stream> stream_in_any_state(polygpuSimStream_t handle,
                                              Error if_stale_on_amd = polygpuSimErrorContextIsDestroyed);

  /// Queues work under the legacy default stream's rules, and returns its end; or adds it to the stream's
  /// capture.
  Marker enqueue(Stream& stream, Work work, std::vector<Marker> after = {});
  Marker enqueue_outside_capture(Stream& stream, Work work, std::vector<Marker> after = {});
  /// What a wait for the stream waits for: the default stream stands for the blocking ones, too.
  std::vector<Marker> ends_of(Stream& stream);
  void wait(const Marker& marker);
  bool poll(const Marker& marker);
  void synchronize(Stream& stream);
  void synchronize(Device& device);
  /// What the vendors do after each wait: the device's pools release what they hold beyond their thresholds.
  void release_pool_surplus(const Device& device);
  /// Like synchronize, but refuses nothing, and gives up on what a hung link holds up.
  void drain(const Device& device);
  /// Like drain, for a wait that a vendor would not make. The checker takes it to order nothing.
  void drain_without_ordering(const Device& device);
  /// For calls that a capture forbids unless its mode, or the calling thread's, is relaxed.
  void require_no_strict_capture() const;
  /// For a copy or a fill that returns when it is done, which under HIP spoils the captures of all threads.
  void require_no_capture_on_amd() const;

  const backend::Unobserved unobserved;
  Machine& machine;
  Lock lock;

 private:
  /// Tells the checker that the calling thread has seen the marker reached.
  void note_reached(const Marker& reached) const;
};

/// For the checker's reports: notes the caller's place in the program, unless the work has one.
void note_where_queued(Work& work);
/// A stream's callback, with the output of earlier kernels printed first. AMD's never runs after a kernel's
/// fault.
Work as_callback(std::function<void()> function);

/// Creates the device's context, unless it has one.
void start_device(Device& device);
void require_healthy(const Device& device);
/// Gives the process or the other devices what the vendor's runtime has in store for a kernel that has
/// faulted.
void spread_kernel_fault(Error fault);

/// Updates the calling thread's last error by the vendor's rule, and returns `error`.
Error note_result(Error error) noexcept;

/// Runs the body of a runtime call, which returns nothing or an error, or throws an ApiError.
template <class Body>
Error api(Body body) noexcept {
  try {
    Call call;
    if constexpr (std::is_void_v<decltype(body(call))>) {
      body(call);
      return note_result(polygpuSimSuccess);
    } else {
      return note_result(body(call));
    }
  } catch (const ApiError& failure) {
    return note_result(failure.error);
  } catch (const std::system_error&) {  // a thread could not be started
    return note_result(report_host_shortage(polygpuSimErrorMemoryAllocation));
  } catch (const std::exception&) {  // the host has run out of memory
    return note_result(polygpuSimErrorMemoryAllocation);
  }
}

inline std::size_t saturating_product(std::size_t one, std::size_t other) {
  return other != 0 && one > SIZE_MAX / other ? SIZE_MAX : one * other;
}

/// What a call's pointer argument points to. Null is an invalid value.
template <class T>
T& output(T* pointer) {
  require(pointer != nullptr);
  return *pointer;
}

}  // namespace polygpu::sim
