// HIP's lanes, which run together and come together again after a branch, a loop or a call.
#include <hip/hip_runtime.h>

#include <random>

#include "lanes.hpp"

namespace {

using Lanes = unsigned long long;

template <class T>
T* managed(const std::vector<T>& values) {
  T* memory = nullptr;
  expect("allocation", hipSuccess, hipMallocManaged(&memory, values.size() * sizeof(T)));
  std::copy(values.begin(), values.end(), memory);
  return memory;
}

int lanes_in_a_warp() {
  int lanes = 0;
  expect("attribute", hipSuccess, hipDeviceGetAttribute(&lanes, hipDeviceAttributeWarpSize, 0));
  return lanes;
}

// ---- Random programs, as trees. A lane walks one by itself, and the model walks it with a mask, as a GPU
// does.

enum Kind { vote, sequence, branch, conditional_operand, loop, loop_with_exits, early_return, kinds };

constexpr int tree_depth = 4;
constexpr int tree_nodes = 2 << tree_depth;  // node n has the children 2n and 2n + 1
constexpr int loop_rounds = 3;

struct Node {
  Kind kind;
  Lanes chosen[loop_rounds];
};

__host__ __device__ Lanes mixed(Lanes digest, Lanes seen) { return digest * 1000003 + seen + 1; }

template <int depth>
__device__ int walk(const Node* tree, int at, Lanes& digest) {
  const Node& node = tree[at];
  const auto is_chosen = [&](int round) { return (node.chosen[round] >> threadIdx.x & 1) != 0; };
  if constexpr (depth > 0) {
    const auto left = [&] { return walk<depth - 1>(tree, 2 * at, digest); };
    const auto right = [&] { return walk<depth - 1>(tree, 2 * at + 1, digest); };
    switch (node.kind) {
      case sequence: left(), right(); break;
      case branch:
        // NOLINTNEXTLINE(bugprone-branch-clone): the same call in both arms is the point
        if (is_chosen(0))
          left();
        else
          left();
        break;
      case conditional_operand: return (is_chosen(0) ? left() : right()) && right();
      case loop:
        for (int round = 0; round < loop_rounds; ++round)
          if (is_chosen(round)) left();
        break;
      case loop_with_exits:
        for (int round = 0; round < loop_rounds && is_chosen(round); ++round) {
          left();
          if (is_chosen(loop_rounds - 1 - round)) continue;
          right();
        }
        break;
      case early_return:
        if (is_chosen(0)) return 1;
        left();
        break;
      default: break;
    }
  }
  digest = mixed(digest, __ballot(1));
  return 1;
}

__global__ void walk_trees(const Node* trees, Lanes* digests) {
  Lanes digest = 0;
  walk<tree_depth>(trees + blockIdx.x * tree_nodes, 1, digest);
  digests[blockIdx.x * blockDim.x + threadIdx.x] = digest;
}

void model(const Node* tree, int at, Lanes active, std::vector<Lanes>& digests) {
  const Node& node = tree[at];
  const auto left = [&](Lanes lanes) { model(tree, 2 * at, active & lanes, digests); };
  const auto right = [&](Lanes lanes) { model(tree, 2 * at + 1, active & lanes, digests); };
  Lanes looping = active;
  switch (2 * at < tree_nodes ? node.kind : vote) {
    case sequence: left(active), right(active); break;
    case branch: left(node.chosen[0]), left(~node.chosen[0]); break;
    case conditional_operand: return left(node.chosen[0]), right(~node.chosen[0]), right(active);
    case loop:
      for (const Lanes chosen : node.chosen) left(chosen);
      break;
    case loop_with_exits:
      for (int round = 0; round < loop_rounds; ++round) {
        looping &= node.chosen[round];
        left(looping), right(looping & ~node.chosen[loop_rounds - 1 - round]);
      }
      break;
    case early_return:
      active &= ~node.chosen[0];
      left(active);
      break;
    default: break;
  }
  for (std::size_t lane = 0; lane < digests.size(); ++lane) {
    if ((active >> lane & 1) != 0) digests[lane] = mixed(digests[lane], active);
  }
}

/// The other lanes wait at the shuffle for as long as lane 0 waits for the next block.
__global__ void shuffle_after_spin(volatile int* flag, int* out) {
  int seen = 0;
  if (blockIdx.x == 1 && threadIdx.x == 0) *flag = 7;
  if (threadIdx.x == 0)
    while (seen == 0) seen = *flag;
  out[blockIdx.x * blockDim.x + threadIdx.x] = __shfl(seen, 0);
}

// ---- Lockstep

__device__ void reduce_last_warp(volatile int* sums, unsigned lane) {
  for (int distance = warpSize / 2; distance > 0; distance /= 2)
    sums[lane] = sums[lane] + sums[lane + distance];
}

__global__ void reduce_and_scan(int* totals, int* prefixes) {
  __shared__ int sums[64];
  __shared__ volatile int scanned[64];
  const int lane = static_cast<int>(threadIdx.x);
  sums[lane] = lane;
  if (lane < warpSize / 2) reduce_last_warp(sums, threadIdx.x);
  totals[lane] = sums[0];

  scanned[lane] = 1;
  for (int distance = 1; distance < warpSize; distance *= 2) {
    if (lane >= distance) scanned[lane] = scanned[lane] + scanned[lane - distance];
  }
  prefixes[lane] = scanned[lane];
}

}  // namespace

void try_reconvergence() {
  constexpr int trees = 300;
  const int lanes = lanes_in_a_warp();
  std::mt19937_64 random(1);
  std::vector<Node> nodes(std::size_t{trees} * tree_nodes);
  const auto most_lanes = [&] {
    const Lanes some = random();
    return some | random();
  };
  for (Node& node : nodes)
    node = {static_cast<Kind>(random() % kinds), {most_lanes(), random(), most_lanes()}};
  Node* on_device = managed(nodes);
  Lanes* digests = managed(std::vector<Lanes>(std::size_t{trees} * lanes));
  int* shuffled = managed(std::vector<int>(2 * std::size_t{64} + 1));
  walk_trees<<<trees, lanes>>>(on_device, digests);
  shuffle_after_spin<<<2, 64>>>(shuffled + 128, shuffled);
  expect("status", hipSuccess, hipDeviceSynchronize());

  for (std::size_t tree = 0; tree < trees; ++tree) {
    std::vector<Lanes> expected(lanes);
    model(&nodes[tree * tree_nodes], 1, ~Lanes{0} >> (64 - lanes), expected);
    expect("a tree's votes are the model's", 1,
           std::equal(expected.begin(), expected.end(), digests + tree * lanes));
  }
  expect("the value that lane 0 waited for", 7, shuffled[lanes - 1]);
  for (void* memory : std::vector<void*>{on_device, digests, shuffled})
    expect("free", hipSuccess, hipFree(memory));
}

void try_lockstep() {
  const int lanes = lanes_in_a_warp();
  int* totals = managed(std::vector<int>(128));
  int* prefixes = totals + 64;
  reduce_and_scan<<<1, lanes>>>(totals, prefixes);
  expect("status", hipSuccess, hipDeviceSynchronize());
  for (int lane = 0; lane < lanes; ++lane) {
    expect("total", lanes * (lanes - 1) / 2, totals[lane]);
    expect("prefix", lane + 1, prefixes[lane]);
  }
  expect("free", hipSuccess, hipFree(totals));
}
