// Virtual memory: addresses that are reserved, and physical memory that is mapped to them. With an argument,
// it makes the mistake of that name.
#include <hip/hip_runtime.h>

#include <algorithm>
#include <numeric>
#include <string_view>
#include <vector>

#include "results.hpp"

namespace {

__global__ void add_indices(int* values, std::size_t count, std::size_t step) {
  const std::size_t i = (blockIdx.x * blockDim.x + threadIdx.x) * step;
  if (i < count) values[i] += static_cast<int>(i);
}

int* ints_at(CUdeviceptr address) {
  return reinterpret_cast<int*>(address);  // NOLINT(performance-no-int-to-ptr)
}

CUmemAllocationProp on_device(int device) {
  CUmemAllocationProp properties{};
  properties.type = CU_MEM_ALLOCATION_TYPE_PINNED;
  properties.location = {CU_MEM_LOCATION_TYPE_DEVICE, device};
  return properties;
}

std::size_t granule() {
  const CUmemAllocationProp properties = on_device(0);
  std::size_t bytes = 0;
  SUCCEED(cuMemGetAllocationGranularity(&bytes, &properties, CU_MEM_ALLOC_GRANULARITY_MINIMUM));
  return bytes;
}

CUdeviceptr reserve(std::size_t granules) {
  CUdeviceptr range = 0;
  SUCCEED(cuMemAddressReserve(&range, granules * granule(), 0, 0, 0));
  return range;
}

CUmemGenericAllocationHandle create(std::size_t granules, int device = 0) {
  const CUmemAllocationProp properties = on_device(device);
  CUmemGenericAllocationHandle handle = 0;
  SUCCEED(cuMemCreate(&handle, granules * granule(), &properties, 0));
  return handle;
}

CUresult grant(CUdeviceptr first, std::size_t bytes, CUmemAccess_flags access, int device = 0) {
  const CUmemAccessDesc grant{{CU_MEM_LOCATION_TYPE_DEVICE, device}, access};
  return cuMemSetAccess(first, bytes, &grant, 1);
}

void map_for_use(CUdeviceptr address, CUmemGenericAllocationHandle handle) {
  SUCCEED(cuMemMap(address, granule(), 0, handle, 0));
  SUCCEED(grant(address, granule(), CU_MEM_ACCESS_FLAGS_PROT_READWRITE));
}

int read_int(CUdeviceptr address) {
  int value = 0;
  SUCCEED(cuMemcpyDtoH(&value, address, sizeof value));
  return value;
}

// As ggml's and PyTorch's pools grow. The last piece is on the last device.
void show_growing_pool() {
  constexpr std::size_t pieces = 3, step = 4099;
  int devices = 0;
  SUCCEED(cuDeviceGetCount(&devices));
  const std::size_t bytes = pieces * granule(), count = bytes / sizeof(int);
  const CUdeviceptr pool = reserve((std::size_t{32} << 30) / granule());
  for (std::size_t piece = 0; piece < pieces; ++piece) {
    const CUmemGenericAllocationHandle handle = create(1, piece + 1 == pieces ? devices - 1 : 0);
    map_for_use(pool + piece * granule(), handle);
    SUCCEED(cuMemRelease(handle));
  }
  std::vector<int> values(count, 7);
  SUCCEED(cuMemcpyHtoD(pool, values.data(), bytes));
  add_indices<<<static_cast<unsigned>(count / step / 32 + 1), 32>>>(ints_at(pool), count, step);
  CHECK(cudaMemcpy(values.data(), ints_at(pool), bytes, cudaMemcpyDefault));
  std::size_t wrong = 0;
  for (std::size_t i = 0; i < count; ++i) wrong += values[i] != static_cast<int>(i % step == 0 ? i + 7 : 7);
  cudaPointerAttributes last{};
  CHECK(cudaPointerGetAttributes(&last, ints_at(pool + bytes - 4)));
  show("a pool that grows", wrong, last.type == cudaMemoryTypeDevice, last.device == devices - 1);
  SUCCEED(cuMemUnmap(pool, bytes));
  SUCCEED(cuMemAddressFree(pool, std::size_t{32} << 30));
}

void show_two_names_for_one_memory() {
  const CUdeviceptr ring = reserve(2);
  const CUmemGenericAllocationHandle handle = create(1);
  map_for_use(ring, handle);
  map_for_use(ring + granule(), handle);
  SUCCEED(cuMemsetD32(ring + granule() - 4, 11, 2));
  SUCCEED(cuCtxSynchronize());
  show("a ring", read_int(ring), read_int(ring + 2 * granule() - 4));

  SUCCEED(cuMemUnmap(ring, 2 * granule()));
  map_for_use(ring + granule(), handle);
  show("mapped again", read_int(ring + granule()));
  SUCCEED(cuMemUnmap(ring + granule(), granule()));
  SUCCEED(cuMemRelease(handle));
  SUCCEED(cuMemAddressFree(ring, 2 * granule()));
}

void show_life_of_memory() {
  constexpr std::size_t granules = 32;
  const std::size_t bytes = granules * granule(), before = free_bytes();
  const auto is_held = [&] { return free_bytes() + bytes / 2 < before; };
  const CUdeviceptr range = reserve(granules);
  const bool after_reserving = is_held();
  CUmemGenericAllocationHandle handle = create(granules), again = 0;
  const bool after_creating = is_held();
  SUCCEED(cuMemMap(range, bytes, 0, handle, 0));
  SUCCEED(cuMemRelease(handle));
  const bool after_releasing = is_held();
  SUCCEED(cuMemRetainAllocationHandle(&again, ints_at(range + 100)));
  SUCCEED(cuMemUnmap(range, bytes));
  const bool after_unmapping = is_held();
  CUmemAllocationProp properties{};
  SUCCEED(cuMemGetAllocationPropertiesFromHandle(&properties, again));
  SUCCEED(cuMemRelease(again));
  show("held", after_reserving, after_creating, after_releasing, after_unmapping, is_held());
  show("retained", again == handle, properties.type == CU_MEM_ALLOCATION_TYPE_PINNED, properties.location.id);
  SUCCEED(cuMemAddressFree(range, bytes));
}

void show_refused_sizes() {
  const std::size_t unit = granule();
  const CUmemAllocationProp usual = on_device(0), elsewhere = on_device(99), blank{};
  CUdeviceptr range = 0;
  CUmemGenericAllocationHandle handle = 0;
  show("reserve", name_of(cuMemAddressReserve(&range, 0, 0, 0, 0)),
       name_of(cuMemAddressReserve(&range, 4096, 0, 0, 0)),
       name_of(cuMemAddressReserve(&range, unit, 3, 0, 0)),
       name_of(cuMemAddressReserve(&range, unit, 0, 0, 8)),
       name_of(cuMemAddressReserve(&range, std::size_t{1} << 62, 0, 0, 0)));
  show("create", name_of(cuMemCreate(&handle, 0, &usual, 0)), name_of(cuMemCreate(&handle, 4096, &usual, 0)),
       name_of(cuMemCreate(&handle, unit, &usual, 1)), name_of(cuMemCreate(&handle, unit, &elsewhere, 0)),
       name_of(cuMemCreate(&handle, unit, &blank, 0)),
       name_of(cuMemCreate(&handle, std::size_t{1} << 40, &usual, 0)));
  SUCCEED(cuMemAddressReserve(&range, unit, 16 * unit, 0, 0));
  show("aligned", range % (16 * unit));
  SUCCEED(cuMemAddressFree(range, unit));

  CUdeviceptr wanted = 0;
  range = reserve(4);
  SUCCEED(cuMemAddressFree(range, 4 * unit));
  SUCCEED(cuMemAddressReserve(&wanted, unit, 0, range + unit, 0));
  show("at an address", wanted == range + unit);
  SUCCEED(cuMemAddressFree(wanted, unit));
}

void show_refused_mappings() {
  const std::size_t unit = granule();
  const CUdeviceptr range = reserve(4);
  const CUmemGenericAllocationHandle handle = create(2);
  const CUmemLocation device{CU_MEM_LOCATION_TYPE_DEVICE, 0};
  const auto access_at = [&](CUdeviceptr address) {
    unsigned long long flags = 9;
    const CUresult result = cuMemGetAccess(&flags, &device, address);
    return result == CUDA_SUCCESS ? std::to_string(flags) : name_of(result);
  };
  const auto copy_to = [](CUdeviceptr address) {
    const double value = 0;
    return name_of(cuMemcpyHtoD(address, &value, sizeof value));
  };
  show("map", name_of(cuMemMap(range + 4096, 2 * unit, 0, handle, 0)),
       name_of(cuMemMap(range, unit, 0, handle, 0)), name_of(cuMemMap(range, 3 * unit, 0, handle, 0)),
       name_of(cuMemMap(range, unit, unit, handle, 0)), name_of(cuMemMap(range, 2 * unit, 0, handle, 1)));
  cudaPointerAttributes facts{};
  CHECK(cudaPointerGetAttributes(&facts, ints_at(range)));
  show("only reserved", access_at(range), copy_to(range), facts.type == cudaMemoryTypeUnregistered,
       name_of(grant(range, unit, CU_MEM_ACCESS_FLAGS_PROT_READWRITE)), name_of(cuMemUnmap(range, unit)));

  SUCCEED(cuMemMap(range, 2 * unit, 0, handle, 0));
  show("only mapped", access_at(range), copy_to(range),
       name_of(cuMemMap(range + unit, 2 * unit, 0, handle, 0)));
  show("access", name_of(grant(range, 3 * unit, CU_MEM_ACCESS_FLAGS_PROT_READWRITE)),
       name_of(grant(range, unit, CU_MEM_ACCESS_FLAGS_PROT_READWRITE)),
       name_of(grant(range, 2 * unit, CU_MEM_ACCESS_FLAGS_PROT_READWRITE, 99)), access_at(range));
  SUCCEED(grant(range, 2 * unit, CU_MEM_ACCESS_FLAGS_PROT_READ));
  show("for reading", access_at(range + unit), copy_to(range));
  SUCCEED(grant(range, 2 * unit, CU_MEM_ACCESS_FLAGS_PROT_READWRITE));
  CUdeviceptr first = 0;
  std::size_t bytes = 0;
  SUCCEED(cuMemGetAddressRange(&first, &bytes, range + unit));
  show("in use", access_at(range), copy_to(range), copy_to(range + 2 * unit - 4), first == range,
       bytes / unit);
  SUCCEED(cuCtxSynchronize());  // A copy from pageable memory returns before it has landed.
  show("undo", name_of(cuMemUnmap(range, unit)), name_of(cuMemAddressFree(range, 4 * unit)),
       name_of(cuMemFree(range)));
  const CUresult beyond = cuMemUnmap(range, 4 * unit);
  show("unmap more", name_of(beyond), access_at(range));
  SUCCEED(cuMemUnmap(range, 2 * unit));
  SUCCEED(cuMemRelease(handle));
  show("free a part", name_of(cuMemAddressFree(range, unit)),
       name_of(cuMemAddressFree(range + unit, 3 * unit)));
  show("free", name_of(cuMemAddressFree(range, 4 * unit)));
}

void show_reset() {
  const CUdeviceptr range = reserve(1);
  const CUmemGenericAllocationHandle handle = create(1);
  map_for_use(range, handle);
  SUCCEED(cuMemsetD32(range, 5, 1));
  CHECK(cudaDeviceSynchronize());
  CHECK(cudaDeviceReset());
  CHECK(cudaSetDevice(0));
  SUCCEED(grant(range, granule(), CU_MEM_ACCESS_FLAGS_PROT_READWRITE));
  show("after a reset", read_int(range));
  SUCCEED(cuMemUnmap(range, granule()));
  SUCCEED(cuMemRelease(handle));
  SUCCEED(cuMemAddressFree(range, granule()));
}

void show_hip_dialect() {
  hipMemAllocationProp properties{};
  properties.type = hipMemAllocationTypePinned;
  properties.location = {hipMemLocationTypeDevice, 0};
  const hipMemAccessDesc grant{properties.location, hipMemAccessFlagsProtReadWrite};
  std::size_t bytes = 0;
  void* range = nullptr;
  hipMemGenericAllocationHandle_t handle = nullptr;
  unsigned long long access = 0;
  int value = 0;
  CHECK(hipMemGetAllocationGranularity(&bytes, &properties, hipMemAllocationGranularityRecommended));
  CHECK(hipMemAddressReserve(&range, bytes, 0, nullptr, 0));
  CHECK(hipMemCreate(&handle, bytes, &properties, 0));
  CHECK(hipMemMap(range, bytes, 0, handle, 0));
  CHECK(hipMemSetAccess(range, bytes, &grant, 1));
  CHECK(hipMemGetAccess(&access, &properties.location, range));
  CHECK(hipMemset(range, 1, sizeof value));
  CHECK(hipMemcpy(&value, range, sizeof value, hipMemcpyDeviceToHost));
  CHECK(hipMemUnmap(range, bytes));
  CHECK(hipMemRelease(handle));
  CHECK(hipMemAddressFree(range, bytes));
  show("in HIP", access, value, hipGetErrorName(hipMemCreate(&handle, 0, &properties, 0)));
}

void make_mistake(std::string_view mistake) {
  const CUdeviceptr range = reserve(2);
  SUCCEED(cuMemMap(range, granule(), 0, create(1), 0));
  if (mistake != "no-access") SUCCEED(grant(range, granule(), CU_MEM_ACCESS_FLAGS_PROT_READWRITE));
  if (mistake == "read-only") SUCCEED(grant(range, granule(), CU_MEM_ACCESS_FLAGS_PROT_READ));
  if (mistake == "other-device") {
    CHECK(cudaSetDevice(1));
    CHECK(cudaDeviceEnablePeerAccess(0, 0));
  }
  add_indices<<<1, 1>>>(ints_at(mistake.ends_with("past-the-mapping") ? range + granule() : range), 1, 1);
  if (mistake == "early-unmap") SUCCEED(cuMemUnmap(range, granule()));
  const bool has_faulted = cudaDeviceSynchronize() != cudaSuccess;
  // At once, or the checker would set a status of its own.
  if (has_faulted && !mistake.starts_with("checked-")) std::_Exit(1);
}

}  // namespace

int main(int argc, char** argv) {
  CHECK(cudaSetDevice(0));
  int is_supported = 0;
  SUCCEED(cuDeviceGetAttribute(&is_supported, CU_DEVICE_ATTRIBUTE_VIRTUAL_MEMORY_MANAGEMENT_SUPPORTED, 0));
  if (is_supported == 0) {
    std::puts("skipped: ported-mappings: it needs virtual memory");
    return 77;
  }
  if (argc > 1) {
    make_mistake(argv[1]);
    return 0;
  }
  show_growing_pool();
  show_two_names_for_one_memory();
  show_life_of_memory();
  show_refused_sizes();
  show_refused_mappings();
  show_hip_dialect();
  show_reset();
}
