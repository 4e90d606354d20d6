// CUDA's driver API, by itself and beside the runtime. It prints the same for any number of devices.
#include <cuda.h>

#include <array>
#include <string>
#include <thread>

#include "results.hpp"

#if CUDA_VERSION >= 13000
// The signatures are CUDA 12's.
#define cuCtxCreate_v4(context, flags, device) (cuCtxCreate_v4)(context, nullptr, flags, device)
#endif

namespace {

CUcontext current_context() {
  CUcontext context = nullptr;
  SUCCEED(cuCtxGetCurrent(&context));
  return context;
}

CUdevice show_last_device() {
  int count = 0, threads = 0;
  CUdevice device = 0, none = 0, by_bus = -1;
  std::array<char, 32> bus{};
  std::array<char, 4> name{};
  std::size_t bytes = 0;
  cudaDeviceProp properties{};
  SUCCEED(cuDeviceGetCount(&count));
  SUCCEED(cuDeviceGet(&device, count - 1));
  SUCCEED(cuDeviceGetName(name.data(), name.size(), device));
  SUCCEED(cuDeviceTotalMem(&bytes, device));
  SUCCEED(cuDeviceGetAttribute(&threads, CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK, device));
  SUCCEED(cuDeviceGetPCIBusId(bus.data(), bus.size(), device));
  SUCCEED(cuDeviceGetByPCIBusId(&by_bus, bus.data()));
  CHECK(cudaGetDeviceProperties(&properties, device));
  show("a device", std::string(properties.name).substr(0, 3) == std::string(name.data(), 3),
       bytes == properties.totalGlobalMem, threads, by_bus == device, name_of(cuDeviceGet(&none, count)));
  return device;
}

void show_stack_of_contexts(CUdevice device) {
  CUcontext primary = nullptr, own = nullptr, popped = nullptr;
  CUdevice of_context = -1;
  int of_runtime = -1;
  unsigned flags = 0;
  SUCCEED(cuDevicePrimaryCtxRetain(&primary, 0));
  SUCCEED(cuCtxPushCurrent(primary));
  SUCCEED(cuCtxCreate(&own, CU_CTX_SCHED_YIELD, device));
  SUCCEED(cuCtxGetDevice(&of_context));
  SUCCEED(cuCtxGetFlags(&flags));
  CHECK(cudaGetDevice(&of_runtime));
  show("a new context", current_context() == own, own != primary, of_context == device, of_runtime == device,
       flags & CU_CTX_SCHED_MASK);

  std::thread([&] {
    SUCCEED(cuCtxSetCurrent(own));
    SUCCEED(cuCtxGetDevice(&of_context));
    show("on another thread", current_context() == own, of_context == device);
  }).join();

  SUCCEED(cuCtxPopCurrent(&popped));
  CHECK(cudaGetDevice(&of_runtime));
  show("popped", popped == own, current_context() == primary, of_runtime);
  SUCCEED(cuCtxDestroy(own));
  show("the primary one stays", name_of(cuCtxDestroy(primary)), name_of(cuDevicePrimaryCtxRelease(0)));

  CHECK(cudaSetDevice(device));
  SUCCEED(cuDevicePrimaryCtxRetain(&primary, device));
  show("the runtime's is the primary one", current_context() == primary);
}

void show_context_freeing_its_memory(CUdevice device) {
  constexpr std::size_t bytes = std::size_t{64} << 20;
  const std::size_t before = free_bytes();
  CUcontext own = nullptr;
  CUdeviceptr memory = 0;
  SUCCEED(cuCtxCreate(&own, 0, device));
  SUCCEED(cuMemAlloc(&memory, bytes));
  const std::size_t between = free_bytes();
  SUCCEED(cuCtxDestroy(own));
  show("a context frees its memory", between + bytes <= before, free_bytes() + bytes / 2 > before);
}

void show_copies() {
  std::array<unsigned short, 8> halves{};
  CUdeviceptr one = 0, other = 0;
  CUstream stream = nullptr;
  SUCCEED(cuMemAlloc(&one, sizeof halves));
  SUCCEED(cuStreamCreate(&stream, CU_STREAM_DEFAULT));
  SUCCEED(cuMemAllocAsync(&other, sizeof halves, stream));
  SUCCEED(cuMemsetD32(one, 0x00020001, 4));
  SUCCEED(cuMemsetD16Async(one + 4, 0x0103, 2, stream));
  SUCCEED(cuMemsetD8(one + 14, 0, 2));
  SUCCEED(cuMemcpyDtoDAsync(other, one, sizeof halves, stream));
  const unsigned short given = 9;
  SUCCEED(cuMemcpyHtoD(other + 8, &given, sizeof given));
  SUCCEED(cuMemcpyDtoH(halves.data(), other, sizeof halves));
  show("fills and copies", halves[0], halves[1], halves[2], halves[3], halves[4], halves[5], halves[6],
       halves[7]);

  // The last two columns of the second row, of two rows of four.
  CUDA_MEMCPY2D corner{};  // NOLINT(bugprone-invalid-enum-default-initialization)
  corner.srcMemoryType = CU_MEMORYTYPE_DEVICE;
  corner.srcDevice = other;
  corner.srcXInBytes = corner.WidthInBytes = corner.dstPitch = 4;
  corner.srcY = corner.Height = 1;
  corner.srcPitch = 8;
  corner.dstMemoryType = CU_MEMORYTYPE_HOST;
  corner.dstHost = halves.data();
  SUCCEED(cuMemcpy2D(&corner));
  show("a corner", halves[0], halves[1], halves[2]);

  show("refused", name_of(cuMemsetD32(one + 2, 0, 1)), name_of(cuMemAlloc(&one, std::size_t{1} << 50)),
       cudaGetErrorName(cudaGetLastError()));
  SUCCEED(cuMemFreeAsync(other, stream));
  SUCCEED(cuStreamDestroy(stream));
}

void show_pointer(const char* title, const void* pointer, CUdevice device) {
  unsigned type = 99, is_managed = 99;
  int owner = 99;
  std::array attributes{CU_POINTER_ATTRIBUTE_MEMORY_TYPE, CU_POINTER_ATTRIBUTE_IS_MANAGED,
                        CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL};
  std::array<void*, 3> values{&type, &is_managed, &owner};
  const auto address = reinterpret_cast<CUdeviceptr>(pointer);
  SUCCEED(cuPointerGetAttributes(attributes.size(), attributes.data(), values.data(), address));
  unsigned alone = 0;
  show(title, type, is_managed & 0xff, owner == device,
       name_of(cuPointerGetAttribute(&alone, attributes[0], address)));
}

void show_kinds_of_memory(CUdevice device) {
  const Results<int> on_device(1);
  void* pinned = nullptr;
  CUdeviceptr managed = 0, nothing = 0;
  SUCCEED(cuMemAllocHost(&pinned, 4));
  SUCCEED(cuMemAllocManaged(&managed, 4, CU_MEM_ATTACH_GLOBAL));
  show_pointer("device memory", on_device, device);
  show_pointer("pinned memory", pinned, device);
  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  show_pointer("managed memory", reinterpret_cast<void*>(managed), device);
  show_pointer("pageable memory", &device, device);
  show("no bytes", name_of(cuMemAlloc(&nothing, 0)));
  SUCCEED(cuMemFreeHost(pinned));
  SUCCEED(cuMemFree(managed));
}

void show_range_of_allocation() {
  CUdeviceptr memory = 0, first = 0, by_attribute = 0, none = 0;
  std::size_t bytes = 0, size_by_attribute = 0;
  SUCCEED(cuMemAlloc(&memory, 4096));
  SUCCEED(cuMemGetAddressRange(&first, &bytes, memory + 100));
  SUCCEED(cuPointerGetAttribute(&by_attribute, CU_POINTER_ATTRIBUTE_RANGE_START_ADDR, memory + 100));
  SUCCEED(cuPointerGetAttribute(&size_by_attribute, CU_POINTER_ATTRIBUTE_RANGE_SIZE, memory + 100));
  show("an allocation", first == memory, bytes, by_attribute == memory, size_by_attribute,
       name_of(cuMemGetAddressRange(&none, nullptr, reinterpret_cast<CUdeviceptr>(&bytes))));
  SUCCEED(cuMemFree(memory));
}

void show_context_of_cuda_13(CUdevice device) {
  CUcontext context = nullptr;
  CUctxCreateParams none{};
  SUCCEED((cuCtxCreate_v4)(&context, &none, 0, device));
  show("with parameters", current_context() == context);
  SUCCEED(cuCtxDestroy(context));
}

void show_pool(CUdevice device) {
  CUmemPoolProps properties{};
  properties.allocType = CU_MEM_ALLOCATION_TYPE_PINNED;
  properties.location = {CU_MEM_LOCATION_TYPE_DEVICE, device};
  CUmemoryPool pool = nullptr;
  CUdeviceptr memory = 0;
  cuuint64_t used = 0;
  CUmemAccess_flags access{};
  SUCCEED(cuMemPoolCreate(&pool, &properties));
  SUCCEED(cuMemAllocFromPoolAsync(&memory, 4096, pool, CU_STREAM_PER_THREAD));
  SUCCEED(cuMemPoolGetAttribute(pool, CU_MEMPOOL_ATTR_USED_MEM_CURRENT, &used));
  SUCCEED(cuMemPoolGetAccess(&access, pool, &properties.location));
  show("a pool", used, static_cast<int>(access));
  SUCCEED(cuMemFreeAsync(memory, CU_STREAM_PER_THREAD));
  SUCCEED(cuCtxSynchronize());
  SUCCEED(cuMemPoolDestroy(pool));
}

void show_order_of_streams() {
  cudaStream_t first = nullptr;
  CUstream second = nullptr;
  CUevent event = nullptr;
  CUcontext owner = nullptr;
  CUstreamCaptureStatus capture = CU_STREAM_CAPTURE_STATUS_ACTIVE;
  std::string order;
  CHECK(cudaStreamCreate(&first));
  SUCCEED(cuStreamCreateWithPriority(&second, CU_STREAM_NON_BLOCKING, 0));
  SUCCEED(cuEventCreate(&event, CU_EVENT_DISABLE_TIMING));
  SUCCEED(cuLaunchHostFunc(first, [](void* text) { *static_cast<std::string*>(text) += "first "; }, &order));
  SUCCEED(cuEventRecord(event, first));
  SUCCEED(cuStreamWaitEvent(second, event, CU_EVENT_WAIT_DEFAULT));
  const auto note_status = [](CUstream, CUresult status, void* text) {
    *static_cast<std::string*>(text) += std::to_string(status);
  };
  SUCCEED(cuStreamAddCallback(second, note_status, &order, 0));
  CHECK(cudaStreamSynchronize(second));
  SUCCEED(cuStreamGetCtx(first, &owner));
  SUCCEED(cuStreamIsCapturing(second, &capture));
  show("streams", order, name_of(cuEventQuery(event)), owner == current_context(), static_cast<int>(capture));
  SUCCEED(cuEventDestroy(event));
  SUCCEED(cuStreamDestroy(first));
  CHECK(cudaStreamDestroy(second));
}

void show_calls_by_name() {
  void* function = nullptr;
  CUdriverProcAddressQueryResult found{};
  int count = 0;
  SUCCEED(cuGetProcAddress("cuDeviceGetCount", &function, 12000, CU_GET_PROC_ADDRESS_DEFAULT, &found));
  SUCCEED(reinterpret_cast<decltype(&cuDeviceGetCount)>(function)(&count));
  const CUresult result =
      cuGetProcAddress("cuNothing", &function, 12000, CU_GET_PROC_ADDRESS_DEFAULT, &found);
  show("by name", count > 0, name_of(result), function == nullptr, static_cast<int>(found));
}

}  // namespace

int main() {
  show("flags", name_of(cuInit(1)));
  SUCCEED(cuInit(0));
  const CUdevice device = show_last_device();
  show_stack_of_contexts(device);
  show_context_freeing_its_memory(device);
  show_copies();
  show_kinds_of_memory(device);
  show_range_of_allocation();
  show_context_of_cuda_13(device);
  show_pool(device);
  show_order_of_streams();
  show_calls_by_name();
}
