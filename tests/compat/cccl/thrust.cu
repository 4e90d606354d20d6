// One algorithm of each family that has kernels of its own in Thrust.
#include <thrust/adjacent_difference.h>
#include <thrust/binary_search.h>
#include <thrust/count.h>
#include <thrust/extrema.h>
#include <thrust/find.h>
#include <thrust/iterator/constant_iterator.h>
#include <thrust/iterator/transform_iterator.h>
#include <thrust/iterator/zip_iterator.h>
#include <thrust/merge.h>
#include <thrust/partition.h>
#include <thrust/reduce.h>
#include <thrust/remove.h>
#include <thrust/scan.h>
#include <thrust/sequence.h>
#include <thrust/set_operations.h>
#include <thrust/sort.h>
#include <thrust/transform.h>
#include <thrust/tuple.h>
#include <thrust/unique.h>

#include <map>
#include <numeric>

#include "checking.cuh"

using Ints = thrust::device_vector<int>;

void try_transforms_and_reductions(const std::vector<int>& items) {
  const Ints given(items);
  Ints result(item_count);
  std::vector<int> expected(item_count);

  thrust::transform(given.begin(), given.end(), given.begin(), result.begin(), thrust::multiplies<int>());
  std::transform(items.begin(), items.end(), items.begin(), expected.begin(), std::multiplies<>());
  compare("transform", result, expected);

  const auto pairs = thrust::make_zip_iterator(thrust::make_tuple(given.begin(), result.begin()));
  thrust::for_each(pairs, pairs + item_count, [] __device__(thrust::tuple<int, int&> pair) {
    thrust::get<1>(pair) = -thrust::get<0>(pair);
  });
  std::transform(items.begin(), items.end(), expected.begin(), std::negate<>());
  compare("for_each", result, expected);

  std::vector<int> negated;
  const auto negating = thrust::make_transform_iterator(given.begin(), thrust::negate<int>());
  thrust::copy(negating, negating + item_count, std::back_inserter(negated));
  show_verdict("copy through an iterator", negated == expected);

  thrust::inclusive_scan(given.begin(), given.end(), result.begin());
  std::partial_sum(items.begin(), items.end(), expected.begin());
  compare("inclusive_scan", result, expected);

  thrust::adjacent_difference(result.begin(), result.end(), result.begin());
  compare("adjacent_difference", result, items);

  show_verdict("reduce", thrust::reduce(given.begin(), given.end()) == expected.back());
  show_verdict("count_if", thrust::count_if(given.begin(), given.end(), IsOdd()) ==
                               std::count_if(items.begin(), items.end(), IsOdd()));
  show_verdict("max_element", thrust::max_element(given.begin(), given.end()) - given.begin() ==
                                  std::max_element(items.begin(), items.end()) - items.begin());
  show_verdict("find", thrust::find(given.begin(), given.end(), 7) - given.begin() ==
                           std::find(items.begin(), items.end(), 7) - items.begin());
}

void try_reordering(const std::vector<int>& items) {
  Ints result(items);
  std::vector<int> expected = items;
  thrust::stable_partition(result.begin(), result.end(), IsOdd());
  std::stable_partition(expected.begin(), expected.end(), IsOdd());
  compare("stable_partition", result, expected);

  thrust::stable_sort(result.begin(), result.end(), ByLastDigit());
  std::stable_sort(expected.begin(), expected.end(), ByLastDigit());
  compare("stable_sort", result, expected);

  thrust::sort(result.begin(), result.end());
  std::sort(expected.begin(), expected.end());
  compare("sort", result, expected);

  thrust::unique(result.begin(), result.end());
  expected.erase(std::unique(expected.begin(), expected.end()), expected.end());
  compare("unique", result, expected);

  // In place, with nothing to drop but the last item.
  thrust::sequence(result.begin(), result.end());
  thrust::unique(result.begin(), result.end());
  thrust::remove(result.begin(), result.end(), item_count - 1);
  std::iota(expected.begin(), expected.end(), 0);
  compare("remove", result, expected);
}

void try_sorted_ranges(std::vector<int> items, std::vector<int> others) {
  std::sort(items.begin(), items.end());
  std::sort(others.begin(), others.end());
  const Ints one(items), other(others);
  Ints result(items.size() + others.size());
  std::vector<int> expected;

  thrust::merge(one.begin(), one.end(), other.begin(), other.end(), result.begin());
  std::merge(items.begin(), items.end(), others.begin(), others.end(), std::back_inserter(expected));
  compare("merge", result, expected);

  expected.clear();
  thrust::set_difference(one.begin(), one.end(), other.begin(), other.end(), result.begin());
  std::set_difference(items.begin(), items.end(), others.begin(), others.end(), std::back_inserter(expected));
  compare("set_difference", result, expected);

  expected.clear();
  thrust::lower_bound(one.begin(), one.end(), other.begin(), other.end(), result.begin());
  for (const int value : others)
    expected.push_back(static_cast<int>(std::lower_bound(items.begin(), items.end(), value) - items.begin()));
  compare("lower_bound", result, expected);

  std::map<int, int> counts;
  expected.clear();
  for (const int key : items) expected.push_back(++counts[key]);
  const auto ones = thrust::make_constant_iterator(1);
  thrust::inclusive_scan_by_key(one.begin(), one.end(), ones, result.begin());
  compare("inclusive_scan_by_key", result, expected);

  expected.clear();
  for (const auto& entry : counts) expected.push_back(entry.second);
  Ints keys(item_count);
  thrust::reduce_by_key(one.begin(), one.end(), ones, keys.begin(), result.begin());
  compare("reduce_by_key", result, expected);
}

__global__ void sort_rows(int* items, int width) {
  int* row = items + static_cast<std::ptrdiff_t>(threadIdx.x) * width;
  thrust::sort(thrust::seq, row, row + width);
}

void try_in_a_kernel(std::vector<int> items) {
  constexpr int rows = 40, width = 50;
  Ints result(items);
  sort_rows<<<1, rows>>>(address(result), width);
  for (std::ptrdiff_t row = 0; row < rows; ++row) std::sort(&items[row * width], &items[(row + 1) * width]);
  compare("in a kernel", result, items);
}

void try_every_device(const std::vector<int>& items) {
  int devices = 0;
  CHECK(cudaGetDeviceCount(&devices));
  bool are_all_right = true;
  for (int device = 0; device < devices; ++device) {
    CHECK(cudaSetDevice(device));
    cudaStream_t stream = nullptr;
    CHECK(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
    Ints result(items);
    thrust::sort(thrust::cuda::par_nosync.on(stream), result.begin(), result.end());
    CHECK(cudaStreamSynchronize(stream));
    const std::vector<int> sorted = on_host(result);
    are_all_right = are_all_right && std::is_sorted(sorted.begin(), sorted.end());
    CHECK(cudaStreamDestroy(stream));
  }
  show_verdict("on every device", are_all_right);
}

void try_thrust() {
  const std::vector<int> items = random_items<int>(5000);
  try_transforms_and_reductions(items);
  try_reordering(items);
  try_sorted_ranges(items, random_items<int>(5000, 2));
  try_in_a_kernel(items);
  try_every_device(items);
  CHECK(cudaSetDevice(0));
}
