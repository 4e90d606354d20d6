// Graphs with kernels, and the mistakes that the simulator reports.
#include "fixtures.hpp"

namespace {

__device__ int table[4];

__global__ void append_digit(int* value, int digit) { *value = *value * 10 + digit; }

struct alignas(16) Pair {
  double first, second;
};

template <class... Terms>
__global__ void sum(char /*unnamed*/, int* __restrict__ total, Pair pair, Terms... terms) {
  *total =
      static_cast<int>(pair.first + pair.second) + (terms + ...) + static_cast<int>(gridDim.x * blockDim.y);
}

void show_kernel_nodes() {
  const Results<int> values(2);
  cudaGraph_t graph = new_graph();
  Node last = AppendDigit(values, 3).add_to(graph);
  Node first = AppendDigit(values, 1).add_to(graph);
  Node second = AppendDigit(values, 2).add_to(graph, {first});
  Node beside = AppendDigit(values + 1, 4).add_to(graph, {first});
  CHECK(cudaGraphAddDependencies(graph, &second, &last, NO_EDGE_DATA 1));
  cudaGraphExec_t executable = instance_of(graph);
  CHECK(cudaGraphUpload(executable, cudaStreamPerThread));
  CHECK(cudaGraphLaunch(executable, cudaStreamPerThread));

  // The launch that is queued keeps what it had.
  const AppendDigit other(values, 9);
  unsigned is_enabled = 1;
  CHECK(cudaGraphExecKernelNodeSetParams(executable, second, &other.parameters));
  CHECK(cudaGraphNodeSetEnabled(executable, beside, 0));
  CHECK(cudaGraphNodeGetEnabled(executable, beside, &is_enabled));
  run(executable);
  values.show(is_enabled == 0 ? "edges give the order, and one node is changed and one disabled"
                              : "still enabled");
}

/// As ggml does: it reads a captured node once, and then changes it again and again through what it has read.
void show_captured_kernel() {
  const Results<int> total(1);
  cudaStream_t stream = new_stream();
  cudaGraph_t graph =
      captured(stream, [&] { sum<<<1, 1, 16, stream>>>('x', total.data(), Pair{100, 200}, short{10}, 20); });
  cudaGraphExec_t executable = instance_of(graph);
  Node node = nodes_of(graph).front();
  cudaKernelNodeParams launch{};
  CHECK(cudaGraphKernelNodeGetParams(node, &launch));
  void** given = launch.kernelParams;
  show("a captured kernel", launch.func == reinterpret_cast<void*>(sum<short, int>), launch.gridDim.x,
       launch.sharedMemBytes, *static_cast<int**>(given[1]) == total.data(),
       static_cast<Pair*>(given[2])->second, *static_cast<short*>(given[3]), *static_cast<int*>(given[4]));
  for (int term : {1000, 2000}) {
    given[4] = &term;
    CHECK(cudaGraphKernelNodeSetParams(node, &launch));
    cudaGraphExecUpdateResultInfo outcome{};
    CHECK(cudaGraphExecUpdate(executable, graph, &outcome));
    run(executable);
    total.show("with another argument");
  }

  // And as it does now: it captures again.
  cudaGraphExecUpdateResultInfo outcome{};
  CHECK(cudaGraphExecUpdate(
      executable, captured(stream, [&] { append_digit<<<1, 1, 0, stream>>>(total, 7); }), &outcome));
  run(executable);
  total.show("with another kernel");
}

void show_symbols_and_events() {
  const Results<int> values(2);
  cudaEvent_t start = new_event(), done = new_event();
  cudaGraph_t producer = new_graph();
  Node made = AppendDigit(values, 5).add_to(producer), stored = nullptr, loaded = nullptr, recorded = nullptr;
  CHECK(cudaGraphAddMemcpyNodeToSymbol(&stored, producer, &made, 1, table, values, 4, 8,
                                       cudaMemcpyDeviceToDevice));
  CHECK(cudaGraphAddMemcpyNodeFromSymbol(&loaded, producer, &stored, 1, values + 1, table, 4, 8,
                                         cudaMemcpyDeviceToDevice));
  CHECK(cudaGraphAddEventRecordNode(&recorded, producer, &loaded, 1, done));
  cudaGraph_t consumer = new_graph();
  Node awaited = nullptr;
  CHECK(cudaGraphAddEventWaitNode(&awaited, consumer, nullptr, 0, start));
  CHECK(cudaGraphEventWaitNodeSetEvent(awaited, done));
  AppendDigit(values + 1, 6).add_to(consumer, {awaited});

  cudaStream_t stream = new_stream();
  CHECK(cudaEventRecord(start, stream));
  CHECK(cudaGraphLaunch(instance_of(producer), stream));
  run(instance_of(consumer));
  float milliseconds = -1;
  CHECK(cudaEventElapsedTime(&milliseconds, start, done));
  values.show(milliseconds >= 0 ? "through a symbol, and an event between two graphs" : "no time");
}

void show_graph_memory() {
  const Results<int> values(2);
  cudaStream_t stream = new_stream();
  cudaGraph_t graph = captured(stream, [&] {
    int* scratch = nullptr;
    CHECK(cudaMallocAsync(&scratch, 1 << 16, stream));
    CHECK(cudaMemcpyAsync(scratch, values, 4, cudaMemcpyDeviceToDevice, stream));
    AppendDigit(scratch, 1).launch(stream);
    CHECK(cudaMemcpyAsync(values, scratch, 4, cudaMemcpyDeviceToDevice, stream));
    CHECK(cudaFreeAsync(scratch, stream));
  });
  cudaGraphExec_t executable = instance_of(graph);
  for (int launch = 0; launch < 3; ++launch) CHECK(cudaGraphLaunch(executable, stream));
  values.show(outline_of(graph).c_str());

  int* kept = nullptr;
  cudaGraph_t allocating = new_graph(), freeing = new_graph();
  Node allocated = add_allocation(allocating, kept);
  add_fill(allocating, {allocated}, {kept, 0, 2, 4, 1, 1});
  add_free(freeing, {add_copy(freeing, {AppendDigit(kept, 3).add_to(freeing)}, values + 1, kept)}, kept);
  executable = instance_of(allocating, cudaGraphInstantiateFlagAutoFreeOnLaunch);
  run(executable);
  run(executable);
  CHECK(cudaFree(kept));
  run(executable);
  CHECK(cudaFreeAsync(kept, cudaStreamPerThread));
  run(executable);
  run(instance_of(freeing));
  values.show("memory that outlives its launch");
}

/// More branches than the simulator has streams for, and then more forks than that one after another.
void show_large_graph() {
  constexpr int count = 300;
  const Results<int> values(count + 1), result(1);
  cudaGraph_t graph = new_graph();
  Nodes branches;
  for (int branch = 0; branch < count; ++branch)
    branches.push_back(add_fill(graph, {}, {values + branch, 0, 8, 4, 1, 1}));
  Node last = add_empty(graph, branches);
  for (int fork = 0; fork < count; ++fork)
    last = add_empty(graph,
                     {add_empty(graph, {last}), add_copy(graph, {last}, values + fork + 1, values + fork)});
  add_copy(graph, {last}, result, values + count);
  run(instance_of(graph));
  result.show("a wide and long graph");
}

void show_occupancy() {
  int grid = 0, threads = 0, blocks = 0;
  std::size_t bytes = 0;
  CHECK(cudaOccupancyMaxPotentialBlockSizeWithFlags(&grid, &threads, append_digit, 0, 128,
                                                    cudaOccupancyDefault));
  CHECK(cudaOccupancyAvailableDynamicSMemPerBlock(&bytes, append_digit, 1, threads));
  CHECK(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, append_digit, threads, bytes));
  show("occupancy", threads, bytes >= 48 << 10, blocks >= 1);
}

}  // namespace

void* AppendDigit::kernel() { return reinterpret_cast<void*>(append_digit); }

void show_kernels() {
  show_kernel_nodes();
  show_captured_kernel();
  show_symbols_and_events();
  show_graph_memory();
  show_large_graph();
  show_occupancy();
}

void make_mistake(const std::string& mistake) {
  cudaGraph_t graph = new_graph();
  int* memory = nullptr;
  Node allocated = add_allocation(graph, memory);
  const AppendDigit use(memory, 1);
  Node filled =
      mistake != "uninitialized" ? add_fill(graph, {allocated}, {memory, 0, 0, 4, 1, 1}) : allocated;
  Node used = use.add_to(graph, {filled});
  if (mistake == "race") use.add_to(graph, {filled});
  if (mistake == "race-with-free") add_free(graph, {filled}, memory);
  if (mistake == "use-after-free") use.add_to(graph, {add_free(graph, {used}, memory)});
  if (mistake == "use-after-launch") add_free(graph, {used}, memory);
  if (mistake == "past-the-end") add_fill(graph, {used}, {memory, 0, 0, 4, 1 << 15, 1});
  if (mistake == "cycle") CHECK(cudaGraphAddDependencies(graph, &used, &filled, NO_EDGE_DATA 1));
  cudaGraphExec_t executable =
      instance_of(graph, mistake == "device-launch" ? int{cudaGraphInstantiateFlagDeviceLaunch} : 0);
  run(executable);
  if (mistake == "relaunch") run(executable);
  if (mistake == "use-after-launch") use.launch(nullptr);
  CHECK(cudaDeviceSynchronize());
}
