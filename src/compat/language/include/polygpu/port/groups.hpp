// Cooperative groups on AMD GPUs and the simulator: blocks, tiles, coalesced lanes and the grid.
#pragma once

#include <polygpu/port/warp_functions.hpp>
#include <polygpu/port/wide_tiles.hpp>

#include <type_traits>

#ifdef POLYGPU_PORT_ON_SIM
#define POLYGPU_BARRIER_AT(where) ::polygpu::sim::block_barrier(false, where)
#else
#define POLYGPU_BARRIER_AT(where) (static_cast<void>(where), __syncthreads())
#endif

namespace cooperative_groups {

namespace details {

__device__ inline Mask lanes_below(int lane) { return lane < 64 ? (Mask{1} << lane) - 1 : ~Mask{0}; }
__device__ inline unsigned count(Mask lanes) { return static_cast<unsigned>(__builtin_popcountll(lanes)); }

/// The lane with that rank among `lanes`, which has enough of them.
__device__ inline int lane_at(Mask lanes, unsigned rank) {
  const int first = __builtin_ctzll(lanes);
  const Mask from_first = lanes >> first;
  const bool is_contiguous = ((from_first + 1) & from_first) == 0;
  if (is_contiguous) return first + static_cast<int>(rank);
  for (; rank > 0; --rank) lanes &= lanes - 1;  // drops the lowest lane
  return __builtin_ctzll(lanes);
}

}  // namespace details

/// A block, a tile of several warps, or some lanes of one warp.
class thread_group {
 public:
  __device__ unsigned size() const {
    if (wide_.exists()) return wide_.size();
    return lanes_ != 0 ? details::count(lanes_) : details::block_size();
  }
  __device__ unsigned num_threads() const { return size(); }
  __device__ unsigned thread_rank() const {
    if (wide_.exists()) return details::rank_in_block() % wide_.size();
    return lanes_ != 0 ? details::count(lanes_ & details::lanes_below(details::warp::own_lane()))
                       : details::rank_in_block();
  }
  __device__ void sync(details::SourceLocation where = details::SourceLocation::current()) const {
    if (lanes_ != 0) return details::warp::syncwarp(lanes_);
    if (wide_.exists()) return wide_.meet(where);
    POLYGPU_BARRIER_AT(where);
  }

  /// The lanes of the caller's tile, when the group is cut into tiles of `threads`, which must be at most a
  /// warp.
  __device__ details::Mask polygpu_tile(unsigned threads) const {
    if (threads > static_cast<unsigned>(warpSize)) {
      printf("polygpu: a tile of %u threads is wider than this device's warp\n", threads);
      __trap();
    }
    const unsigned rank = thread_rank() / threads * threads;
    const unsigned taken = size() - rank < threads ? size() - rank : threads;
    if (lanes_ == 0) {
      const int first = static_cast<int>(rank) & (warpSize - 1);
      return details::lanes_below(first + static_cast<int>(taken)) & ~details::lanes_below(first);
    }
    const int first = details::lane_at(lanes_, rank);
    const int last = details::lane_at(lanes_, rank + taken - 1);
    return lanes_ & details::lanes_below(last + 1) & ~details::lanes_below(first);
  }
  __device__ details::Mask polygpu_lanes() const {
    if (wide_.exists())
      details::refuse("a tile that is wider than a warp has only sync, shfl, any, all, reduce and scans");
    return lanes_;
  }
  __device__ const details::WideTile& polygpu_wide_tile() const { return wide_; }

 protected:
  __device__ explicit thread_group(details::Mask lanes, details::WideTile wide = {})
      : lanes_(lanes), wide_(wide) {}

 private:
  details::Mask lanes_;  ///< 0 for the whole block, and for a tile of several warps.
  details::WideTile wide_;
};

class thread_block : public thread_group {
 public:
  __device__ thread_block() : thread_group(0) {}

  __device__ static dim3 group_index() { return {blockIdx.x, blockIdx.y, blockIdx.z}; }
  __device__ static dim3 thread_index() { return {threadIdx.x, threadIdx.y, threadIdx.z}; }
  __device__ static dim3 group_dim() { return {blockDim.x, blockDim.y, blockDim.z}; }
  __device__ static dim3 dim_threads() { return group_dim(); }
};

class coalesced_group : public thread_group {
 public:
  __device__ explicit coalesced_group(details::Mask lanes, unsigned rank = 0, unsigned groups = 1)
      : thread_group(lanes), meta_rank_(rank), meta_size_(groups) {}
  __device__ coalesced_group(const thread_group& parent, unsigned threads)
      : coalesced_group(parent.polygpu_tile(threads), parent.thread_rank() / threads,
                        (parent.size() + threads - 1) / threads) {}
  __device__ coalesced_group(const thread_group& parent, details::WideTile wide)
      : thread_group(0, wide),
        meta_rank_(parent.thread_rank() / wide.size()),
        meta_size_(parent.size() / wide.size()) {}

  __device__ unsigned meta_group_rank() const { return meta_rank_; }
  __device__ unsigned meta_group_size() const { return meta_size_; }

  template <class T>
  __device__ T shfl(T value, unsigned rank) const {
    return details::warp::read(polygpu_lanes(), value, details::lane_at(polygpu_lanes(), rank % size()));
  }
  template <class T>
  __device__ T shfl_up(T value, unsigned distance) const {
    return shfl(value, thread_rank() >= distance ? thread_rank() - distance : thread_rank());
  }
  template <class T>
  __device__ T shfl_down(T value, unsigned distance) const {
    return shfl(value, distance < size() - thread_rank() ? thread_rank() + distance : thread_rank());
  }
  template <class T>
  __device__ T shfl_xor(T value, unsigned rank_bits) const {
    return shfl(value, (thread_rank() ^ rank_bits) < size() ? thread_rank() ^ rank_bits : thread_rank());
  }

  __device__ int any(int vote) const { return details::warp::any_sync(polygpu_lanes(), vote); }
  __device__ int all(int vote) const { return details::warp::all_sync(polygpu_lanes(), vote); }
  __device__ details::Mask ballot(int vote) const {
    return by_rank(details::warp::ballot_sync(polygpu_lanes(), vote));
  }
  template <class T>
  __device__ details::Mask match_any(T value) const {
    return by_rank(details::warp::match_any_sync(polygpu_lanes(), value));
  }
  template <class T>
  __device__ details::Mask match_all(T value, int& all_match) const {
    return by_rank(details::warp::match_all_sync(polygpu_lanes(), value, &all_match));
  }

 private:
  /// Turns bits by lane into bits by rank in the group.
  __device__ details::Mask by_rank(details::Mask lanes) const {
    details::Mask ranks = 0;
    for (; lanes != 0; lanes &= lanes - 1)
      ranks |=
          details::Mask{1} << details::count(polygpu_lanes() & details::lanes_below(__builtin_ctzll(lanes)));
    return ranks;
  }

  unsigned meta_rank_, meta_size_;
};

template <unsigned threads, class Parent = void>
class thread_block_tile : public thread_block_tile<threads> {
 public:
  using thread_block_tile<threads>::thread_block_tile;
};

template <unsigned threads>
class thread_block_tile<threads, void> : public coalesced_group {
  static_assert(threads >= 1 && threads <= 512 && (threads & (threads - 1)) == 0,
                "a tile has a power of two of threads, up to 512");

 public:
  __device__ explicit thread_block_tile(const thread_group& parent) : coalesced_group(cut_from(parent)) {}

  __device__ static constexpr unsigned size() { return threads; }
  __device__ static constexpr unsigned num_threads() { return threads; }

  /// In a tile of several warps, all threads must ask for the same rank.
  template <class T>
  __device__ T shfl(T value, unsigned rank) const {
    if constexpr (threads > 32) {
      if (polygpu_wide_tile().exists()) return polygpu_wide_tile().value_at(rank % threads, value);
    }
    return coalesced_group::shfl(value, rank);
  }
  __device__ int any(int vote) const {
    if constexpr (threads > 32) {
      if (polygpu_wide_tile().exists()) return polygpu_wide_tile().has_any(vote != 0);
    }
    return coalesced_group::any(vote);
  }
  __device__ int all(int vote) const { return any(vote == 0) == 0; }

  __device__ auto ballot(int vote) const
    requires(threads <= 64)
  {
    return static_cast<Ranks>(coalesced_group::ballot(vote));
  }
  template <class T>
    requires(threads <= 64)
  __device__ auto match_any(T value) const {
    return static_cast<Ranks>(coalesced_group::match_any(value));
  }
  template <class T>
    requires(threads <= 64)
  __device__ auto match_all(T value, int& all_match) const {
    return static_cast<Ranks>(coalesced_group::match_all(value, all_match));
  }

 private:
  using Ranks = std::conditional_t<threads <= 32, unsigned, details::Mask>;

  __device__ static coalesced_group cut_from(const thread_group& parent) {
    if constexpr (threads > 32) {
      if (threads > static_cast<unsigned>(warpSize)) {
        if (parent.size() % threads != 0)
          details::refuse("the size of a tile of several warps must divide that of its parent");
        if (!parent.polygpu_wide_tile().exists()) details::WideTile::prepare_block();
        return {parent, details::WideTile(threads)};
      }
    }
    return {parent, threads};
  }
};

/// Room for the tiles of several warps, which GPUs before Ampere need. Ours have their own.
template <unsigned most_threads = 1024>
struct block_tile_memory {};

class grid_group {
 public:
  __device__ static unsigned long long num_blocks() { return 1ULL * gridDim.x * gridDim.y * gridDim.z; }
  __device__ static unsigned long long block_rank() {
    return blockIdx.x + gridDim.x * (blockIdx.y + 1ULL * gridDim.y * blockIdx.z);
  }
  __device__ static unsigned long long size() { return num_blocks() * details::block_size(); }
  __device__ static unsigned long long num_threads() { return size(); }
  __device__ static unsigned long long thread_rank() {
    return block_rank() * details::block_size() + details::rank_in_block();
  }
  __device__ static dim3 block_index() { return thread_block::group_index(); }
  __device__ static dim3 group_dim() { return {gridDim.x, gridDim.y, gridDim.z}; }
  __device__ static dim3 dim_blocks() { return group_dim(); }

#ifdef POLYGPU_PORT_ON_SIM
  static bool is_valid() { return polygpu::sim::is_cooperative(); }
  static void sync(details::SourceLocation where = details::SourceLocation::current()) {
    polygpu::sim::grid_barrier(where);
  }
#else
  __device__ static bool is_valid() { return __ockl_grid_is_valid() != 0; }
  __device__ static void sync(details::SourceLocation = {}) { __ockl_grid_sync(); }
#endif
};

__device__ inline thread_block this_thread_block() { return {}; }
template <unsigned most_threads>
__device__ thread_block this_thread_block(block_tile_memory<most_threads>&) {
  return {};
}
__device__ inline grid_group this_grid() { return {}; }
__device__ inline thread_block_tile<1> this_thread() { return thread_block_tile<1>(this_thread_block()); }

__device__ inline coalesced_group coalesced_threads() { return coalesced_group(details::warp::activemask()); }

template <unsigned threads, class Parent>
__device__ thread_block_tile<threads, Parent> tiled_partition(const Parent& parent) {
  return thread_block_tile<threads, Parent>(parent);
}

__device__ inline coalesced_group tiled_partition(const thread_group& parent, unsigned threads) {
  return {parent, threads};
}

template <class Label>
__device__ coalesced_group labeled_partition(const coalesced_group& parent, Label label) {
  return coalesced_group(details::warp::match_any_sync(parent.polygpu_lanes(), label));
}

__device__ inline coalesced_group binary_partition(const coalesced_group& parent, bool side) {
  const details::Mask yes = details::warp::ballot_sync(parent.polygpu_lanes(), side);
  return coalesced_group(side ? yes : parent.polygpu_lanes() & ~yes, side, 2);
}

template <class Group>
__device__ void sync(const Group& group, details::SourceLocation where = details::SourceLocation::current()) {
  group.sync(where);
}
template <class Group>
__device__ auto group_size(const Group& group) {
  return group.size();
}
template <class Group>
__device__ auto thread_rank(const Group& group) {
  return group.thread_rank();
}

}  // namespace cooperative_groups

#undef POLYGPU_BARRIER_AT
