// What <polygpu/kernel/tile.hpp> needs of a backend. A GPU's layouts are known when its code is compiled. The
// simulator's are those of the device that it stands for, so its arrays have room for the largest.
#pragma once

#include <polygpu/backend/kernel_language.hpp>
#include <polygpu/backend/tile_layouts.hpp>
#include <polygpu/sim/tensor_cores.hpp>

namespace polygpu::detail::tiles {

/// The layouts of the calling thread's warp.
template <class T>
LaneLayout<T> layout() {
  return {sim::cores_of_device(warpSize, is_double<T>), static_cast<unsigned>(warpSize)};
}

/// What layout() can come to, for the sizes of arrays.
template <class T>
inline constexpr unsigned most_words = depth<T> / in_word<T>;
inline constexpr unsigned most_sums = 8;
inline constexpr unsigned most_lanes = 64;

/// If it is false, layout() has no cores, and multiply_on_cores() does not compile.
template <class T>
inline constexpr bool may_have_cores = true;

/// The matrix instruction: adds A B to the sums, given this lane's registers of all three.
template <class T>
void multiply_on_cores(Sum<T>* sums, const Word<T>* a, const Word<T>* b) {
  const LaneLayout<T> own = layout<T>();
  const unsigned thread = threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z);
  const unsigned lane = thread % own.lanes;
  sim::WarpMatrices& whole = sim::matrices_of_warp((thread - lane) / 32);
  const auto index_of_sum = [&](unsigned sum) {
    const SumPlace place = own.place_of_sum(lane, sum);
    return place.row * lines + place.column;
  };

  for (unsigned word = 0; word < own.words(); ++word) {
    const OperandPlace of_a = own.place_of_word(Side::a, lane, word);
    const OperandPlace of_b = own.place_of_word(Side::b, lane, word);
    for (unsigned i = 0; i < in_word<T>; ++i) {
      sim::put(whole.a[of_a.line * depth<T> + of_a.k + i], element_of<T>(a[word], i));
      sim::put(whole.b[(of_b.k + i) * lines + of_b.line], element_of<T>(b[word], i));
    }
  }
  for (unsigned sum = 0; sum < own.sums(); ++sum) sim::put(whole.c[index_of_sum(sum)], sums[sum]);
  check_on_simulator(warp_vote(true) == ~std::uint64_t{0} >> (most_lanes - own.lanes),
                     "all lanes of a warp multiply a tile together");
  // Lanes go on in their order, so the others find the result.
  if (lane == 0) sim::multiply(whole, lines, lines, depth<T>);
  for (unsigned sum = 0; sum < own.sums(); ++sum)
    sums[sum] = static_cast<Sum<T>>(sim::get(whole.d[index_of_sum(sum)]));
}

/// Whether there is a load_shared_tile(), which reads a whole operand from shared memory in one instruction.
template <class T>
inline constexpr bool loads_shared_tiles = false;

}  // namespace polygpu::detail::tiles
