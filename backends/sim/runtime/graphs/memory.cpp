#include "sim/runtime/graphs/memory.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <cstring>
#include <utility>

#include "sim/check/runtime.hpp"

using namespace polygpu::sim;

namespace {

/// Ends a time of use. The checker reports any access from now on, and the host has its pages back, since a
/// graph's allocations together may be far larger than the device.
void unmap_graph_memory(const Allocation& allocation) {
  if constexpr (is_checking) allocation.region->state = check::Region::State::freed;
  const auto page = static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
  void* first = allocation.data;
  std::size_t bytes = allocation.bytes;
  if (std::align(page, page, first, bytes) != nullptr) madvise(first, bytes / page * page, MADV_DONTNEED);
}

AddressSpace::Entry make_unmapped_allocation(Device& device, std::size_t bytes) {
  const auto destroy = [](Allocation* allocation) {
    // The checker gives back the shadow only of a region that has not been freed yet.
    if constexpr (is_checking) allocation->region->state = check::Region::State::live;
    delete allocation;
  };
  AddressSpace::Entry allocation(new Allocation(Allocation::Kind::device, device, bytes), destroy);
  unmap_graph_memory(*allocation);
  return allocation;
}

Work mapping_work(const AddressSpace::Entry& allocation) {
  const auto map = [allocation] {
    if constexpr (is_checking) {
      allocation->region->state = check::Region::State::live;
      check::note_access(allocation->data, allocation->bytes, check::AccessKind::allocation);
    }
    std::memset(allocation->data, allocation->device.config.fill, allocation->bytes);
    return polygpuSimSuccess;
  };
  return {Work::Kind::ordering, map, "malloc"};
}

Work unmapping_work(const AddressSpace::Entry& allocation) {
  if constexpr (is_checking) allocation->region->freed_at = check::current_trace();
  const auto unmap = [allocation] {
    // It races with any use that is not ordered before it.
    if constexpr (is_checking)
      check::note_access(allocation->data, allocation->bytes, check::AccessKind::write);
    unmap_graph_memory(*allocation);
    return polygpuSimSuccess;
  };
  return {Work::Kind::ordering, unmap, "free"};
}

/// A pool that only says which devices have access.
std::shared_ptr<MemoryPool> pool_with_grants(Call& call, Device& owner,
                                             const std::vector<polygpuSimMemAccessDesc>& grants) {
  auto pool = std::make_shared<MemoryPool>();
  pool->device = &owner;
  pool->grants.set(owner.ordinal, polygpuSimMemAccessFlagsProtReadWrite);
  for (const auto& [location, access] : grants) {
    require(location.type == polygpuSimMemLocationTypeDevice &&
            access == polygpuSimMemAccessFlagsProtReadWrite);
    const Device& accessor = call.device(location.id, polygpuSimErrorInvalidValue);
    require(&accessor == &owner || call.machine.have_direct_link(accessor, owner));
    pool->grants.set(accessor.ordinal, access);
  }
  return pool;
}

std::shared_ptr<GraphMemory> graph_memory_at(Call& call, const void* memory) {
  const auto allocation = call.machine.memory.find(memory);
  if (!allocation) return nullptr;
  const auto& blocks = allocation->device.context.graph_heap.blocks;
  const auto found = blocks.find(memory);
  return found != blocks.end() ? found->second : nullptr;
}

std::uint64_t allocated_by_graphs(const Device& device) {
  std::uint64_t bytes = 0;
  for (const auto& [address, block] : device.context.graph_heap.blocks)
    bytes += block->is_allocated ? block->allocation->bytes : 0;
  return bytes;
}

void resize_graph_heap(Device& device, std::uint64_t bytes) {
  GraphHeap& heap = device.context.graph_heap;
  require(bytes <= device.free_bytes() + heap.reserved, polygpuSimErrorMemoryAllocation);
  device.context.allocated_bytes += bytes - heap.reserved;
  heap.reserved = bytes;
  heap.most_used = std::max(heap.most_used, bytes);
  heap.most_reserved = std::max(heap.most_reserved, bytes);
}

[[noreturn]] void refuse_graph_memory(const char* why) {
  std::fprintf(stderr, "polygpu: %s\n", why);
  throw ApiError{polygpuSimErrorInvalidValue};
}

/// Where a high-water mark is kept. Null for a current figure.
std::uint64_t* high_water_mark_of(GraphHeap& heap, polygpuSimGraphMemAttributeType attribute) {
  require(attribute >= polygpuSimGraphMemAttrUsedMemCurrent &&
          attribute <= polygpuSimGraphMemAttrReservedMemHigh);
  if (attribute == polygpuSimGraphMemAttrUsedMemHigh) return &heap.most_used;
  return attribute == polygpuSimGraphMemAttrReservedMemHigh ? &heap.most_reserved : nullptr;
}

}  // namespace

namespace polygpu::sim {

NodeAction allocation_action(Call& call, const Graph& graph, const polygpuSimMemAllocNodeParams& wanted) {
  const polygpuSimMemPoolProps& kind = wanted.poolProps;
  require(kind.allocType == polygpuSimMemAllocationTypePinned &&
          kind.location.type == polygpuSimMemLocationTypeDevice);
  require(kind.handleTypes == polygpuSimMemHandleTypeNone && !graph.is_child, polygpuSimErrorNotSupported);
  require(wanted.bytesize != 0 && wanted.accessDescCount <= call.machine.devices.size());
  require(wanted.accessDescs != nullptr || wanted.accessDescCount == 0);
  Device& device = call.device(kind.location.id, polygpuSimErrorInvalidValue);
  require(wanted.bytesize <= device.config.memory_bytes, polygpuSimErrorMemoryAllocation);
  std::vector grants(wanted.accessDescs, wanted.accessDescs + wanted.accessDescCount);
  const auto pool = pool_with_grants(call, device, grants);

  const auto allocation = call.machine.memory.add(make_unmapped_allocation(device, wanted.bytesize));
  allocation->pool = pool;
  if constexpr (is_checking) allocation->region->pool = pool;
  NodeAction action(polygpuSimGraphNodeTypeMemAlloc, device, mapping_work(allocation));
  action.memory = std::make_shared<GraphMemory>(GraphMemory{allocation, std::move(grants), graph.handle});
  action.parameters.alloc = {kind, action.memory->grants.data(), wanted.accessDescCount, wanted.bytesize,
                             allocation->data};
  device.context.graph_heap.blocks[allocation->data] = action.memory;
  return action;
}

NodeAction free_action(Call& call, const Graph& graph, void* memory) {
  require(!graph.is_child, polygpuSimErrorNotSupported);
  const auto block = graph_memory_at(call, memory);
  if (!block) refuse_graph_memory("a graph can free only the memory that a graph allocates");
  // Either its own graph frees it, or any number of others do.
  const bool is_own = graph.handle == block->allocated_in;
  require(is_own ? block->freed_in.empty() : !block->freed_in.contains(block->allocated_in));
  require(block->freed_in.insert(graph.handle).second);
  NodeAction action(polygpuSimGraphNodeTypeMemFree, block->allocation->device,
                    unmapping_work(block->allocation));
  action.parameters.free = {memory};
  action.memory = block;
  return action;
}

void* capture_allocation(Call& call, Stream& stream, const MemoryPool& pool, std::size_t bytes) {
  std::vector<polygpuSimMemAccessDesc> grants;
  for (const Device& device : call.machine.devices) {
    if (&device != pool.device && pool.grants.of(device.ordinal) != polygpuSimMemAccessFlagsProtNone)
      grants.push_back(
          {{polygpuSimMemLocationTypeDevice, device.ordinal}, polygpuSimMemAccessFlagsProtReadWrite});
  }
  const polygpuSimMemPoolProps kind{polygpuSimMemAllocationTypePinned,
                                    polygpuSimMemHandleTypeNone,
                                    {polygpuSimMemLocationTypeDevice, pool.device->ordinal},
                                    nullptr};
  NodeAction action =
      allocation_action(call, *stream.capture->graph, {kind, grants.data(), grants.size(), bytes, nullptr});
  void* memory = action.parameters.alloc.dptr;
  add_to_capture(call, stream, std::move(action));
  return memory;
}

void reserve_graph_memory(const Executable& executable) {
  std::map<Device*, std::uint64_t> in_use;
  for (const Step& step : executable.steps) {
    if (!step.action.memory) continue;
    const GraphMemory& block = *step.action.memory;
    Device& device = block.allocation->device;
    if (!in_use.contains(&device)) in_use[&device] = allocated_by_graphs(device);
    std::uint64_t& bytes = in_use[&device];
    if (step.action.type() == polygpuSimGraphNodeTypeMemFree) {
      bytes -= std::min<std::uint64_t>(bytes, block.allocation->bytes);
    } else if (!block.is_allocated) {
      bytes += block.allocation->bytes;
    }
    if (bytes > device.context.graph_heap.reserved) resize_graph_heap(device, bytes);
  }
}

void account_for_launch(const Executable& executable) {
  const bool frees_first = (executable.flags & polygpuSimGraphInstantiateFlagAutoFreeOnLaunch) != 0;
  std::map<GraphMemory*, bool> will_be_allocated;
  for (const Step& step : executable.steps) {
    GraphMemory* block = step.action.memory.get();
    if (block == nullptr) continue;
    bool& is_allocated = will_be_allocated.try_emplace(block, block->is_allocated).first->second;
    const bool allocates = step.action.type() == polygpuSimGraphNodeTypeMemAlloc;
    if (allocates && is_allocated && !frees_first)
      refuse_graph_memory(
          "this graph's memory from its last launch has not been freed; free it, or instantiate the graph "
          "with AutoFreeOnLaunch");
    if (!allocates && !is_allocated) refuse_graph_memory("this graph frees memory that is not allocated now");
    is_allocated = allocates;
  }
  reserve_graph_memory(executable);
  for (const auto& [block, is_allocated] : will_be_allocated) block->is_allocated = is_allocated;
}

bool free_graph_memory(Call& call, const void* memory, Stream* stream) {
  auto block = graph_memory_at(call, memory);
  if (!block) return false;
  require(std::exchange(block->is_allocated, false));
  const AddressSpace::Entry allocation = std::exchange(block, nullptr)->allocation;
  if (stream != nullptr) {
    call.enqueue(*stream, unmapping_work(allocation));
  } else {
    call.drain(allocation->device);
    if constexpr (is_checking) allocation->region->freed_at = check::current_trace();
    unmap_graph_memory(*allocation);
  }
  forget_unused_graph_memory(call);
  return true;
}

void forget_unused_graph_memory(Call& call) {
  for (Device& device : call.machine.devices) {
    std::erase_if(device.context.graph_heap.blocks, [&](const auto& entry) {
      const std::shared_ptr<GraphMemory>& block = entry.second;
      if (block->is_allocated || block.use_count() > 1) return false;
      call.machine.memory.remove(*block->allocation);
      return true;
    });
  }
}

}  // namespace polygpu::sim

// CUDA counts all that is reserved as used, until it is trimmed.
polygpuSimError_t polygpuSimDeviceGetGraphMemAttribute(int device, polygpuSimGraphMemAttributeType attribute,
                                                       void* value) {
  return api([&](Call& call) {
    GraphHeap& heap = call.device(device).context.graph_heap;
    const std::uint64_t* mark = high_water_mark_of(heap, attribute);
    output(static_cast<std::uint64_t*>(value)) = mark != nullptr ? *mark : heap.reserved;
  });
}

polygpuSimError_t polygpuSimDeviceSetGraphMemAttribute(int device, polygpuSimGraphMemAttributeType attribute,
                                                       void* value) {
  return api([&](Call& call) {
    GraphHeap& heap = call.device(device).context.graph_heap;
    // A high-water mark can be reset, and nothing else be set.
    require(output(static_cast<std::uint64_t*>(value)) == 0);
    output(high_water_mark_of(heap, attribute)) = heap.reserved;
  });
}

polygpuSimError_t polygpuSimDeviceGraphMemTrim(int device) {
  return api(
      [&](Call& call) { resize_graph_heap(call.device(device), allocated_by_graphs(call.device(device))); });
}
