// How a grid of limited size reads all elements of some spans, as fast as the memory can deliver them.
#pragma once

#include <polygpu/kernel/transform.hpp>

#include <cstddef>
#include <cstdint>

namespace polygpu::detail {

inline constexpr unsigned sweep_threads = 256;
/// How many wide loads of each input a thread has under way.
inline constexpr unsigned packs_at_once = 4;

/// One pass over `size` elements, of which the first `packs` packs can be read with wide loads.
struct Sweep {
  std::size_t size;
  std::size_t packs;
  std::size_t blocks;
};

template <class... In>
Sweep plan_sweep(Device device, std::size_t blocks_per_unit, std::size_t size, const In*... inputs) {
  constexpr std::size_t width = pack_width<In...>;
  const bool is_packed =
      width > 1 && ((reinterpret_cast<std::uintptr_t>(inputs) % (sizeof(In) * width) == 0) && ...);
  const std::size_t enough = blocks_per_unit * static_cast<std::size_t>(device.properties().compute_units);
  return {size, is_packed ? size / width : 0,
          std::min(divide_up(size, width * packs_at_once * sweep_threads), enough)};
}

/// Packs that lie a block's width apart, so that each load of a warp is contiguous.
template <class T, std::size_t width, unsigned count>
struct LoadedPacks {
  POLYGPU_DEVICE LoadedPacks(const T* input, std::size_t first) {
    POLYGPU_UNROLL
    for (unsigned i = 0; i < count; ++i)
      packs[i] = reinterpret_cast<const Pack<T, width>*>(input)[first + std::size_t{i} * sweep_threads];
  }

  Pack<T, width> packs[count];
};

template <std::size_t width, unsigned count, class Visit, class... In>
POLYGPU_DEVICE void visit_packs(Visit& visit, std::size_t first,
                                const LoadedPacks<In, width, count>&... loaded) {
  POLYGPU_UNROLL
  for (unsigned i = 0; i < count; ++i) {
    POLYGPU_UNROLL
    for (std::size_t lane = 0; lane < width; ++lane)
      visit((first + std::size_t{i} * sweep_threads) * width + lane, loaded.packs[i].values[lane]...);
  }
}

/// Calls visit(index, elements...) for the calling thread's share of the sweep.
template <class Visit, class... In>
POLYGPU_DEVICE void visit_elements(const Sweep& sweep, Visit visit, const In*... inputs) {
  constexpr std::size_t width = pack_width<In...>;
  const std::size_t threads = sweep.blocks * sweep_threads;
  if constexpr (width > 1) {
    constexpr std::size_t last_of_batch = std::size_t{packs_at_once - 1} * sweep_threads;
    std::size_t pack = std::size_t{blockIdx.x} * sweep_threads * packs_at_once + threadIdx.x;
    for (; pack + last_of_batch < sweep.packs; pack += threads * packs_at_once)
      visit_packs<width, packs_at_once>(visit, pack, LoadedPacks<In, width, packs_at_once>(inputs, pack)...);
    for (; pack < sweep.packs; pack += sweep_threads)
      visit_packs<width, 1>(visit, pack, LoadedPacks<In, width, 1>(inputs, pack)...);
  }
  const std::size_t thread = std::size_t{blockIdx.x} * sweep_threads + threadIdx.x;
  for (std::size_t i = sweep.packs * width + thread; i < sweep.size; i += threads) visit(i, inputs[i]...);
}

}  // namespace polygpu::detail
