// What CUDA refuses of graphs, and what it reads back.
#include <unistd.h>

#include <algorithm>
#include <atomic>

#include "fixtures.hpp"

namespace {

/// The calls are in braces, so that they are made from left to right.
void show_errors(const char* title, std::initializer_list<cudaError_t> errors) {
  std::cout << title << ':';
  for (const cudaError_t error : errors)
    std::cout << ' ' << cudaGetErrorName(error) + (error == cudaSuccess ? 4 : 9);
  std::cout << '\n';
  static_cast<void>(cudaGetLastError());
}

void show_update(const char* title, cudaGraphExec_t executable, cudaGraph_t graph) {
  cudaGraphExecUpdateResultInfo outcome{};
  static_cast<void>(cudaGraphExecUpdate(executable, graph, &outcome));
  static_cast<void>(cudaGetLastError());
  const Nodes nodes = nodes_of(graph);
  const auto place_of = [&](Node node) {
    return node != nullptr ? std::find(nodes.begin(), nodes.end(), node) - nodes.begin() : -1;
  };
  show(title, outcome.result, place_of(outcome.errorNode), place_of(outcome.errorFromNode));
}

void show_refused_edges() {
  cudaGraph_t graph = new_graph(), clone = nullptr;
  Node first = add_empty(graph), second = add_empty(graph, {first}), stranger = add_empty(new_graph()),
       node = nullptr;
  const Nodes twice{first, first};
  show_errors("edges", {cudaGraphAddEmptyNode(&node, graph, twice.data(), 2),
                        cudaGraphAddEmptyNode(&node, graph, &stranger, 1),
                        cudaGraphAddEmptyNode(&node, graph, nullptr, 1),
                        cudaGraphAddDependencies(graph, &first, &second, NO_EDGE_DATA 1),
                        cudaGraphAddDependencies(graph, &first, &first, NO_EDGE_DATA 1),
                        cudaGraphRemoveDependencies(graph, &second, &first, NO_EDGE_DATA 1)});
  cudaGraphExec_t executable = nullptr;
  cudaGraphInstantiateParams wanted{};
  show_errors("a cycle",
              {cudaGraphAddDependencies(graph, &second, &first, NO_EDGE_DATA 1),
               cudaGraphClone(&clone, graph), cudaGraphInstantiateWithParams(&executable, clone, &wanted)});
  show("its cause", wanted.result_out, wanted.errNode_out != nullptr);
  show_errors("handles and flags",
              {cudaGraphCreate(&clone, 1), cudaGraphDestroy(nullptr), cudaGraphLaunch(nullptr, nullptr),
               cudaGraphNodeFindInClone(&node, stranger, clone),
               cudaGraphInstantiate(&executable, new_graph(), cudaGraphInstantiateFlagUpload),
               cudaGraphInstantiate(&executable, new_graph(), 16)});
  wanted.flags = cudaGraphInstantiateFlagUpload | cudaGraphInstantiateFlagAutoFreeOnLaunch;
  CHECK(cudaGraphInstantiateWithParams(&executable, new_graph(), &wanted));
  CHECK(cudaGraphExecGetFlags(executable, &wanted.flags));
  show("flags", wanted.flags);
}

void show_refused_nodes(int* values) {
  cudaGraph_t graph = new_graph();
  Node node = nullptr;
  int pageable[4]{};
  const auto add_kernel = [&](auto change) {
    AppendDigit launch(values, 1);
    change(launch.parameters);
    return cudaGraphAddKernelNode(&node, graph, nullptr, 0, &launch.parameters);
  };
  show_errors("kernels", {add_kernel([](auto& launch) { launch.gridDim = 0; }),
                          add_kernel([](auto& launch) { launch.blockDim = 2000; }),
                          add_kernel([](auto& launch) { launch.func = nullptr; }),
                          add_kernel([](auto& launch) { launch.kernelParams = nullptr; })});
  const auto fill = [&](cudaMemsetParams given) {
    return cudaGraphAddMemsetNode(&node, graph, nullptr, 0, &given);
  };
  show_errors("fills",
              {fill({values, 0, 1, 3, 1, 1}), fill({values, 0, 1, 4, 0, 1}), fill({values, 0, 1, 4, 1, 2}),
               fill({values, 18, 1, 4, 1, 2}), fill({pageable, 0, 1, 4, 1, 1})});
  const auto copy = [&](const void* from, std::size_t bytes, cudaMemcpyKind kind) {
    return cudaGraphAddMemcpyNode1D(&node, graph, nullptr, 0, values, from, bytes, kind);
  };
  show_errors("copies", {copy(pageable, 0, cudaMemcpyDefault), copy(nullptr, 4, cudaMemcpyDefault),
                         copy(pageable, 4, cudaMemcpyDeviceToHost), copy(pageable, 4, cudaMemcpyDefault)});
  cudaMemsetParams read{};
  const cudaHostNodeParams no_function{};
  show_errors("others", {cudaGraphMemsetNodeGetParams(node, &read),
                         cudaGraphAddHostNode(&node, graph, nullptr, 0, &no_function),
                         cudaGraphAddEventRecordNode(&node, graph, nullptr, 0, nullptr)});
}

void show_refused_updates(int* values) {
  const AppendDigit launch(values, 1);
  // Three kernels, of which the last depends on those that are listed.
  const auto joining = [&](std::initializer_list<int> earlier) {
    cudaGraph_t graph = new_graph();
    const Nodes roots{launch.add_to(graph), launch.add_to(graph)};
    Nodes after;
    for (const int root : earlier) after.push_back(roots[root]);
    launch.add_to(graph, after);
    return graph;
  };
  cudaGraphExec_t executable = instance_of(joining({0, 1}));
  show_update("edges in another order", executable, joining({1, 0}));
  show_update("an edge less", executable, joining({0}));
  cudaGraph_t graph = new_graph();
  const Nodes roots{launch.add_to(graph), launch.add_to(graph)};
  show_update("a node less", executable, graph);
  Node empty = add_empty(graph, roots);
  show_update("another type", executable, graph);
  graph = joining({0, 1});
  cudaKernelNodeAttrValue value{};
  value.cooperative = 1;
  CHECK(cudaGraphKernelNodeSetAttribute(nodes_of(graph)[1], cudaKernelNodeAttributeCooperative, &value));
  show_update("cooperative", executable, graph);

  int pageable[4]{};
  graph = new_graph();
  Node copy = add_copy(graph, {}, values, values + 4), row = add_fill(graph, {copy}, {values, 0, 1, 4, 2, 1}),
       rows = add_fill(graph, {row}, {values, 16, 1, 4, 2, 2});
  Node last = add_empty(graph, {rows});
  executable = instance_of(graph);
  const auto fill = [&](Node node, cudaMemsetParams given) {
    return cudaGraphExecMemsetNodeSetParams(executable, node, &given);
  };
  show_errors("fills in an instance",
              {fill(row, {values, 0, 1, 1, 5, 1}), fill(rows, {values + 1, 16, 2, 4, 2, 2}),
               fill(rows, {values, 16, 1, 4, 2, 3}), fill(row, {values, 16, 1, 4, 2, 2}),
               fill(copy, {values, 0, 1, 4, 2, 1}), fill(empty, {values, 0, 1, 4, 2, 1})});
  show_errors("others in an instance",
              {cudaGraphExecMemcpyNodeSetParams1D(executable, copy, values, values + 4, 8, cudaMemcpyDefault),
               cudaGraphExecMemcpyNodeSetParams1D(executable, copy, values, pageable, 4, cudaMemcpyDefault),
               cudaGraphNodeSetEnabled(executable, last, 0), cudaGraphNodeSetEnabled(executable, copy, 0)});
  show_update("the same graph", executable, graph);
  unsigned is_enabled = 1;
  CHECK(cudaGraphNodeGetEnabled(executable, copy, &is_enabled));
  show("enabled after it", is_enabled);
  CHECK(cudaGraphMemcpyNodeSetParams1D(copy, values, pageable, 4, cudaMemcpyDefault));
  show_update("a copy from other memory", executable, graph);

  cudaStream_t stream = new_stream();
  const auto copying_rows = [&](int* to) {
    return captured(stream,
                    [&] { CHECK(cudaMemcpy2DAsync(to, 16, values, 16, 8, 2, cudaMemcpyDefault, stream)); });
  };
  executable = instance_of(copying_rows(values + 16));
  show_update("the same rows", executable, copying_rows(values + 16));
  show_update("rows to another place", executable, copying_rows(values + 32));
}

std::size_t graph_memory(cudaGraphMemAttributeType attribute) {
  std::size_t bytes = 0;
  CHECK(cudaDeviceGetGraphMemAttribute(0, attribute, &bytes));
  return bytes;
}

void show_memory_rules(int* values) {
  cudaGraph_t graph = new_graph(), clone = nullptr, freeing = new_graph();
  int* memory = nullptr;
  Node node = add_allocation(graph, memory), other = nullptr;
  cudaMemAllocNodeParams nothing = allocation_of(0), too_much = allocation_of(1ULL << 40);
  cudaGraphExec_t executable = instance_of(graph), second = nullptr;
  show_errors("memory nodes",
              {cudaGraphAddMemAllocNode(&other, graph, nullptr, 0, &nothing),
               cudaGraphAddMemAllocNode(&other, graph, nullptr, 0, &too_much),
               cudaGraphAddMemFreeNode(&other, graph, nullptr, 0, values), cudaGraphClone(&clone, graph),
               cudaGraphDestroyNode(node), cudaGraphAddChildGraphNode(&other, new_graph(), nullptr, 0, graph),
               cudaGraphInstantiate(&second, graph)});
  add_free(freeing, {}, memory);
  second = instance_of(freeing);
  const bool was_empty = graph_memory(cudaGraphMemAttrReservedMemCurrent) == 0;
  show_errors("launches and frees",
              {cudaGraphAddMemFreeNode(&other, graph, &node, 1, memory), cudaFree(memory),
               cudaGraphLaunch(second, nullptr), cudaGraphLaunch(executable, nullptr),
               cudaGraphLaunch(executable, nullptr), cudaGraphLaunch(second, nullptr),
               cudaFreeAsync(memory, nullptr)});
  run(executable);
  CHECK(cudaGraphExecDestroy(executable));
  CHECK(cudaGraphDestroy(graph));
  CHECK(cudaDeviceGraphMemTrim(0));
  const bool is_kept = graph_memory(cudaGraphMemAttrUsedMemCurrent) >= 1 << 16;
  CHECK(cudaFree(memory));
  CHECK(cudaDeviceGraphMemTrim(0));
  const bool is_remembered = graph_memory(cudaGraphMemAttrReservedMemHigh) >= 1 << 16;
  std::size_t zero = 0;
  CHECK(cudaDeviceSetGraphMemAttribute(0, cudaGraphMemAttrReservedMemHigh, &zero));
  show("the footprint", was_empty, is_kept, graph_memory(cudaGraphMemAttrReservedMemCurrent), is_remembered,
       graph_memory(cudaGraphMemAttrReservedMemHigh));
}

void show_capture_rules(int* values) {
  cudaStream_t stream = new_stream();
  cudaEvent_t event = new_event();
  show_errors("outside a capture", {cudaEventRecordWithFlags(event, stream, cudaEventRecordExternal),
                                    cudaStreamWaitEvent(stream, event, cudaEventWaitExternal),
                                    cudaStreamUpdateCaptureDependencies(stream, nullptr, NO_EDGE_DATA 0,
                                                                        cudaStreamSetCaptureDependencies)});
  cudaGraph_t graph = captured(stream, [&] {
    CHECK(cudaStreamWaitEvent(stream, new_event(), cudaEventWaitExternal));
    CHECK(cudaMemcpyAsync(values, values + 4, 8, cudaMemcpyDeviceToDevice, stream));
    CHECK(cudaMemset2DAsync(values, 16, 0x101, 8, 2, stream));
    CHECK(cudaEventRecordWithFlags(event, stream, cudaEventRecordExternal));
    CHECK(cudaStreamUpdateCaptureDependencies(stream, nullptr, NO_EDGE_DATA 0,
                                              cudaStreamSetCaptureDependencies));
    CHECK(cudaLaunchHostFunc(stream, [](void*) {}, nullptr));
    cudaStreamCaptureStatus status{};
    cudaGraph_t so_far = nullptr;
    CHECK(cudaStreamGetCaptureInfo(stream, &status, nullptr, &so_far));
    show_errors("during one", {cudaGraphDestroy(so_far), cudaGraphDestroyNode(nodes_of(so_far)[0]),
                               cudaFreeAsync(values, stream)});
  });
  cudaMemcpy3DParms box{};
  cudaMemsetParams fill{};
  cudaEvent_t recorded = nullptr;
  CHECK(cudaGraphMemcpyNodeGetParams(nodes_of(graph)[1], &box));
  CHECK(cudaGraphMemsetNodeGetParams(nodes_of(graph)[2], &fill));
  CHECK(cudaGraphEventRecordNodeGetEvent(nodes_of(graph)[3], &recorded));
  show("captured", outline_of(graph), box.srcPtr.ptr == values + 4, box.extent.width, box.kind, fill.pitch,
       fill.value, fill.elementSize, fill.width, fill.height, recorded == event);

  cudaGraphExec_t executable = instance_of(graph);
  show_errors("a launch into a capture",
              {cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal),
               cudaGraphLaunch(executable, stream), cudaStreamEndCapture(stream, &graph)});
}

void show_pitched_fills(int* values) {
  cudaStream_t stream = new_stream();
  const auto filling_rows = [&](std::size_t rows) {
    return outline_of(
        captured(stream, [&] { CHECK(cudaMemset3DAsync({values, 16, 8, 4}, 1, {8, rows, 3}, stream)); }));
  };
  const Results<int> rows(8);
  cudaGraph_t graph = new_graph();
  add_fill(graph, {}, {rows + 1, 16, 3, 2, 3, 2});
  run(instance_of(graph));
  rows.show("two rows of 16-bit elements");
  show("whole slices, and parts of them", filling_rows(4), filling_rows(2));
}

void show_attributes(int* values) {
  cudaStream_t stream = new_stream(), other = new_stream();
  cudaStreamAttrValue value{};
  const auto set_window = [&](std::size_t bytes, float ratio, cudaAccessProperty missed) {
    value.accessPolicyWindow = {values, bytes, ratio, cudaAccessPropertyPersisting, missed};
    return cudaStreamSetAttribute(other, cudaStreamAttributeAccessPolicyWindow, &value);
  };
  show_errors("windows", {set_window(32, 1.5F, cudaAccessPropertyNormal),
                          set_window(32, 1, cudaAccessPropertyPersisting),
                          set_window(1ULL << 40, 1, cudaAccessPropertyNormal),
                          set_window(32, 0.25F, cudaAccessPropertyStreaming),
                          cudaStreamGetAttribute(other, cudaLaunchAttributeCooperative, &value)});
  value.priority = -100;
  CHECK(cudaStreamSetAttribute(other, cudaStreamAttributePriority, &value));
  CHECK(cudaStreamCopyAttributes(stream, other));
  cudaGraph_t graph = captured(stream, [&] { AppendDigit(values, 1).launch(stream); });
  Node from = nodes_of(graph).front(), to = AppendDigit(values, 1).add_to(graph);
  CHECK(cudaGraphKernelNodeCopyAttributes(to, from));
  cudaKernelNodeAttrValue window{}, priority{};
  CHECK(cudaGraphKernelNodeGetAttribute(to, cudaKernelNodeAttributeAccessPolicyWindow, &window));
  CHECK(cudaGraphKernelNodeGetAttribute(to, cudaKernelNodeAttributePriority, &priority));
  show("from stream to stream, and node to node", window.accessPolicyWindow.num_bytes,
       window.accessPolicyWindow.hitRatio, priority.priority);

  unsigned long long id = 0, other_id = 0;
  std::size_t bytes = 0;
  int devices[]{0, 0, 99};
  show_errors("limits and devices",
              {cudaDeviceSetLimit(cudaLimitMaxL2FetchGranularity, 32),
               cudaDeviceSetLimit(cudaLimitMaxL2FetchGranularity, 129),
               cudaDeviceSetLimit(cudaLimitPersistingL2CacheSize, 1 << 30), cudaSetValidDevices(devices, 1),
               cudaSetValidDevices(devices, 2), cudaSetValidDevices(devices + 2, 1)});
  CHECK(cudaDeviceGetLimit(&bytes, cudaLimitMaxL2FetchGranularity));
  CHECK(cudaStreamGetId(stream, &id));
  CHECK(cudaStreamGetId(other, &other_id));
  show("read back", bytes, id != other_id);
}

std::atomic<int> objects_destroyed = 0;

/// The runtime destroys objects on a thread of its own, so this waits for as many as are expected.
int destroyed_after_waiting_for(int expected) {
  CHECK(cudaDeviceSynchronize());
  for (int tries = 0; tries < 5000 && objects_destroyed < expected; ++tries) usleep(1000);
  return objects_destroyed;
}

void show_user_objects() {
  cudaUserObject_t object = nullptr;
  CHECK(cudaUserObjectCreate(
      &object, nullptr, [](void*) { ++objects_destroyed; }, 1, cudaUserObjectNoDestructorSync));
  cudaGraph_t graph = new_graph(), clone = nullptr;
  add_empty(graph);
  CHECK(cudaGraphRetainUserObject(graph, object, 2));
  CHECK(cudaGraphReleaseUserObject(graph, object));
  CHECK(cudaUserObjectRetain(object));
  CHECK(cudaGraphRetainUserObject(graph, object, 1, cudaGraphUserObjectMove));
  CHECK(cudaUserObjectRelease(object));
  CHECK(cudaGraphClone(&clone, graph));
  CHECK(cudaGraphDestroy(graph));
  cudaGraphExec_t executable = instance_of(clone);
  CHECK(cudaGraphDestroy(clone));
  CHECK(cudaGraphLaunch(executable, nullptr));
  const int while_instantiated = destroyed_after_waiting_for(0);
  CHECK(cudaGraphExecDestroy(executable));
  show("a user object", while_instantiated, destroyed_after_waiting_for(1));
}

void show_picture(int* values) {
  cudaGraph_t graph = new_graph();
  AppendDigit(values, 1).add_to(graph, {add_copy(graph, {}, values, values + 1)});
  char path[] = "/tmp/graph-XXXXXX";
  const int file = mkstemp(path);
  show_errors("a picture", {cudaGraphDebugDotPrint(graph, "/no such folder/graph.dot", 0),
                            cudaGraphDebugDotPrint(graph, path, cudaGraphDebugDotFlagsVerbose)});
  std::string dot(1 << 16, '\0');
  if (read(file, dot.data(), dot.size()) <= 0) dot.clear();
  close(file);
  unlink(path);
  const auto has = [&](const char* words) { return dot.find(words) != std::string::npos; };
  show("it has", has("digraph"), has("append_digit"), has("MEMCPY"), has(" -> "));
}

}  // namespace

void show_rules() {
  const Results<int> values(64);
  show_refused_edges();
  show_refused_nodes(values);
  show_refused_updates(values);
  show_memory_rules(values);
  show_capture_rules(values);
  show_pitched_fills(values);
  show_attributes(values);
  show_user_objects();
  show_picture(values);
}
