// The memory that graphs allocate. An allocation has its address from the moment that its node is made, and
// may be used from each run of that node until it is freed.
#pragma once

#include <set>
#include <vector>

#include "sim/runtime/graphs/executable.hpp"

namespace polygpu::sim {

/// One node's allocation. Its device's GraphHeap owns it, with the nodes that allocate and free it. It is in
/// the address space all that time, so that other nodes can name it. Machine::mutex guards it.
struct GraphMemory {
  AddressSpace::Entry allocation;
  std::vector<polygpuSimMemAccessDesc> grants;
  polygpuSimGraph_t allocated_in;
  std::set<polygpuSimGraph_t> freed_in{};
  bool is_allocated = false;  ///< By the launches and frees that have been queued so far.
};

NodeAction allocation_action(Call& call, const Graph& graph, const polygpuSimMemAllocNodeParams& wanted);
NodeAction free_action(Call& call, const Graph& graph, void* memory);
/// Adds a node for what would have come from the pool, and returns the address.
void* capture_allocation(Call& call, Stream& stream, const MemoryPool& pool, std::size_t bytes);

/// Sets aside as much as a launch has allocated at one time.
void reserve_graph_memory(const Executable& executable);
/// Does the accounts of a launch. It refuses, and changes nothing, if that would allocate or free anything
/// twice.
void account_for_launch(const Executable& executable);

/// Frees it in the order of the stream, or without one after all work of its device. False if it is other
/// memory.
bool free_graph_memory(Call& call, const void* memory, Stream* stream);
/// Lets go of the addresses that are not allocated, and that no node is left to allocate again.
void forget_unused_graph_memory(Call& call);

}  // namespace polygpu::sim
