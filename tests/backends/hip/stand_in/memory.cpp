#include "memory.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <bit>
#include <cerrno>

#include "give_up.hpp"

namespace stand_in {
namespace {

constexpr std::uint64_t doorbell_bytes = std::uint64_t{1} << 20;
// Offsets are never reused. The file's holes take no memory.
constexpr std::int64_t file_bytes = std::int64_t{1} << 46;

bool is_users(std::uint32_t flags) { return (flags & KFD_IOC_ALLOC_MEM_FLAGS_USERPTR) != 0; }
bool is_video_memory(std::uint32_t flags) { return (flags & KFD_IOC_ALLOC_MEM_FLAGS_VRAM) != 0; }

template <class Request>
std::span<const GpuId> gpus_of(const Request& request) {
  return {std::bit_cast<const GpuId*>(request.device_ids_array_ptr), request.n_devices};
}

}  // namespace

Memory::Memory() : file_(memfd_create("stand-in GPU", MFD_CLOEXEC)), next_offset_(doorbell_bytes) {
  if (file_ < 0 || ftruncate(file_, file_bytes) != 0) give_up("there is no file for the GPUs' memory");
}

int Memory::allocate(kfd_ioctl_alloc_memory_of_gpu_args& request) {
  const std::scoped_lock lock(mutex_);
  const GpuId gpu{request.gpu_id};
  if (allocations_.contains(request.va_addr)) return EEXIST;
  if (is_video_memory(request.flags) && request.size > STAND_IN_MEMORY_BYTES - used_bytes_[gpu])
    return ENOMEM;

  // For the user's own pages, this field brings their address on the host.
  auto* start = std::bit_cast<void*>(request.mmap_offset);
  if (!is_users(request.flags)) {
    start = mmap(nullptr, request.size, PROT_READ | PROT_WRITE, MAP_SHARED, file_,
                 static_cast<off_t>(next_offset_));
    if (start == MAP_FAILED) return ENOMEM;
    request.mmap_offset = next_offset_;
    next_offset_ += request.size;
  }
  if (is_video_memory(request.flags)) used_bytes_[gpu] += request.size;
  allocations_[request.va_addr] = {.bytes = {static_cast<std::byte*>(start), request.size},
                                   .flags = request.flags,
                                   .file_offset = request.mmap_offset,
                                   .owner = gpu};
  request.handle = request.va_addr;
  return 0;
}

int Memory::free(const kfd_ioctl_free_memory_of_gpu_args& request) {
  const std::scoped_lock lock(mutex_);
  const auto found = allocations_.extract(request.handle);
  if (!found) return EINVAL;
  const Allocation& freed = found.mapped();
  if (is_video_memory(freed.flags)) used_bytes_[freed.owner] -= freed.bytes.size();
  if (is_users(freed.flags)) return 0;
  madvise(freed.bytes.data(), freed.bytes.size(), MADV_REMOVE);
  munmap(freed.bytes.data(), freed.bytes.size());
  return 0;
}

int Memory::map(kfd_ioctl_map_memory_to_gpu_args& request) {
  const std::scoped_lock lock(mutex_);
  const auto found = allocations_.find(request.handle);
  if (found == allocations_.end()) return EINVAL;
  for (const GpuId gpu : gpus_of(request)) found->second.mapped_to.insert(gpu);
  request.n_success = request.n_devices;
  return 0;
}

int Memory::unmap(kfd_ioctl_unmap_memory_from_gpu_args& request) {
  const std::scoped_lock lock(mutex_);
  const auto found = allocations_.find(request.handle);
  if (found == allocations_.end()) return EINVAL;
  for (const GpuId gpu : gpus_of(request)) found->second.mapped_to.erase(gpu);
  request.n_success = request.n_devices;
  return 0;
}

std::uint64_t Memory::available_bytes(GpuId gpu) {
  const std::scoped_lock lock(mutex_);
  return STAND_IN_MEMORY_BYTES - used_bytes_[gpu];
}

const std::pair<const Address, Memory::Allocation>& Memory::nearest_allocation(Address address) const {
  const auto after = allocations_.upper_bound(address);
  if (after == allocations_.begin()) throw PageFault{address};
  return *std::prev(after);
}

bool Memory::is_on_a_gpu(Address address) {
  const std::scoped_lock lock(mutex_);
  return is_video_memory(nearest_allocation(address).second.flags);
}

std::span<std::byte> Memory::bytes_at(GpuId gpu, Address address, std::size_t size) {
  if (size == 0) return {};
  const std::scoped_lock lock(mutex_);
  const auto& [start, allocation] = nearest_allocation(address);
  if (address - start + size > allocation.bytes.size() || !allocation.mapped_to.contains(gpu))
    throw PageFault{address};
  return allocation.bytes.subspan(address - start, size);
}

void AddressSpace::copy(Address to, Address from, std::size_t size) const {
  std::ranges::copy(bytes_at(from, size), bytes_at(to, size).begin());
}

void AddressSpace::fill(Address to, std::size_t size, std::span<const std::byte> pattern) const {
  const std::span<std::byte> bytes = bytes_at(to, size);
  std::ranges::copy(pattern.first(std::min(pattern.size(), size)), bytes.begin());
  // What is done is the pattern for as much again.
  for (std::size_t done = pattern.size(); done < size; done *= 2)
    std::ranges::copy(bytes.first(std::min(done, size - done)), &bytes[done]);
}

}  // namespace stand_in
