// Graphs whose nodes need no kernel of the program's, so that they run on a stand-in for AMD's GPUs too.
#include <algorithm>
#include <cstring>
#include <limits>

#include "fixtures.hpp"

void show_hip_dialect();

namespace {

int* pinned_ints() {
  int* host = nullptr;
  CHECK(cudaMallocHost(&host, 64));
  std::memset(host, 0, 64);
  return host;
}

void add_one(void* number) { ++*static_cast<int*>(number); }

void show_structure() {
  cudaGraph_t graph = new_graph();
  Node top = add_empty(graph), left = add_empty(graph, {top}), right = add_empty(graph),
       bottom = add_empty(graph, {left, right});
  std::size_t roots = 0, count = 3;
  CHECK(cudaGraphGetRootNodes(graph, nullptr, &roots));
  show("two roots", outline_of(graph), roots);

  CHECK(cudaGraphAddDependencies(graph, &top, &right, NO_EDGE_DATA 1));
  Nodes listed(count, top);
  CHECK(cudaGraphNodeGetDependencies(bottom, listed.data(), NO_EDGE_DATA & count));
  show("a diamond", outline_of(graph), count, listed == Nodes{left, right, nullptr});

  cudaGraph_t clone = nullptr;
  Node twin = nullptr;
  CHECK(cudaGraphClone(&clone, graph));
  CHECK(cudaGraphNodeFindInClone(&twin, left, clone));
  CHECK(cudaGraphDestroyNode(twin));
  CHECK(cudaGraphRemoveDependencies(graph, &top, &left, NO_EDGE_DATA 1));
  CHECK(cudaGraphNodeGetDependentNodes(top, nullptr, NO_EDGE_DATA & count));
  show("less an edge, and its clone less a node", outline_of(graph), count, outline_of(clone));
  CHECK(cudaGraphDestroy(clone));
  CHECK(cudaGraphDestroy(graph));
}

void show_copies_and_fills() {
  const Results<int> values(8);
  int* host = pinned_ints();
  cudaGraph_t graph = new_graph();
  Node words = add_fill(graph, {}, {values.data(), 0, 70000, 4, 8, 1});
  Node halves = add_fill(graph, {words}, {values + 1, 0, 3, 2, 2, 1});
  cudaMemcpy3DParms box{};
  box.srcPtr = make_cudaPitchedPtr(values.data(), 16, 16, 2);
  box.srcPos = make_cudaPos(4, 0, 0);
  box.dstPtr = make_cudaPitchedPtr(host, 8, 8, 2);
  box.extent = make_cudaExtent(8, 2, 1);
  box.kind = cudaMemcpyDeviceToHost;
  Node copy = nullptr, function = nullptr;
  CHECK(cudaGraphAddMemcpyNode(&copy, graph, &halves, 1, &box));
  const cudaHostNodeParams increment{add_one, host};
  CHECK(cudaGraphAddHostNode(&function, graph, &copy, 1, &increment));
  cudaGraphExec_t executable = instance_of(graph);
  run(executable);
  show("fills, a box and a host function", outline_of(graph), host[0], host[1], host[2], host[3]);

  cudaMemsetParams fill{};
  cudaHostNodeParams called{};
  box = {};
  CHECK(cudaGraphMemsetNodeGetParams(halves, &fill));
  CHECK(cudaGraphMemcpyNodeGetParams(copy, &box));
  CHECK(cudaGraphHostNodeGetParams(function, &called));
  show("read back", fill.pitch, fill.value, fill.elementSize, fill.width, fill.height, box.srcPos.x,
       box.extent.height, called.userData == host);

  fill = {values.data(), 0, 5, 4, 8, 1};
  called.userData = host + 1;
  CHECK(cudaGraphExecMemsetNodeSetParams(executable, words, &fill));
  CHECK(cudaGraphExecHostNodeSetParams(executable, function, &called));
  run(executable);
  show("changed in the instance", host[0], host[1], host[3]);

  fill.value = 9;
  CHECK(cudaGraphMemsetNodeSetParams(words, &fill));
  cudaGraphExecUpdateResultInfo outcome{};
  CHECK(cudaGraphExecUpdate(executable, graph, &outcome));
  run(executable);
  show("updated from the graph", outcome.result == cudaGraphExecUpdateSuccess, host[0], host[1]);

  add_empty(graph);
  const cudaError_t error = cudaGraphExecUpdate(executable, graph, &outcome);
  show("and from a larger one", cudaGetErrorName(error),
       outcome.result == cudaGraphExecUpdateErrorTopologyChanged, cudaGetLastError() == error);
  CHECK(cudaGraphExecDestroy(executable));
}

/// Whether a node fills two rows of 40 elements up to that width, and nothing else.
template <class Element>
bool fills_rows(Element value, std::size_t width) {
  constexpr std::size_t pitch = 40, bytes = 2 * pitch * sizeof(Element);
  const Results<Element> rows(2 * pitch);
  CHECK(cudaMemset(rows, 1, bytes));
  std::vector<Element> expected(2 * pitch), found(2 * pitch);
  CHECK(cudaMemcpy(expected.data(), rows, bytes, cudaMemcpyDeviceToHost));
  std::fill_n(expected.data(), width, value);
  std::fill_n(expected.data() + pitch, width, value);

  const cudaMemsetParams fill{rows.data(), pitch * sizeof(Element), value, sizeof(Element), width, 2};
  cudaGraph_t graph = new_graph();
  Node node = nullptr;
  const cudaError_t error = cudaGraphAddMemsetNode(&node, graph, nullptr, 0, &fill);
#ifdef __HIP_PLATFORM_AMD__
  if (value == 3 && width == 3) return error == cudaErrorNotSupported && cudaGetLastError() == error;
#endif
  CHECK(error);
  run(instance_of(graph));
  CHECK(cudaMemcpy(found.data(), rows, bytes, cudaMemcpyDeviceToHost));
  return found == expected;
}

template <class Element>
void show_pitched_fills(const char* title) {
  show(title, fills_rows<Element>(0, 3), fills_rows(std::numeric_limits<Element>::max(), 17),
       fills_rows<Element>(3, 16), fills_rows<Element>(3, 40), fills_rows<Element>(3, 3));
}

void show_any_type_and_children() {
  const Results<int> values(2);
  int* host = pinned_ints();
  cudaGraph_t child = new_graph(), graph = new_graph();
  cudaGraphNodeParams fill{};
  fill.type = cudaGraphNodeTypeMemset;
  fill.memset = {values.data(), 0, 6, 4, 2, 1};
  Node inner = nullptr, outer = nullptr;
  CHECK(cudaGraphAddNode(&inner, child, nullptr, NO_EDGE_DATA 0, &fill));
  CHECK(cudaGraphAddChildGraphNode(&outer, graph, nullptr, 0, child));
  add_copy(graph, {outer}, host, values, 2);
  cudaGraphInstantiateParams wanted{};
  wanted.result_out = cudaGraphInstantiateError;
  cudaGraphExec_t executable = nullptr;
  CHECK(cudaGraphInstantiateWithParams(&executable, graph, &wanted));
  run(executable);
  cudaGraph_t embedded = nullptr;
  CHECK(cudaGraphChildGraphNodeGetGraph(outer, &embedded));
  show("a child graph", outline_of(graph), outline_of(embedded),
       wanted.result_out == cudaGraphInstantiateSuccess, host[1]);

  fill.memset.value = 7;
  CHECK(cudaGraphNodeSetParams(inner, &fill));
  CHECK(cudaGraphExecChildGraphNodeSetParams(executable, outer, child));
  run(executable);
  show("another child", host[1]);
}

void show_editing_of_captures() {
  const Results<int> values(2);
  int* host = pinned_ints();
  cudaStream_t stream = new_stream();
  cudaGraph_t graph = captured(stream, [&] {
    CHECK(cudaMemsetAsync(values, 1, 8, stream));
    cudaStreamCaptureStatus status{};
    cudaGraph_t so_far = nullptr;
    const Node* tail = nullptr;
    std::size_t count = 0;
    CHECK(cudaStreamGetCaptureInfo(stream, &status, nullptr, &so_far, &tail, NO_EDGE_DATA & count));
    Node by_hand = add_fill(so_far, {tail, tail + count}, {values.data(), 0, 2, 4, 1, 1});
    CHECK(cudaStreamUpdateCaptureDependencies(stream, &by_hand, NO_EDGE_DATA 1,
                                              cudaStreamSetCaptureDependencies));
    CHECK(cudaMemcpyAsync(host, values, 8, cudaMemcpyDeviceToHost, stream));
  });
  run(instance_of(graph));
  show("a node by hand in a capture", outline_of(graph), host[0], host[1]);

  cudaGraph_t begun = new_graph(), ended = nullptr;
  Node first = add_fill(begun, {}, {values.data(), 0, 4, 4, 2, 1});
  CHECK(cudaStreamBeginCaptureToGraph(stream, begun, &first, nullptr, 1, cudaStreamCaptureModeGlobal));
  CHECK(cudaMemcpyAsync(host, values, 8, cudaMemcpyDeviceToHost, stream));
  auto mode = cudaStreamCaptureModeRelaxed;
  CHECK(cudaThreadExchangeStreamCaptureMode(&mode));
  pinned_ints();  // which the capture would otherwise forbid
  CHECK(cudaThreadExchangeStreamCaptureMode(&mode));
  CHECK(cudaStreamEndCapture(stream, &ended));
  run(instance_of(begun));
  show("a capture into a graph", outline_of(begun), ended == begun, host[1]);
}

void show_small_calls() {
  const Results<int> from(8), to(8);
  CHECK(cudaMemset(from, 1, 32));
  cudaMemcpy3DPeerParms box{};
  box.srcPtr = make_cudaPitchedPtr(from.data(), 8, 8, 2);
  box.dstPtr = make_cudaPitchedPtr(to.data(), 8, 8, 2);
  box.dstPos = make_cudaPos(4, 1, 0);
  box.extent = make_cudaExtent(1, 1, 2);
  CHECK(cudaMemcpy3DPeer(&box));
  to.show("a box between peers");

  cudaStream_t stream = new_stream();
  cudaStreamAttrValue value{};
  value.accessPolicyWindow = {from.data(), 32, 0.5F, cudaAccessPropertyPersisting,
                              cudaAccessPropertyStreaming};
  CHECK(cudaDeviceSetLimit(cudaLimitPersistingL2CacheSize, 4096));
  CHECK(cudaStreamSetAttribute(stream, cudaStreamAttributeAccessPolicyWindow, &value));
  CHECK(cudaStreamCopyAttributes(new_stream(), stream));
  CHECK(cudaCtxResetPersistingL2Cache());
  CHECK(cudaStreamGetAttribute(stream, cudaStreamAttributePriority, &value));
  show("hints are taken", value.priority);
}

}  // namespace

int main(int count, char** arguments) {
  const char* chosen = std::getenv("GRAPHS_PART");
  const std::string part = chosen != nullptr ? chosen : "host";
  if (count > 1) {
    make_mistake(arguments[1]);
  } else if (part == "kernels") {
    show_kernels();
#ifdef HAS_RULES_OF_CUDA
  } else if (part == "rules") {
    show_rules();
#endif
  } else {
    show_structure();
    show_copies_and_fills();
    show_pitched_fills<unsigned short>("rows of 16-bit elements");
    show_pitched_fills<unsigned>("rows of 32-bit elements");
    show_any_type_and_children();
    show_editing_of_captures();
    show_small_calls();
    show_hip_dialect();
  }
}
