#include <polygpu/sim/tensor_cores.hpp>

#include <algorithm>
#include <array>
#include <atomic>
#include <cstdint>
#include <cstdio>
#include <memory>
#include <string>

#include "common/text.hpp"
#include "sim/check/runtime.hpp"
#include "sim/faults/explanations.hpp"
#include "sim/kernel/block_runner.hpp"
#include "sim/machine/machine.hpp"

namespace polygpu::sim {
namespace {

// In bytes. CUDA documents the first for a matrix's start, and the second for its leading dimension.
constexpr std::size_t documented_alignment = 32;
constexpr std::size_t widest_load = 16;

void report_matrix(const std::string& headline) {
  const char* remedy =
      "start a matrix at a multiple of 32 bytes, and pad its leading dimension to a multiple of 16";
  std::fprintf(stderr, "polygpu: %s", explanation(headline, current_frames(), remedy).c_str());
}

}  // namespace

detail::tiles::Cores cores_of_device(int lanes, bool for_doubles) noexcept {
  using enum detail::tiles::Cores;
  const Config& machine = Machine::instance().config;
  if (lanes == 64) return cdna;
  if (!machine.is_amd()) return nvidia;
  if (for_doubles || machine.rdna == Rdna::two) return none;
  return machine.rdna == Rdna::three ? rdna3 : rdna4;
}

WarpMatrices& matrices_of_warp(unsigned warp) {
  const backend::Unobserved unobserved;
  std::unique_ptr<WarpMatrices>& matrices = BlockRunner::current().ptx_state().matrices.at(warp);
  if (!matrices) matrices = std::make_unique<WarpMatrices>();
  return *matrices;
}

void multiply(WarpMatrices& matrices, std::size_t m, std::size_t n, std::size_t k) {
  // So many sums stay in registers.
  constexpr std::size_t width = 8;
  for (std::size_t row = 0; row < m; ++row) {
    for (std::size_t first = 0; first < n; first += width) {
      std::array<double, width> sums;
      for (std::size_t i = 0; i < width; ++i) sums[i] = matrices.c[row * n + first + i];
      for (std::size_t along = 0; along < k; ++along) {
        const double factor = matrices.a[row * k + along];
        for (std::size_t i = 0; i < width; ++i) sums[i] += factor * matrices.b[along * n + first + i];
      }
      for (std::size_t i = 0; i < width; ++i) matrices.d[row * n + first + i] = sums[i];
    }
  }
}

void check_alignment_of(const StoredMatrix& matrix) {
  // Matrices with shorter lines could not lie side by side otherwise. NVIDIA's own samples have them.
  const std::size_t documented = std::min(documented_alignment, matrix.bits_in_line / 8);
  const std::size_t needed = std::min(widest_load, documented);
  const auto address = reinterpret_cast<std::uintptr_t>(matrix.start);
  const bool has_good_stride = matrix.bits_between_lines % (8 * needed) == 0;
  if (has_good_stride && address % documented == 0) return;

  const backend::Unobserved unobserved;
  if (has_good_stride && address % needed == 0) {
    static constinit std::atomic_flag has_warned;
    if (!has_warned.test_and_set())
      report_matrix("warning: " + misaligned_headline("a matrix of mma.h", address, documented));
    return;
  }
  BlockRunner& runner = BlockRunner::current();
  if (runner.claim_report(polygpuSimErrorMisalignedAddress)) {
    report_matrix("misaligned address: " +
                  (has_good_stride
                       ? misaligned_headline("a matrix of mma.h", address, documented)
                       : text::concat("the leading dimension of a matrix of mma.h needs a multiple of ",
                                      needed, " bytes, and has ", matrix.bits_between_lines / 8)));
  }
  runner.fail(polygpuSimErrorMisalignedAddress);
}

}  // namespace polygpu::sim
