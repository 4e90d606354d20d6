// Primary contexts, and green contexts as partitions. Shared with the hip backend on an NVIDIA GPU.
#include "cuda/driver.hpp"
#include "seam/backend.hpp"

namespace polygpu::backend {

using nvidia::status_of;

// Since CUDA 12, selecting a device creates its context, which costs hundreds of megabytes and may be
// refused.
Status restore_device(Ordinal device) noexcept {
  static const auto read_state = POLYGPU_DRIVER_FUNCTION(cuDevicePrimaryCtxGetState);
  static const auto set_current = POLYGPU_DRIVER_FUNCTION(cuCtxSetCurrent);
  unsigned flags = 0;
  int started = 1;
  if (read_state != nullptr && set_current != nullptr)
    read_state(static_cast<CUdevice>(device), &flags, &started);
  if (started != 0) return select_device(device);
  return status_of(set_current(nullptr));
}

void prepare_for_exit() noexcept {}

#if CUDA_VERSION >= 12050

namespace {

/// The driver's functions, null where it is too old. It never changes, so any thread may use it.
struct GreenContexts {
  decltype(cuDeviceGetDevResource)* read = POLYGPU_DRIVER_FUNCTION(cuDeviceGetDevResource);
  decltype(cuDevSmResourceSplitByCount)* split = POLYGPU_DRIVER_FUNCTION(cuDevSmResourceSplitByCount);
  decltype(cuDevResourceGenerateDesc)* describe = POLYGPU_DRIVER_FUNCTION(cuDevResourceGenerateDesc);
  decltype(cuGreenCtxCreate)* create = POLYGPU_DRIVER_FUNCTION(cuGreenCtxCreate);
  decltype(cuGreenCtxStreamCreate)* create_stream = POLYGPU_DRIVER_FUNCTION(cuGreenCtxStreamCreate);

  [[nodiscard]] bool are_available() const noexcept {
    return read && split && describe && create && create_stream;
  }
};

const GreenContexts& green_contexts() {
  static const GreenContexts functions;
  return functions;
}

// The driver rounds a size up to its own granule, so the largest size that yields enough groups is found by
// trying. Groups that keep clusters together come first: cuBLAS's fastest kernels need them.
bool split_evenly(const CUdevResource& whole, std::vector<CUdevResource>& groups) {
  const auto wanted = static_cast<unsigned>(groups.size());
  for (unsigned size = whole.sm.smCount / wanted; size > 0; --size) {
    for (const unsigned flags : {0U, unsigned{CU_DEV_SM_RESOURCE_SPLIT_IGNORE_SM_COSCHEDULING}}) {
      unsigned made = wanted;
      const CUresult result = green_contexts().split(groups.data(), &made, &whole, nullptr, flags, size);
      if (result == CUDA_SUCCESS && made == wanted) return true;
    }
  }
  return false;
}

}  // namespace

Status split_device(int count, std::vector<Partition>& partitions) {
  const GreenContexts& green = green_contexts();
  if (!green.are_available()) return unsupported("partitions need a driver for CUDA 12.5 or later");
  Ordinal ordinal{};
  if (const Status status = current_device(ordinal); !status.ok()) return status;
  const auto device = static_cast<CUdevice>(ordinal);

  CUdevResource whole{};
  if (const CUresult result = green.read(device, &whole, CU_DEV_RESOURCE_TYPE_SM)) return status_of(result);
  std::vector<CUdevResource> groups(static_cast<std::size_t>(count));
  if (!split_evenly(whole, groups)) return unsupported("the GPU has too few multiprocessors for that many");

  for (CUdevResource& group : groups) {
    CUdevResourceDesc description = nullptr;
    CUgreenCtx context = nullptr;
    CUresult result = green.describe(&description, &group, 1);
    if (result == CUDA_SUCCESS)
      result = green.create(&context, description, device, CU_GREEN_CTX_DEFAULT_STREAM);
    if (result != CUDA_SUCCESS) return status_of(result);
    partitions.push_back({reinterpret_cast<OpaquePartition*>(context), static_cast<int>(group.sm.smCount)});
  }
  return {};
}

Status create_stream(const Partition& partition, int priority, Stream& stream) noexcept {
  CUstream created = nullptr;
  const CUresult result = green_contexts().create_stream(
      &created, reinterpret_cast<CUgreenCtx>(partition.handle), CU_STREAM_NON_BLOCKING, priority);
  stream = reinterpret_cast<Stream>(created);
  return status_of(result);
}

#else

constexpr const char* toolkit_too_old = "partitions need a build with CUDA 12.5 or later";

Status split_device(int, std::vector<Partition>&) { return unsupported(toolkit_too_old); }

Status create_stream(const Partition&, int, Stream&) noexcept { return unsupported(toolkit_too_old); }

#endif

}  // namespace polygpu::backend
