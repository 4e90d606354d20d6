// Runtime calls: stream-ordered memory.
#include <algorithm>
#include <cstring>
#include <span>

#include "sim/check/runtime.hpp"
#include "sim/runtime/allocating.hpp"

using namespace polygpu::sim;

namespace {

void set_pool_access(MemoryPool& pool, const Device& accessor, polygpuSimMemAccessFlags access) {
  const std::uint64_t bit = std::uint64_t{1} << accessor.ordinal;
  pool.readers = access != polygpuSimMemAccessFlagsProtNone ? pool.readers | bit : pool.readers & ~bit;
  pool.writers = access == polygpuSimMemAccessFlagsProtReadWrite ? pool.writers | bit : pool.writers & ~bit;
}

polygpuSimMemPool_t create_pool(Call& call, Device& device) {
  auto pool = std::make_shared<MemoryPool>();
  pool->device = &device;
  set_pool_access(*pool, device, polygpuSimMemAccessFlagsProtReadWrite);
  return call.machine.pools.add(std::move(pool));
}

polygpuSimMemPool_t default_pool(Call& call, Device& device) {
  if (device.context.default_pool == nullptr) device.context.default_pool = create_pool(call, device);
  return device.context.default_pool;
}

polygpuSimMemPool_t current_pool(Call& call, Device& device) {
  return device.context.current_pool != nullptr ? device.context.current_pool : default_pool(call, device);
}

Device& device_at_location(Call& call, polygpuSimMemLocation location) {
  require(location.type == polygpuSimMemLocationTypeDevice);
  return call.device(location.id);
}

void* allocate_from_pool(Call& call, polygpuSimMemPool_t handle, std::size_t bytes, Stream& stream) {
  const auto pool = call.machine.pools.at(handle);
  if (bytes == 0) return nullptr;
  Device& device = *pool->device;
  if (!stream.capture) limit_pending_frees(call, device);
  const auto allocation = allocate(call, Allocation::Kind::device, device, bytes);
  allocation->pool = pool;
  pool->used += bytes;
  pool->most_used = std::max(pool->most_used, pool->used);
  pool->most_reserved = std::max(pool->most_reserved, pool->used);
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

std::span<std::byte> pool_attribute_bytes(MemoryPool& pool, polygpuSimMemPoolAttr attribute) {
  const auto bytes_of = [](auto& field) {
    return std::span<std::byte>(std::as_writable_bytes(std::span(&field, 1)));
  };
  switch (attribute) {
    case polygpuSimMemPoolReuseFollowEventDependencies:
    case polygpuSimMemPoolReuseAllowOpportunistic:
    case polygpuSimMemPoolReuseAllowInternalDependencies:
      return bytes_of(pool.reuse_policies.at(
          static_cast<std::size_t>(attribute - polygpuSimMemPoolReuseFollowEventDependencies)));
    case polygpuSimMemPoolAttrReleaseThreshold: return bytes_of(pool.release_threshold);
    case polygpuSimMemPoolAttrReservedMemCurrent:
    case polygpuSimMemPoolAttrUsedMemCurrent: return bytes_of(pool.used);
    case polygpuSimMemPoolAttrReservedMemHigh: return bytes_of(pool.most_reserved);
    case polygpuSimMemPoolAttrUsedMemHigh: return bytes_of(pool.most_used);
  }
  throw ApiError{polygpuSimErrorInvalidValue};
}

}  // namespace

polygpuSimError_t polygpuSimMallocAsync(void** memory, std::size_t bytes, polygpuSimStream_t stream) {
  return api([&](Call& call) {
    output(memory) = nullptr;
    const auto queue = call.stream(stream);
    *memory = allocate_from_pool(call, current_pool(call, queue->device), bytes, *queue);
  });
}

polygpuSimError_t polygpuSimMallocFromPoolAsync(void** memory, std::size_t bytes, polygpuSimMemPool_t pool,
                                                polygpuSimStream_t stream) {
  return api([&](Call& call) {
    output(memory) = nullptr;
    *memory = allocate_from_pool(call, pool, bytes, *call.stream(stream));
  });
}

// The memory lives as long as the work that frees it: until the stream gets there, or until a graph is
// destroyed.
polygpuSimError_t polygpuSimFreeAsync(void* memory, polygpuSimStream_t stream) {
  return api([&](Call& call) {
    const auto queue = call.stream(stream);
    if (memory == nullptr) return;
    const auto allocation = call.machine.memory.find(memory);
    require(allocation && allocation->data == memory && allocation->kind == Allocation::Kind::device);
    remove_allocation(call, *allocation);
    const std::size_t awaited = queue->capture ? 0 : allocation->bytes;
    allocation->device.bytes_awaiting_free += awaited;
    call.enqueue(*queue, {Work::Kind::ordering, [allocation, awaited] {
                            allocation->device.bytes_awaiting_free -= awaited;
                            return polygpuSimSuccess;
                          }});
    if constexpr (is_checking) {
      if (!queue->capture) check::free_after(*allocation->region, std::array{queue.get()}, allocation);
    }
  });
}

polygpuSimError_t polygpuSimDeviceGetDefaultMemPool(polygpuSimMemPool_t* pool, int device) {
  return api([&](Call& call) { output(pool) = default_pool(call, call.device(device)); });
}

polygpuSimError_t polygpuSimDeviceGetMemPool(polygpuSimMemPool_t* pool, int device) {
  return api([&](Call& call) { output(pool) = current_pool(call, call.device(device)); });
}

polygpuSimError_t polygpuSimDeviceSetMemPool(int device, polygpuSimMemPool_t pool) {
  return api([&](Call& call) {
    require(call.machine.pools.at(pool)->device == &call.device(device));
    call.device(device).context.current_pool = pool;
  });
}

polygpuSimError_t polygpuSimMemPoolCreate(polygpuSimMemPool_t* pool,
                                          const polygpuSimMemPoolProps* properties) {
  return api([&](Call& call) {
    require(pool != nullptr && output(properties).allocType == polygpuSimMemAllocationTypePinned);
    require(properties->handleTypes == polygpuSimMemHandleTypeNone, polygpuSimErrorNotSupported);
    *pool = create_pool(call, device_at_location(call, properties->location));
  });
}

polygpuSimError_t polygpuSimMemPoolDestroy(polygpuSimMemPool_t pool) {
  return api([&](Call& call) {
    Context& context = call.machine.pools.at(pool)->device->context;
    require(pool != context.default_pool);
    if (pool == context.current_pool) context.current_pool = nullptr;
    call.machine.pools.remove(pool);
  });
}

polygpuSimError_t polygpuSimMemPoolGetAttribute(polygpuSimMemPool_t pool, polygpuSimMemPoolAttr attribute,
                                                void* value) {
  return api([&](Call& call) {
    require(value != nullptr);
    const auto field = pool_attribute_bytes(*call.machine.pools.at(pool), attribute);
    std::memcpy(value, field.data(), field.size());
  });
}

polygpuSimError_t polygpuSimMemPoolSetAttribute(polygpuSimMemPool_t pool, polygpuSimMemPoolAttr attribute,
                                                void* value) {
  return api([&](Call& call) {
    require(value != nullptr && attribute != polygpuSimMemPoolAttrReservedMemCurrent &&
            attribute != polygpuSimMemPoolAttrUsedMemCurrent);
    const auto field = pool_attribute_bytes(*call.machine.pools.at(pool), attribute);
    std::memcpy(field.data(), value, field.size());
  });
}

polygpuSimError_t polygpuSimMemPoolGetAccess(polygpuSimMemAccessFlags* access, polygpuSimMemPool_t pool,
                                             polygpuSimMemLocation* location) {
  return api([&](Call& call) {
    const MemoryPool& asked = *call.machine.pools.at(pool);
    const int accessor = device_at_location(call, output(location)).ordinal;
    const std::uint64_t may_read = asked.readers >> accessor & 1;
    const std::uint64_t may_write = asked.writers >> accessor & 1;
    // In the flags, bit 0 allows reading and bit 1 writing.
    output(access) = static_cast<polygpuSimMemAccessFlags>(may_read | may_write << 1);
  });
}

polygpuSimError_t polygpuSimMemPoolSetAccess(polygpuSimMemPool_t pool, const polygpuSimMemAccessDesc* grants,
                                             std::size_t count) {
  return api([&](Call& call) {
    MemoryPool& opened = *call.machine.pools.at(pool);
    require(grants != nullptr || count == 0);
    for (const polygpuSimMemAccessDesc& grant : std::span(grants, count)) {
      const Device& accessor = device_at_location(call, grant.location);
      if (&accessor == opened.device) {
        require(grant.flags == polygpuSimMemAccessFlagsProtReadWrite, polygpuSimErrorInvalidDevice);
      } else if (grant.flags != polygpuSimMemAccessFlagsProtNone) {
        require(call.machine.have_direct_link(accessor, *opened.device), polygpuSimErrorInvalidDevice);
      }
      set_pool_access(opened, accessor, grant.flags);
    }
  });
}

// A pool keeps nothing that is not in use.
polygpuSimError_t polygpuSimMemPoolTrimTo(polygpuSimMemPool_t pool, std::size_t /*keep_bytes*/) {
  return api([&](Call& call) { static_cast<void>(call.machine.pools.at(pool)); });
}
