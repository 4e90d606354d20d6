// OpenBLAS, which the simulator loads at its first product.
#pragma once

#include <mutex>

#include "common/shared_library.hpp"

namespace polygpu::sim {

// The values of CBLAS's enumerators.
inline constexpr int cblas_column_major = 102;
inline constexpr int cblas_no_transpose = 111;
inline constexpr int cblas_transpose = 112;

template <class Real>
using CblasGemm = void(int order, int a_operation, int b_operation, int m, int n, int k, Real alpha,
                       const Real* a, int lda, const Real* b, int ldb, Real beta, Real* c, int ldc);

/// Owns the loaded library. The streams' workers call it one at a time, holding `mutex`.
struct OpenBlas {
  OpenBlas();

  bool has_room;  ///< Under a limit on memory it may not, and is then not loaded.
  backend::SharedLibrary file;
  CblasGemm<float>* sgemm = file.find<CblasGemm<float>>("cblas_sgemm");
  CblasGemm<double>* dgemm = file.find<CblasGemm<double>>("cblas_dgemm");
  std::mutex mutex;  // it has threads of its own, and some builds cannot be entered twice
};

OpenBlas& open_blas();

}  // namespace polygpu::sim
