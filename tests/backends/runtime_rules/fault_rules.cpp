// Launches that are refused, and kernels that fault.
#include <polygpu/backend/kernel_language.hpp>

#include "fixtures.hpp"

namespace rules {
namespace {

__global__ void idle_kernel() {}
__global__ void __launch_bounds__(64) bounded_kernel() {}

__global__ void fault_kernel([[maybe_unused]] int* nowhere) {
#ifdef POLYGPU_BACKEND_SIM
  polygpu::sim::fault(polygpuSimErrorIllegalAddress);
#else
  *nowhere = 1;
#endif
}

/// Returns once the runtime has heard of the fault.
void fault_on(GPU(Stream_t) stream) {
  fault_kernel<<<1, 1, 0, stream>>>(nullptr);
  soon([&] { return GPU(StreamQuery)(stream) != GPU(ErrorNotReady); });
}

// From CUDA 13 on, a launch has no error of its own for that. The simulator is CUDA 12.
#if defined(POLYGPU_BACKEND_CUDA) && CUDART_VERSION >= 13000
constexpr std::string_view bad_shape_on_cuda = "InvalidValue";
#else
constexpr std::string_view bad_shape_on_cuda = "InvalidConfiguration";
#endif

constexpr Rule table[] = {
    {.name = "a launch with no blocks",
     .observe =
         [] {
           idle_kernel<<<0, 1>>>();
           note(GPU(GetLastError)());
         },
     .cuda = bad_shape_on_cuda,
     .rocm_6 = "InvalidValue",
     .rocm_7 = "InvalidConfiguration"},
    {.name = "a launch with too large a block",
     .observe =
         [] {
           idle_kernel<<<1, 2048>>>();
           note(GPU(GetLastError)());
         },
     .cuda = bad_shape_on_cuda,
     .rocm_6 = "InvalidValue",
     .rocm_7 = "InvalidConfiguration"},
    {.name = "a launch beyond the kernel's launch bounds",
     .observe =
         [] {
           bounded_kernel<<<1, 128>>>();
           note(GPU(GetLastError)());
           note(GPU(DeviceSynchronize)());
         },
     .cuda = "InvalidValue, Success",
     .rocm_6 = "LaunchFailure, Success"},
    {.name = "a launch with too much shared memory",
     .observe =
         [] {
           idle_kernel<<<1, 1, 1 << 20>>>();
           note(GPU(GetLastError)());
         },
     .cuda = "InvalidValue"},
    {.name = "the wait for a kernel that faults",
     .observe =
         [] {
           GPU(Stream_t) stream = new_stream();
           fault_kernel<<<1, 1, 0, stream>>>(nullptr);
           note(GPU(StreamSynchronize)(stream));
         },
     .cuda = "IllegalAddress",
     .rocm_6 = "the process dies",
     .rocm_7 = "IllegalAddress"},
    {.name = "the wait for an event after a kernel that faults",
     .observe =
         [] {
           GPU(Stream_t) stream = new_stream();
           GPU(Event_t) event = new_event();
           fault_kernel<<<1, 1, 0, stream>>>(nullptr);
           static_cast<void>(GPU(EventRecord)(event, stream));
           note(GPU(EventSynchronize)(event));
         },
     .cuda = "IllegalAddress",
     .rocm_6 = "the process dies",
     .rocm_7 = "IllegalAddress"},
    {.name = "the device after a fault",
     .observe =
         [] {
           GPU(Stream_t) other = new_stream();
           fault_on(new_stream());
           note(GPU(GetLastError)());
           note(GPU(GetLastError)());
           note(GPU(StreamQuery)(other));
           void* memory = nullptr;
           note(GPU(Malloc)(&memory, 1));
         },
     .cuda = "IllegalAddress, Success, IllegalAddress, IllegalAddress",
     .rocm_6 = "the process dies",
     .rocm_7 = "IllegalAddress, IllegalAddress, IllegalAddress, IllegalAddress"},
    {.name = "a callback behind a kernel that faults",
     .observe =
         [] {
           static std::atomic<int> told = -1;
           GPU(Stream_t) stream = new_stream();
           // CUDA loads a kernel when it is first named, and would then wait for the callback.
           GPU(FuncAttributes) attributes{};
           prepare(GPU(FuncGetAttributes)(&attributes, reinterpret_cast<const void*>(fault_kernel)));
           BlockingCallback start(stream);
           fault_kernel<<<1, 1, 0, stream>>>(nullptr);
           const auto tell = [](GPU(Stream_t), GPU(Error_t) error, void*) { told = error; };
           prepare(GPU(StreamAddCallback)(stream, tell, nullptr, 0));
           start.open();
           static_cast<void>(GPU(StreamSynchronize)(stream));
           if (!soon([] { return told >= 0; })) return note("never runs");
           note(static_cast<GPU(Error_t)>(told.load()));
         },
     .cuda = "IllegalAddress",
     .rocm_6 = "the process dies",
     .rocm_7 = "never runs"},
    {.name = "questions after a fault",
     .observe =
         [] {
           fault_on(new_stream());
           int answer = 0;
           note(GPU(GetDeviceCount)(&answer));
           note(GPU(GetDevice)(&answer));
           note(GPU(SetDevice)(0));
         },
     .cuda = "Success, Success, Success",
     .rocm_6 = "the process dies",
     .rocm_7 = "IllegalAddress, IllegalAddress, IllegalAddress"},
    {.name = "another device after a fault",
     .observe =
         [] {
           prepare(GPU(SetDevice)(1));
           GPU(Stream_t) elsewhere = new_stream();
           prepare(GPU(SetDevice)(0));
           fault_on(new_stream());
           note(GPU(SetDevice)(1));
           note(GPU(StreamSynchronize)(elsewhere));
         },
     .cuda = "Success, Success",
     .rocm_6 = "the process dies",
     .rocm_7 = "IllegalAddress, IllegalAddress",
     .devices = 2},
};

}  // namespace

std::span<const Rule> fault_rules() { return table; }

}  // namespace rules
