// CUB's algorithms for a device, and for a block in each way that it has of doing them.
#include <cuda_fp16.h>

#include <cub/cub.cuh>
#include <numeric>

#include "checking.cuh"

using Ints = thrust::device_vector<int>;

/// Calls it once for the size of its scratch memory, and then with that memory.
template <class Algorithm>
void run(Algorithm algorithm) {
  std::size_t bytes = 0;
  void* scratch = nullptr;
  CHECK(algorithm(scratch, bytes));
  CHECK(cudaMalloc(&scratch, bytes));
  CHECK(algorithm(scratch, bytes));
  CHECK(cudaFree(scratch));
}
#define RUN(name, ...) \
  run([&](void* scratch, std::size_t& bytes) { return cub::name(scratch, bytes, __VA_ARGS__); })

void try_scans_and_selections(const std::vector<int>& items) {
  thrust::device_vector<double> wide(items.begin(), items.end());
  std::vector<double> sums(items.begin(), items.end());
  RUN(DeviceScan::InclusiveSum, address(wide), address(wide), item_count);
  std::partial_sum(sums.begin(), sums.end(), sums.begin());
  compare("DeviceScan", wide, sums);

  Ints given(items), result(item_count), count(1);
  std::vector<int> expected;
  RUN(DeviceSelect::If, address(given), address(result), address(count), item_count, IsOdd());
  std::copy_if(items.begin(), items.end(), std::back_inserter(expected), IsOdd());
  compare("DeviceSelect", result, expected);

  RUN(DeviceReduce::Min, address(given), address(result), item_count);
  compare("DeviceReduce", result, {*std::min_element(items.begin(), items.end())});

  cub::TexObjInputIterator<int> through_texture;
  CHECK(through_texture.BindTexture(address(given), items.size() * sizeof(int)));
  RUN(DeviceReduce::Sum, through_texture, address(result), item_count);
  compare("TexObjInputIterator", result, {static_cast<int>(sums.back())});
  CHECK(through_texture.UnbindTexture());

  constexpr int bins = 50, bin_width = 100;
  expected.assign(bins, 0);
  RUN(DeviceHistogram::HistogramEven, address(given), address(result), bins + 1, 0, bins * bin_width,
      item_count);
  for (const int item : items) ++expected[item / bin_width];
  compare("DeviceHistogram", result, expected);

  std::vector<int> sorted = items;
  std::sort(sorted.begin(), sorted.end());
  given = sorted;
  Ints lengths(item_count);
  RUN(DeviceRunLengthEncode::Encode, address(given), address(result), address(lengths), address(count),
      item_count);
  sorted.erase(std::unique(sorted.begin(), sorted.end()), sorted.end());
  compare("DeviceRunLengthEncode", result, sorted);
}

void try_sorts(const std::vector<int>& items) {
  std::vector<int> order(item_count);
  std::iota(order.begin(), order.end(), 0);
  std::vector<__half> halves;
  for (const int item : items) halves.push_back(__float2half(static_cast<float>(item % 2000 - 1000)));
  thrust::device_vector<__half> keys(halves), sorted_keys(item_count);
  Ints given(order), result(item_count);
  RUN(DeviceRadixSort::SortPairsDescending, address(keys), address(sorted_keys), address(given),
      address(result), item_count);
  std::stable_sort(order.begin(), order.end(),
                   [&](int one, int other) { return items[one] % 2000 > items[other] % 2000; });
  compare("DeviceRadixSort", result, order);

  // CUB has a kernel for each size of segment.
  const std::vector<int> bounds{0, 0, 3, 40, 300, 3000, item_count};
  const int segments = static_cast<int>(bounds.size()) - 1;
  Ints offsets(bounds);
  std::vector<int> expected = items, sums;
  for (int at = 0; at < segments; ++at) {
    std::sort(expected.begin() + bounds[at], expected.begin() + bounds[at + 1]);
    sums.push_back(std::accumulate(items.begin() + bounds[at], items.begin() + bounds[at + 1], 0));
  }
  given = items;
  RUN(DeviceSegmentedSort::SortKeys, address(given), address(result), item_count, segments, address(offsets),
      address(offsets) + 1);
  compare("DeviceSegmentedSort", result, expected);
  RUN(DeviceSegmentedReduce::Sum, address(given), address(result), segments, address(offsets),
      address(offsets) + 1);
  compare("DeviceSegmentedReduce", result, sums);
}

constexpr int threads = 96, per_thread = 4, tile = threads * per_thread;

template <cub::BlockLoadAlgorithm loading, cub::BlockScanAlgorithm scanning,
          cub::BlockReduceAlgorithm reducing>
__global__ void scan_and_sum(const int* items, int* result) {
  using Load = cub::BlockLoad<int, threads, per_thread, loading>;
  using Scan = cub::BlockScan<int, threads, scanning>;
  using Reduce = cub::BlockReduce<int, threads, reducing>;
  __shared__ union {
    typename Load::TempStorage load;
    typename Scan::TempStorage scan;
    typename Reduce::TempStorage reduce;
  } shared;
  int own[per_thread];
  Load(shared.load).Load(items, own);
  __syncthreads();
  const int sum = Reduce(shared.reduce).Sum(own);
  __syncthreads();
  Scan(shared.scan).ExclusiveSum(own, own);
  cub::StoreDirectBlocked(static_cast<int>(threadIdx.x), result, own);
  if (threadIdx.x == 0) result[tile] = sum;
}

__global__ void sort_tile(const int* items, int* result) {
  using Sort = cub::BlockRadixSort<int, threads, per_thread>;
  __shared__ Sort::TempStorage shared;
  int own[per_thread];
  cub::LoadDirectBlocked(static_cast<int>(threadIdx.x), items, own);
  Sort(shared).Sort(own);
  cub::StoreDirectBlocked(static_cast<int>(threadIdx.x), result, own);
}

/// CUB shuffles if the width is a power of two, and otherwise uses shared memory.
template <int width>
__global__ void scan_lanes(const int* items, int* result) {
  using Scan = cub::WarpScan<int, width>;
  __shared__ typename Scan::TempStorage shared;
  Scan(shared).ExclusiveScan(items[threadIdx.x], result[threadIdx.x], 0, Add());
}

void try_blocks(const std::vector<int>& items) {
  Ints given(items), result(tile + 1);
  std::vector<int> sums(tile + 1);
  std::partial_sum(items.begin(), items.begin() + tile, sums.begin() + 1);
  const auto try_kernel = [&](const char* title, void (*kernel)(const int*, int*), int block,
                              std::vector<int> expected, int count) {
    CHECK(cudaMemset(address(result), 0xff, result.size() * sizeof(int)));
    kernel<<<1, block>>>(address(given), address(result));
    expected.resize(count);
    compare(title, result, expected);
  };
  try_kernel("raking",
             scan_and_sum<cub::BLOCK_LOAD_TRANSPOSE, cub::BLOCK_SCAN_RAKING, cub::BLOCK_REDUCE_RAKING>,
             threads, sums, tile + 1);
  try_kernel("memoized",
             scan_and_sum<cub::BLOCK_LOAD_VECTORIZE, cub::BLOCK_SCAN_RAKING_MEMOIZE,
                          cub::BLOCK_REDUCE_RAKING_COMMUTATIVE_ONLY>,
             threads, sums, tile + 1);
  try_kernel("by warps",
             scan_and_sum<cub::BLOCK_LOAD_WARP_TRANSPOSE, cub::BLOCK_SCAN_WARP_SCANS,
                          cub::BLOCK_REDUCE_WARP_REDUCTIONS>,
             threads, sums, tile + 1);
  try_kernel("WarpScan of 16", scan_lanes<16>, 16, sums, 16);
  try_kernel("WarpScan of 13", scan_lanes<13>, 13, sums, 13);
  std::vector<int> sorted(items.begin(), items.begin() + tile);
  std::sort(sorted.begin(), sorted.end());
  try_kernel("BlockRadixSort", sort_tile, threads, sorted, tile);
}

void try_cub() {
  const std::vector<int> items = random_items<int>(5000);
  try_scans_and_selections(items);
  try_sorts(items);
  try_blocks(items);
}
