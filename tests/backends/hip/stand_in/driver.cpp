#include "driver.hpp"

#include <linux/kfd_ioctl.h>

#include <array>
#include <bit>
#include <cerrno>
#include <span>
#include <string>

#include "clock.hpp"
#include "give_up.hpp"

namespace stand_in {
namespace {

constexpr auto gpu_ids = std::to_array<std::uint32_t>({STAND_IN_GPU_IDS});

/// An ioctl's argument, which converts to the structure that a request takes.
struct Arguments {
  void* pointer;

  template <class Request>
  [[nodiscard]] Request& as() const {
    return *static_cast<Request*>(pointer);
  }
};

// The first version in which waits tell the age of events.
int tell_version(kfd_ioctl_get_version_args& request) {
  request = {.major_version = 1, .minor_version = 14};
  return 0;
}

// These are the address ranges that Linux gives every GPU from gfx9 on.
int tell_apertures(kfd_ioctl_get_process_apertures_new_args& request) {
  constexpr std::uint64_t shared_memory = std::uint64_t{1} << 48;
  constexpr std::uint64_t scratch_memory = std::uint64_t{2} << 48;
  auto* next = std::bit_cast<kfd_process_device_apertures*>(request.kfd_process_device_apertures_ptr);
  for (const std::uint32_t gpu : gpu_ids) {
    *next++ = {.lds_base = shared_memory,
               .lds_limit = shared_memory + UINT32_MAX,
               .scratch_base = scratch_memory,
               .scratch_limit = scratch_memory + UINT32_MAX,
               .gpuvm_base = std::uint64_t{1} << 24,
               .gpuvm_limit = (std::uint64_t{1} << 47) - 1,
               .gpu_id = gpu,
               .pad = 0};
  }
  request.num_of_nodes = gpu_ids.size();
  return 0;
}

int tell_time(kfd_ioctl_get_clock_counters_args& request) {
  request.gpu_clock_counter = gpu_ticks();
  request.cpu_clock_counter = request.system_clock_counter = system_nanoseconds();
  request.system_clock_freq = nanoseconds_per_second;
  return 0;
}

// A negative mode asks for the present one. Pages never migrate.
int set_xnack_mode(kfd_ioctl_set_xnack_mode_args& request) {
  if (request.xnack_enabled > 0) return EPERM;
  request.xnack_enabled = 0;
  return 0;
}

}  // namespace

Driver& Driver::instance() {
  static Driver& driver = *new Driver;
  return driver;
}

int Driver::answer(unsigned long request, void* arguments) {
  const Arguments given{arguments};
  switch (request) {
    case AMDKFD_IOC_GET_VERSION: return tell_version(given.as<kfd_ioctl_get_version_args>());
    case AMDKFD_IOC_GET_PROCESS_APERTURES_NEW:
      return tell_apertures(given.as<kfd_ioctl_get_process_apertures_new_args>());
    case AMDKFD_IOC_GET_CLOCK_COUNTERS: return tell_time(given.as<kfd_ioctl_get_clock_counters_args>());
    case AMDKFD_IOC_SET_XNACK_MODE: return set_xnack_mode(given.as<kfd_ioctl_set_xnack_mode_args>());

    case AMDKFD_IOC_ALLOC_MEMORY_OF_GPU:
      return memory_.allocate(given.as<kfd_ioctl_alloc_memory_of_gpu_args>());
    case AMDKFD_IOC_FREE_MEMORY_OF_GPU: return memory_.free(given.as<kfd_ioctl_free_memory_of_gpu_args>());
    case AMDKFD_IOC_MAP_MEMORY_TO_GPU: return memory_.map(given.as<kfd_ioctl_map_memory_to_gpu_args>());
    case AMDKFD_IOC_UNMAP_MEMORY_FROM_GPU:
      return memory_.unmap(given.as<kfd_ioctl_unmap_memory_from_gpu_args>());
    case AMDKFD_IOC_AVAILABLE_MEMORY: {
      auto& question = given.as<kfd_ioctl_get_available_memory_args>();
      question.available = memory_.available_bytes(GpuId{question.gpu_id});
      return 0;
    }

    // The arguments of the three after the first begin with the event.
    case AMDKFD_IOC_CREATE_EVENT: return events_.create(given.as<kfd_ioctl_create_event_args>());
    case AMDKFD_IOC_DESTROY_EVENT: return events_.destroy(given.as<EventId>());
    case AMDKFD_IOC_SET_EVENT: return events_.set(given.as<EventId>());
    case AMDKFD_IOC_RESET_EVENT: return events_.reset(given.as<EventId>());
    case AMDKFD_IOC_WAIT_EVENTS: return events_.wait(given.as<kfd_ioctl_wait_events_args>());

    case AMDKFD_IOC_CREATE_QUEUE: return create_queue(given.as<kfd_ioctl_create_queue_args>());
    case AMDKFD_IOC_DESTROY_QUEUE: return destroy_queue(given.as<kfd_ioctl_destroy_queue_args>());

    // These matter only to kernels.
    case AMDKFD_IOC_ACQUIRE_VM:
    case AMDKFD_IOC_GET_TILE_CONFIG:
    case AMDKFD_IOC_SET_CU_MASK:
    case AMDKFD_IOC_SET_MEMORY_POLICY:
    case AMDKFD_IOC_SET_SCRATCH_BACKING_VA:
    case AMDKFD_IOC_SET_TRAP_HANDLER:
    case AMDKFD_IOC_UPDATE_QUEUE: return 0;

    // There is no debugger, and so no core file of a GPU.
    case AMDKFD_IOC_DBG_TRAP:
    case AMDKFD_IOC_RUNTIME_ENABLE: return EINVAL;

    default:
      // Its size varies. ROCr asks it about the address of a fault even where it is switched off.
      if (_IOC_NR(request) == _IOC_NR(AMDKFD_IOC_SVM)) return EINVAL;
      give_up("the driver's request " + std::to_string(_IOC_NR(request)) + " is missing");
  }
}

int Driver::create_queue(kfd_ioctl_create_queue_args& request) {
  if (request.queue_type != KFD_IOC_QUEUE_TYPE_COMPUTE_AQL) give_up("there are no DMA engines");
  const std::scoped_lock lock(mutex_);
  request.queue_id = 0;
  while (queues_.contains(request.queue_id)) ++request.queue_id;
  request.doorbell_offset = Memory::doorbell_offset + request.queue_id * sizeof(std::uint64_t);
  queues_.try_emplace(request.queue_id, memory_, events_, request);
  return 0;
}

int Driver::destroy_queue(const kfd_ioctl_destroy_queue_args& request) {
  const std::scoped_lock lock(mutex_);
  return queues_.erase(request.queue_id) == 1 ? 0 : EINVAL;
}

}  // namespace stand_in
