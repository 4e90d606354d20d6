// Merges sorted runs, for spans that were sorted in pieces and for what a shard receives from the others.
#pragma once

#include <polygpu/detail/primitive_call.hpp>
#include <polygpu/kernel/block.hpp>
#include <polygpu/kernel/parallel_for.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

namespace polygpu::detail {

/// Of the first `merged` keys of two runs' merge, how many come from the left run, which wins ties. This is
/// the search along a diagonal of the merge path.
template <class Index, class Key, class Less>
POLYGPU_DEVICE Index count_from_left(const Key* left, Index left_size, const Key* right, Index right_size,
                                     Index merged, const Less& less) {
  Index low = merged > right_size ? merged - right_size : 0;
  Index high = merged < left_size ? merged : left_size;
  while (low < high) {
    const Index middle = low + (high - low) / 2;
    if (less(right[merged - 1 - middle], left[middle])) {
      high = middle;
    } else {
      low = middle + 1;
    }
  }
  return low;
}

/// A sorted run.
template <class Key, class Value>
struct Run {
  Records<Key, Value> records;
  std::size_t size;
};

/// One merge of two runs. Each block makes one tile of the output.
template <class Key, class Value, class Less>
struct Merge {
  static_assert(sizeof(Key) <= 512,
                "a key may have at most 512 bytes; sort large elements as the values of small keys");
  static constexpr int threads = sizeof(Key) <= 128 ? 256 : 64;
  /// Odd, so that the threads of a warp start in different banks of shared memory.
  static constexpr int keys_per_thread = static_cast<int>(std::min<std::size_t>(60 / sizeof(Key), 15)) | 1;
  static constexpr int tile_size = threads * keys_per_thread;

  [[nodiscard]] POLYGPU_HOST_DEVICE std::size_t size() const { return left.size + right.size; }
  [[nodiscard]] POLYGPU_DEVICE std::size_t start_of(std::size_t tile) const {
    return tile * tile_size < size() ? tile * tile_size : size();
  }

  /// Finds where a tile starts in the left run.
  POLYGPU_DEVICE void operator()(std::size_t tile) const {
    left_starts[tile] =
        count_from_left(left.records.keys, left.size, right.records.keys, right.size, start_of(tile), less);
  }

  /// How many of a tile's keys come from the left run. What a lost device should have sent is not sorted, and
  /// the tiles' starts are then in any order. Even so, no tile may reach past its runs.
  [[nodiscard]] POLYGPU_DEVICE std::size_t taken_from_left(std::size_t tile) const {
    if (left_starts[tile + 1] < left_starts[tile]) return 0;
    const std::size_t taken = left_starts[tile + 1] - left_starts[tile];
    const std::size_t room = start_of(tile + 1) - start_of(tile);
    return taken < room ? taken : room;
  }

  Run<Key, Value> left, right;
  Records<Key, Value> output;
  std::size_t* left_starts;
  Less less;
};

template <class Key, class Value, class Less>
__global__ void __launch_bounds__((Merge<Key, Value, Less>::threads))
    merge_tiles(const Merge<Key, Value, Less> merge) {
  using Plan = Merge<Key, Value, Less>;
  __shared__ Uninitialized<Key, Plan::tile_size>
      keys;  // those from the left run, and then those from the right
  __shared__ std::uint16_t sources[Plan::tile_size];  // for each output, its place in `keys`

  const std::size_t start = merge.start_of(blockIdx.x);
  const std::size_t left_start = merge.left_starts[blockIdx.x];
  const auto size = static_cast<int>(merge.start_of(blockIdx.x + 1) - start);
  const auto left_size = static_cast<int>(merge.taken_from_left(blockIdx.x));
  const Records<Key, Value> left = merge.left.records.from(left_start);
  const Records<Key, Value> right = merge.right.records.from(start - left_start);
  const Records<Key, Value> output = merge.output.from(start);
  const auto thread = static_cast<int>(threadIdx.x);

  POLYGPU_UNROLL
  for (int turn = 0; turn < Plan::keys_per_thread; ++turn) {
    const int place = turn * Plan::threads + thread;
    if (place < size)
      keys[place] = *(place < left_size ? left.keys + place : right.keys + (place - left_size));
  }
  __syncthreads();

  if (const int first = thread * Plan::keys_per_thread; first < size) {
    int next_left =
        count_from_left(&keys[0], left_size, &keys[left_size], size - left_size, first, merge.less);
    int next_right = left_size + first - next_left;
    // A key past the end of its run is loaded all the same, but never compared.
    const auto key_at = [&](int place) { return keys[place < size ? place : size - 1]; };
    Key left_key = key_at(next_left);
    Key right_key = key_at(next_right);
    POLYGPU_UNROLL
    for (int turn = 0; turn < Plan::keys_per_thread; ++turn) {
      const bool takes_right =
          next_right < size && (next_left >= left_size || merge.less(right_key, left_key));
      const int source = takes_right ? next_right : next_left;
      sources[first + turn] = static_cast<std::uint16_t>(source);
      const Key following = key_at(source + 1);
      if (takes_right) {
        right_key = following;
        ++next_right;
      } else {
        left_key = following;
        ++next_left;
      }
    }
  }
  __syncthreads();

  POLYGPU_UNROLL
  for (int turn = 0; turn < Plan::keys_per_thread; ++turn) {
    const int place = turn * Plan::threads + thread;
    if (place >= size) break;
    const int source = sources[place];
    output.keys[place] = keys[source];
    if constexpr (has_values<Value>)
      output.values[place] =
          *(source < left_size ? left.values + source : right.values + (source - left_size));
  }
}

/// Merges each two neighbouring runs into `output`, and returns the longer runs that this makes.
template <class Key, class Value, class Less>
std::vector<Run<Key, Value>> merge_pairs(const StreamAt& stream, const std::vector<Run<Key, Value>>& runs,
                                         Records<Key, Value> output, const Less& less) {
  using Plan = Merge<Key, Value, Less>;
  std::vector<Run<Key, Value>> merged;
  for (std::size_t first = 0; first < runs.size(); first += 2) {
    const Run<Key, Value> left = runs[first];
    const Run<Key, Value> right =
        first + 1 < runs.size() ? runs[first + 1] : Run<Key, Value>{left.records, 0};
    const std::size_t tiles = divide_up(left.size + right.size, Plan::tile_size);
    DeviceBuffer<std::size_t> left_starts(stream, tiles + 1);
    const Plan merge{left, right, output, left_starts.data(), less};
    parallel_for(stream, left_starts.size(), merge);
    launch(stream, {tiles, Plan::threads}, merge_tiles<Key, Value, Less>, merge);
    merged.push_back({output, merge.size()});
    output = output.from(merge.size());
  }
  return merged;
}

/// Merges runs that lie one after another in `current`, going to and fro between that and `spare`. Returns
/// the one that holds the result. Of equal keys, those of earlier runs stay first.
template <class Key, class Value, class Less>
Records<Key, Value> merge_runs(const StreamAt& stream, const std::vector<std::size_t>& sizes,
                               Records<Key, Value> current, Records<Key, Value> spare, const Less& less) {
  std::vector<Run<Key, Value>> runs;
  for (std::size_t first = 0; const std::size_t size : sizes) {
    if (size != 0) runs.push_back({current.from(first), size});
    first += size;
  }
  while (runs.size() > 1) {
    runs = merge_pairs(stream, runs, spare, less);
    std::swap(current, spare);
  }
  return current;
}

}  // namespace polygpu::detail
