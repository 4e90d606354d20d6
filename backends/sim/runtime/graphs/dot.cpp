// Runtime calls: a picture of a graph, in the language of Graphviz.
#include <array>
#include <cstdio>
#include <string>

#include "common/text.hpp"
#include "sim/machine/machine.hpp"

using namespace polygpu::sim;

namespace {

using polygpu::text::concat;

/// As a string of that language, in which nothing of the text is markup.
std::string quoted_for_dot(std::string_view text) {
  std::string quoted = "\"";
  for (const char letter : text) {
    if (letter == '\n') {
      quoted += "\\n";
    } else if (letter == '&') {
      quoted += "&amp;";
    } else {
      if (letter == '"' || letter == '\\') quoted += '\\';
      quoted += letter;
    }
  }
  return quoted + '"';
}

std::string address_for_dot(const void* address) {
  std::array<char, 24> digits{};
  std::snprintf(digits.data(), digits.size(), "%p", address);
  return digits.data();
}

std::string size_for_dot(dim3 size) { return concat('(', size.x, ", ", size.y, ", ", size.z, ')'); }

/// The lines that the flags ask for.
std::string details_for_dot(const GraphNode& node, unsigned flags) {
  const auto shows = [&](unsigned flag) {
    return (flags & (flag | polygpuSimGraphDebugDotFlagsVerbose)) != 0;
  };
  const auto is = [&](polygpuSimGraphNodeType type, unsigned flag) {
    return node.action.type() == type && shows(flag);
  };
  const polygpuSimGraphNodeParams& given = node.action.parameters;
  std::string lines;
  if (node.action.kernel && shows(polygpuSimGraphDebugDotFlagsKernelNodeParams))
    lines += concat("\n<<<", size_for_dot(given.kernel.gridDim), ", ", size_for_dot(given.kernel.blockDim),
                    ", ", given.kernel.sharedMemBytes, ">>>");
  if (is(polygpuSimGraphNodeTypeKernel, polygpuSimGraphDebugDotFlagsKernelNodeAttributes))
    lines += concat("\ncooperative ", node.action.attributes.cooperative, ", priority ",
                    node.action.attributes.priority);
  if (is(polygpuSimGraphNodeTypeMemcpy, polygpuSimGraphDebugDotFlagsMemcpyNodeParams)) {
    const polygpuSimMemcpy3DParms& box = given.memcpy.copyParams;
    lines += concat('\n', box.extent.width, " x ", box.extent.height, " x ", box.extent.depth, " bytes from ",
                    address_for_dot(box.srcPtr.ptr), " to ", address_for_dot(box.dstPtr.ptr));
  }
  if (is(polygpuSimGraphNodeTypeMemset, polygpuSimGraphDebugDotFlagsMemsetNodeParams))
    lines += concat('\n', given.memset.width, " x ", given.memset.height, " elements of ",
                    given.memset.elementSize, " bytes at ", address_for_dot(given.memset.dst), " to ",
                    given.memset.value);
  if (is(polygpuSimGraphNodeTypeHost, polygpuSimGraphDebugDotFlagsHostNodeParams))
    lines += concat('\n', address_for_dot(reinterpret_cast<void*>(given.host.fn)), '(',
                    address_for_dot(given.host.userData), ')');
  if (is(polygpuSimGraphNodeTypeWaitEvent, polygpuSimGraphDebugDotFlagsEventNodeParams))
    lines += "\nevent " + address_for_dot(given.eventWait.event);
  if (is(polygpuSimGraphNodeTypeEventRecord, polygpuSimGraphDebugDotFlagsEventNodeParams))
    lines += "\nevent " + address_for_dot(given.eventRecord.event);
  if (is(polygpuSimGraphNodeTypeMemAlloc, polygpuSimGraphDebugDotFlagsVerbose))
    lines += concat('\n', given.alloc.bytesize, " bytes at ", address_for_dot(given.alloc.dptr));
  if (is(polygpuSimGraphNodeTypeMemFree, polygpuSimGraphDebugDotFlagsVerbose))
    lines += '\n' + address_for_dot(given.free.dptr);
  if (shows(polygpuSimGraphDebugDotFlagsHandles)) lines += "\nnode " + address_for_dot(node.handle);
  return lines;
}

/// Appends a cluster for the graph, and then one for each child.
void append_cluster(Call& call, std::string& dot, const Graph& graph, const std::string& name,
                    unsigned flags) {
  // In the order of polygpuSimGraphNodeType.
  constexpr std::array titles{"KERNEL",     "MEMCPY",       "MEMSET", "HOST", "GRAPH",     "EMPTY",
                              "EVENT_WAIT", "EVENT_RECORD", "",       "",     "MEM_ALLOC", "MEM_FREE"};
  std::map<const GraphNode*, std::string> names;
  for (const GraphNode* node : graph.nodes) names.emplace(node, concat(name, '_', names.size()));
  dot += concat("subgraph cluster_", name, " {\nlabel=", quoted_for_dot(name), ";\n");
  for (const GraphNode* node : graph.nodes) {
    std::string label = concat(names[node], '\n', titles.at(node->action.type()));
    if (node->action.type() == polygpuSimGraphNodeTypeKernel) label += concat(' ', node->action.work.name);
    dot += concat(names[node], " [shape=box, label=", quoted_for_dot(label + details_for_dot(*node, flags)),
                  "];\n");
    for (const GraphNode* later : node->dependents) dot += concat(names[node], " -> ", names[later], ";\n");
  }
  dot += "}\n";
  for (const GraphNode* node : graph.nodes) {
    if (const Graph* child = child_of(call, node->action))
      append_cluster(call, dot, *child, names[node], flags);
  }
}

}  // namespace

polygpuSimError_t polygpuSimGraphDebugDotPrint(polygpuSimGraph_t graph, const char* path, unsigned flags) {
  return api([&](Call& call) {
    require(path != nullptr);
    std::string dot = "digraph dot {\n";
    append_cluster(call, dot, graph_at(call, graph), "graph_1", flags);
    dot += "}\n";
    call.lock.unlock();  // The file may be a pipe.
    std::FILE* file = std::fopen(path, "w");
    require(file != nullptr, polygpuSimErrorOperatingSystem);
    const bool is_written = std::fputs(dot.c_str(), file) >= 0;
    require(std::fclose(file) == 0 && is_written, polygpuSimErrorOperatingSystem);
  });
}
