// Runs a program's steps as real kernels, copies and host code.
#include <cooperative_groups.h>

#include <array>
#include <cstring>
#include <stdexcept>

#include "program.hpp"

namespace oracle {
namespace {

namespace sim = polygpu::sim;

using Wide [[gnu::vector_size(16)]] = unsigned;

// Enough turns of a spin for the simulator to let another thread run.
constexpr int spins_to_yield = 8;

template <class Word>
__host__ __device__ void touch_as(unsigned char* memory, bool writes) {
  Word& word = *reinterpret_cast<Word*>(memory);
  Word value{};
  if (writes) {
    word = value;
  } else {
    value = word;
  }
  // The optimizer must keep the read.
  volatile Word kept = value;
  static_cast<void>(&kept);
}

__host__ __device__ void touch(unsigned char* memory, unsigned bytes, bool writes) {
  switch (bytes) {
    case 1: return touch_as<std::uint8_t>(memory, writes);
    case 2: return touch_as<std::uint16_t>(memory, writes);
    case 4: return touch_as<std::uint32_t>(memory, writes);
    case 8: return touch_as<std::uint64_t>(memory, writes);
    default: return touch_as<Wide>(memory, writes);
  }
}

__device__ unsigned exchange(unsigned* flag, unsigned value, Scope scope) {
  if (scope == Scope::block) return atomicExch_block(flag, value);
  return scope == Scope::device ? atomicExch(flag, value) : atomicExch_system(flag, value);
}

__device__ void fence(Scope scope) {
  if (scope == Scope::block) return __threadfence_block();
  if (scope == Scope::device) return __threadfence();
  __threadfence_system();
}

/// Returns what the flag held.
__device__ unsigned use_flag(unsigned* flag, const Step& step, unsigned number) {
  const auto scope = static_cast<sim::AtomicScope>(step.scope);
  const unsigned before = peek(flag);
  switch (step.action) {
    case Action::read: return *flag;
    case Action::load: return sim::atomic_read(flag, scope);
    case Action::volatile_load: return *static_cast<volatile unsigned*>(flag);
    case Action::exchange: return exchange(flag, number, step.scope);
    case Action::write: *flag = number; break;
    case Action::store: sim::atomic_write(flag, scope, number); break;
    default: *static_cast<volatile unsigned*>(flag) = number;
  }
  return before;
}

__global__ void interpret(Kernel kernel, const Step* steps, unsigned char* global, unsigned* seen) {
  __shared__ Wide storage[3];
  static_assert(sizeof storage >= memory_bytes);
  auto* shared = reinterpret_cast<unsigned char*>(storage);
  if (kernel.uses_shared) {
    if (threadIdx.x == 0) memset(shared, 0, memory_bytes);
    __syncthreads();
  }
  const Script script = kernel.scripts[blockIdx.x];
  for (unsigned number = script.first; number < script.end; ++number) {
    const Step step = read_step(steps, number);
    if (!step.is_for(threadIdx.x)) continue;
    unsigned char* memory = (step.is_shared ? shared : global) + step.offset;
    switch (step.action) {
      case Action::nothing: break;
      case Action::exit: return;
      case Action::fence: fence(step.scope); break;
      case Action::barrier: __syncthreads(); break;
      case Action::grid_barrier: cooperative_groups::this_grid().sync(); break;
      case Action::sync_warp: __syncwarp(step.mask); break;
      case Action::yield:
        for (int spin = 0; spin <= spins_to_yield; ++spin) sim::hint_spinning();
        break;
      default:
        if (step.is_on_flag()) {
          observe(seen, number, use_flag(reinterpret_cast<unsigned*>(memory), step, number));
        } else {
          touch(memory, step.bytes, step.action == Action::write);
        }
    }
  }
}

void require(cudaError_t error) {
  if (error != cudaSuccess) throw std::runtime_error(cudaGetErrorString(error));
}

/// The streams and events that all programs use. An event belongs to a device, so each has its own.
struct Queues {
  Queues() {
    for (unsigned stream = stream_count; stream-- > 0;) {
      require(cudaSetDevice(device_of(stream)));
      require(cudaStreamCreateWithFlags(&streams.at(stream), cudaStreamNonBlocking));
      require(cudaMalloc(&downloads.at(stream), data_bytes));
    }
    for (const int device : {1, 0}) {
      require(cudaSetDevice(device));
      for (cudaEvent_t& event : events.at(device)) require(cudaEventCreate(&event));
    }
  }

  std::array<cudaStream_t, stream_count> streams{};
  std::array<void*, stream_count> downloads{};
  std::array<std::array<cudaEvent_t, event_count>, 2> events{};
};

unsigned use_flag_on_host(unsigned* flag, Action action, unsigned number) {
  if (action == Action::load) return __atomic_load_n(flag, __ATOMIC_ACQUIRE);
  if (action == Action::exchange) return __atomic_exchange_n(flag, number, __ATOMIC_ACQ_REL);
  const unsigned before = peek(flag);
  __atomic_store_n(flag, number, __ATOMIC_RELEASE);
  return before;
}

void launch(Kernel kernel, const Step* steps, unsigned char* memory, unsigned* seen, cudaStream_t stream) {
  void* arguments[] = {&kernel, &steps, &memory, &seen};
  require(kernel.is_cooperative
              ? cudaLaunchCooperativeKernel(interpret, kernel.blocks, kernel.threads, arguments, 0, stream)
              : cudaLaunchKernel(interpret, kernel.blocks, kernel.threads, arguments, 0, stream));
}

}  // namespace

Observations run(const Program& program) {
  static const Queues queues;
  Observations seen(program.steps.size());
  unsigned char* memory = nullptr;
  require(cudaMallocManaged(&memory, memory_bytes));
  std::memset(memory, 0, memory_bytes);
  for (unsigned number = program.host.first; number < program.host.end; ++number) {
    const Step& step = program.steps[number];
    const int device = device_of(step.stream);
    cudaStream_t stream = queues.streams.at(step.stream);
    unsigned char* bytes = memory + step.offset;
    require(cudaSetDevice(device));
    switch (step.action) {
      case Action::nothing: break;
      case Action::launch:
        launch(program.kernels[step.kernel_or_event], program.steps.data(), memory, seen.data(), stream);
        break;
      case Action::fill: require(cudaMemsetAsync(bytes, 0, step.bytes, stream)); break;
      case Action::download:
        require(
            cudaMemcpyAsync(queues.downloads.at(step.stream), bytes, step.bytes, cudaMemcpyDefault, stream));
        break;
      case Action::record_event:
        require(cudaEventRecord(queues.events.at(device).at(step.kernel_or_event), stream));
        break;
      case Action::wait_for_event:
        for (const auto& events : queues.events)
          require(cudaStreamWaitEvent(stream, events.at(step.kernel_or_event)));
        break;
      case Action::synchronize: require(cudaStreamSynchronize(stream)); break;
      case Action::read:
      case Action::write: touch(bytes, step.bytes, step.action == Action::write); break;
      default: seen[number] = use_flag_on_host(reinterpret_cast<unsigned*>(bytes), step.action, number);
    }
  }
  for (cudaStream_t stream : queues.streams) require(cudaStreamSynchronize(stream));
  require(cudaFree(memory));
  return seen;
}

}  // namespace oracle
