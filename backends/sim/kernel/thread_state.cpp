// What a host thread knows of the block that it runs. The headers say what each is for.
#include <polygpu/sim/control_flow.hpp>
#include <polygpu/sim/kernel.hpp>
#include <polygpu/sim/ptx_state.hpp>

namespace polygpu::sim {

constinit thread_local uint3 threadIdx{};
constinit thread_local uint3 blockIdx{};
constinit thread_local dim3 blockDim{};
constinit thread_local dim3 gridDim{};
constinit thread_local int warpSize = 32;
constinit thread_local unsigned char* dynamic_shared = nullptr;
constinit thread_local Threads block_threads = Threads::none;
constinit thread_local const char* running_kernel = nullptr;
constinit thread_local BlockRunner* current_runner = nullptr;
constinit thread_local bool has_done_more_than_wait = false;
constinit thread_local bool lanes_are_in_lockstep = false;
constinit thread_local bool carry_flags[max_block_width] = {};
constinit thread_local PathLevel* PathLevel::innermost = nullptr;

}  // namespace polygpu::sim
