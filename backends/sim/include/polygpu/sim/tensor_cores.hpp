// What tiles, and the functions of mma.h, need of the simulator.
#pragma once

#include <polygpu/backend/tile_layouts.hpp>
#include <polygpu/sim/kernel.hpp>

#include <cstddef>

namespace polygpu::sim {

/// Whose matrix cores the simulated devices with warps of that size have.
detail::tiles::Cores cores_of_device(int lanes, bool for_doubles) noexcept;

/// Where a warp's lanes put their fragments together, row by row. A double holds any element exactly.
struct WarpMatrices {
  double a[512], b[512], c[256], d[256];
};

/// `warp` counts the block's threads by 32. The matrices last until the block ends.
WarpMatrices& matrices_of_warp(unsigned warp);

POLYGPU_SIM_UNCHECKED inline void put(double& element, double value) { element = value; }
POLYGPU_SIM_UNCHECKED inline double get(const double& element) { return element; }

/// D = A B + C, where A is m by k, and n is a multiple of 8.
void multiply(WarpMatrices& matrices, std::size_t m, std::size_t n, std::size_t k);

/// A matrix in memory, whose lines are its rows or its columns.
struct StoredMatrix {
  const void* start;
  std::size_t bits_in_line;
  std::size_t bits_between_lines;
};

/// Ends the kernel if the matrix is misaligned. If it only lacks what no GPU needs, warns once.
void check_alignment_of(const StoredMatrix& matrix);

}  // namespace polygpu::sim
