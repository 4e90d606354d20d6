// Runtime calls: stream-ordered memory.
#include <algorithm>
#include <cstring>
#include <span>
#include <utility>

#include "sim/check/runtime.hpp"
#include "sim/runtime/allocating.hpp"
#include "sim/runtime/graphs/memory.hpp"

using namespace polygpu::sim;

namespace {

polygpuSimMemPool_t create_pool(Call& call, Device& device) {
  auto pool = std::make_shared<MemoryPool>();
  pool->device = &device;
  pool->grants.set(device.ordinal, polygpuSimMemAccessFlagsProtReadWrite);
  return call.machine.pools.add(std::move(pool));
}

polygpuSimMemPool_t default_pool(Call& call, Device& device) {
  if (device.context.default_pool == nullptr) device.context.default_pool = create_pool(call, device);
  return device.context.default_pool;
}

polygpuSimMemPool_t current_pool(Call& call, Device& device) {
  return device.context.current_pool != nullptr ? device.context.current_pool : default_pool(call, device);
}

const std::shared_ptr<MemoryPool>& pool_at(Call& call, polygpuSimMemPool_t handle) {
  return call.machine.pools.at(handle, polygpuSimErrorInvalidValue);
}

/// For the calls in which HIP takes an unknown device for an invalid value.
Device& pool_device(Call& call, int ordinal) {
  return call.device(ordinal, call.by_vendor(polygpuSimErrorInvalidDevice, polygpuSimErrorInvalidValue));
}

int ordinal_at(polygpuSimMemLocation location) {
  require(location.type == polygpuSimMemLocationTypeDevice);
  return location.id;
}

/// A block that the pool has kept, if one will do. It is filled again, in the order of the stream.
AddressSpace::Entry reuse_free_block(Call& call, MemoryPool& pool, std::size_t bytes, Stream& stream) {
  AddressSpace::Entry block = pool.take(bytes, stream);
  if (!block) return nullptr;
  readmit_allocation(call, block);
  call.enqueue(stream, {Work::Kind::ordering, [block] {
                          std::memset(block->data, block->device.config.fill, block->bytes);
                          return polygpuSimSuccess;
                        }});
  return block;
}

void* allocate_from_pool(Call& call, polygpuSimMemPool_t handle, std::size_t bytes, Stream& stream) {
  const auto pool = pool_at(call, handle);
  if (bytes == 0) return nullptr;
  if (stream.capture) return capture_allocation(call, stream, *pool, bytes);
  Device& device = *pool->device;
  require(bytes <= pool->max_size - pool->used, polygpuSimErrorMemoryAllocation);
  auto allocation = reuse_free_block(call, *pool, bytes, stream);
  if (!allocation) {
    limit_pending_frees(call, device);
    pool->release_down_to(device.free_bytes());
    allocation = allocate(call, Allocation::Kind::device, device, bytes);
  }
  allocation->pool = pool;
  pool->used += bytes;
  pool->most_used = std::max(pool->most_used, pool->used);
  pool->most_reserved = std::max(pool->most_reserved, pool->reserved());
  if constexpr (is_checking) {
    allocation->region->pool = pool;
    const auto begin_life = [allocation] {
      check::note_access(allocation->data, allocation->bytes, check::AccessKind::allocation);
      return polygpuSimSuccess;
    };
    call.enqueue(stream, {Work::Kind::ordering, begin_life, "malloc"});
  }
  return allocation->data;
}

/// Where an attribute that can be set is kept.
std::span<std::byte> pool_attribute_bytes(MemoryPool& pool, polygpuSimMemPoolAttr attribute) {
  const auto bytes_of = [](auto& field) {
    return std::span<std::byte>(std::as_writable_bytes(std::span(&field, 1)));
  };
  switch (attribute) {
    case polygpuSimMemPoolReuseFollowEventDependencies: return bytes_of(pool.follows_events);
    case polygpuSimMemPoolReuseAllowOpportunistic: return bytes_of(pool.is_opportunistic);
    case polygpuSimMemPoolReuseAllowInternalDependencies: return bytes_of(pool.may_add_dependencies);
    case polygpuSimMemPoolAttrReleaseThreshold: return bytes_of(pool.release_threshold);
    case polygpuSimMemPoolAttrReservedMemHigh: return bytes_of(pool.most_reserved);
    case polygpuSimMemPoolAttrUsedMemHigh: return bytes_of(pool.most_used);
    default: throw ApiError{polygpuSimErrorInvalidValue};
  }
}

}  // namespace

polygpuSimError_t polygpuSimMallocAsync(void** memory, std::size_t bytes, polygpuSimStream_t stream) {
  return api([&](Call& call) {
    output(memory) = nullptr;
    const auto queue = call.stream(stream, polygpuSimErrorInvalidResourceHandle);
    *memory = allocate_from_pool(call, current_pool(call, queue->device), bytes, *queue);
  });
}

polygpuSimError_t polygpuSimMallocFromPoolAsync(void** memory, std::size_t bytes, polygpuSimMemPool_t pool,
                                                polygpuSimStream_t stream) {
  return api([&](Call& call) {
    output(memory) = nullptr;
    *memory =
        allocate_from_pool(call, pool, bytes, *call.stream(stream, polygpuSimErrorInvalidResourceHandle));
  });
}

// The memory lives until the stream gets there.
polygpuSimError_t polygpuSimFreeAsync(void* memory, polygpuSimStream_t stream) {
  return api([&](Call& call) {
    const auto queue = call.stream(stream, polygpuSimErrorInvalidResourceHandle);
    require(memory != nullptr || !call.machine.config.is_rocm_6());
    if (memory == nullptr) return;
    if (queue->capture)
      return add_to_capture(call, *queue, free_action(call, *queue->capture->graph, memory));
    if (free_graph_memory(call, memory, queue.get())) return;
    const auto allocation = call.machine.memory.find(memory);
    require(allocation && allocation->data == memory && allocation->kind == Allocation::Kind::device);
    remove_allocation(call, *allocation);
    const std::size_t awaited = allocation->bytes;
    allocation->device.bytes_awaiting_free += awaited;
    const Marker freed_at = call.enqueue(*queue, {Work::Kind::ordering, [allocation, awaited] {
                                                    allocation->device.bytes_awaiting_free -= awaited;
                                                    return polygpuSimSuccess;
                                                  }});
    if constexpr (is_checking) {
      check::free_after(*allocation->region, std::array{queue.get()}, allocation);
    } else if (allocation->pool) {
      std::exchange(allocation->pool, nullptr)->keep({allocation, freed_at});
    }
  });
}

polygpuSimError_t polygpuSimDeviceGetDefaultMemPool(polygpuSimMemPool_t* pool, int device) {
  return api([&](Call& call) { output(pool) = default_pool(call, call.device(device)); });
}

polygpuSimError_t polygpuSimDeviceGetMemPool(polygpuSimMemPool_t* pool, int device) {
  return api([&](Call& call) { output(pool) = current_pool(call, pool_device(call, device)); });
}

polygpuSimError_t polygpuSimDeviceSetMemPool(int device, polygpuSimMemPool_t pool) {
  return api([&](Call& call) {
    Device& owner = pool_device(call, device);
    require(pool_at(call, pool)->device == &owner,
            call.by_vendor(polygpuSimErrorInvalidValue, polygpuSimErrorInvalidDevice));
    owner.context.current_pool = pool;
  });
}

polygpuSimError_t polygpuSimMemPoolCreate(polygpuSimMemPool_t* pool,
                                          const polygpuSimMemPoolProps* properties) {
  return api([&](Call& call) {
    require(pool != nullptr && output(properties).allocType == polygpuSimMemAllocationTypePinned);
    require(properties->handleTypes == polygpuSimMemHandleTypeNone, polygpuSimErrorNotSupported);
    *pool = create_pool(call, pool_device(call, ordinal_at(properties->location)));
    if (properties->maxSize != 0) pool_at(call, *pool)->max_size = properties->maxSize;
  });
}

polygpuSimError_t polygpuSimMemPoolDestroy(polygpuSimMemPool_t pool) {
  return api([&](Call& call) {
    Context& context = pool_at(call, pool)->device->context;
    require(pool != context.default_pool);
    if (pool == context.current_pool) context.current_pool = nullptr;
    call.machine.pools.remove(pool);
  });
}

polygpuSimError_t polygpuSimMemPoolGetAttribute(polygpuSimMemPool_t pool, polygpuSimMemPoolAttr attribute,
                                                void* value) {
  return api([&](Call& call) {
    require(value != nullptr);
    MemoryPool& asked = *pool_at(call, pool);
    if (attribute == polygpuSimMemPoolAttrUsedMemCurrent) {
      *static_cast<std::uint64_t*>(value) = asked.used;
    } else if (attribute == polygpuSimMemPoolAttrReservedMemCurrent) {
      *static_cast<std::uint64_t*>(value) = asked.reserved();
    } else {
      const auto field = pool_attribute_bytes(asked, attribute);
      std::memcpy(value, field.data(), field.size());
    }
  });
}

polygpuSimError_t polygpuSimMemPoolSetAttribute(polygpuSimMemPool_t pool, polygpuSimMemPoolAttr attribute,
                                                void* value) {
  return api([&](Call& call) {
    require(value != nullptr);
    // A high-water mark can only be reset.
    if (attribute == polygpuSimMemPoolAttrReservedMemHigh || attribute == polygpuSimMemPoolAttrUsedMemHigh)
      require(*static_cast<const std::uint64_t*>(value) == 0);
    const auto field = pool_attribute_bytes(*pool_at(call, pool), attribute);
    std::memcpy(field.data(), value, field.size());
  });
}

polygpuSimError_t polygpuSimMemPoolGetAccess(polygpuSimMemAccessFlags* access, polygpuSimMemPool_t pool,
                                             polygpuSimMemLocation* location) {
  return api([&](Call& call) {
    const MemoryPool& asked = *pool_at(call, pool);
    const int accessor = pool_device(call, ordinal_at(output(location))).ordinal;
    output(access) = asked.grants.of(accessor);
  });
}

polygpuSimError_t polygpuSimMemPoolSetAccess(polygpuSimMemPool_t pool, const polygpuSimMemAccessDesc* grants,
                                             std::size_t count) {
  return api([&](Call& call) {
    MemoryPool& opened = *pool_at(call, pool);
    require(grants != nullptr || (count == 0 && !call.is_amd()));
    require(count <= call.machine.devices.size() || !call.is_amd(), polygpuSimErrorInvalidDevice);
    for (const polygpuSimMemAccessDesc& grant : std::span(grants, count)) {
      const Device& accessor = call.device(ordinal_at(grant.location));
      require(static_cast<unsigned>(grant.flags) <= polygpuSimMemAccessFlagsProtReadWrite);
      // HIP cannot take access away again.
      require(grant.flags != polygpuSimMemAccessFlagsProtNone || !call.is_amd(),
              polygpuSimErrorInvalidDevice);
      if (&accessor == opened.device) {
        require(grant.flags == polygpuSimMemAccessFlagsProtReadWrite, polygpuSimErrorInvalidDevice);
      } else if (grant.flags != polygpuSimMemAccessFlagsProtNone) {
        require(call.machine.have_direct_link(accessor, *opened.device), polygpuSimErrorInvalidDevice);
      }
      opened.grants.set(accessor.ordinal, grant.flags);
    }
  });
}

polygpuSimError_t polygpuSimMemPoolTrimTo(polygpuSimMemPool_t pool, std::size_t keep_bytes) {
  return api([&](Call& call) { pool_at(call, pool)->release_down_to(keep_bytes); });
}
