#include "raw_blas.hpp"

#include <polygpu/version.hpp>

#include <string>
#include <utility>

#include "raw.hpp"
#include "raw_library.hpp"

namespace bench::raw {
namespace {

// The numbers are from the libraries' headers.
#if defined(CUDART_VERSION)
std::string library_file() { return "libcublas.so." + std::to_string(CUDART_VERSION / 1000); }
std::string symbol_for(const char* function) { return std::string("cublas") + function + "_v2"; }
constexpr const char* gemm_ex = "cublasGemmEx";
constexpr int not_transposed = 0, compute_32f = 68, default_algorithm = -1;
#else
std::string library_file() { return pg::backend_name() == "hip" ? "libhipblas.so" : "a GPU's BLAS"; }
std::string symbol_for(const char* function) { return std::string("hipblas") + function; }
#if HIP_VERSION_MAJOR + 0 >= 7
constexpr const char* gemm_ex = "hipblasGemmEx";
#else
constexpr const char* gemm_ex = "hipblasGemmEx_v2";
#endif
constexpr int not_transposed = 111, compute_32f = 2, default_algorithm = 160;
#endif
constexpr int r_32f = 0, r_16f = 2;

template <class Real>
constexpr Real one = 1;
template <class Real>
constexpr Real zero = 0;

const Library& blas_library() {
  static const Library loaded(library_file());
  return loaded;
}

/// `Size` is the type that the function takes sizes in.
template <class Size, class Real>
void call_gemm(const std::string& symbol, void* handle, Shape shape, const Real* a, const Real* b, Real* c) {
  const auto m = static_cast<Size>(shape.rows);
  const auto n = static_cast<Size>(shape.columns);
  const auto k = static_cast<Size>(shape.depth);
  // Found once, since the smallest products would feel the search.
  static const auto gemm = blas_library()
                               .find<void*, int, int, Size, Size, Size, const Real*, const Real*, Size,
                                     const Real*, Size, const Real*, Real*, Size>(symbol);
  check_status(symbol, gemm(handle, not_transposed, not_transposed, n, m, k, &one<Real>, b, n, a, k,
                            &zero<Real>, c, n));
}

}  // namespace

Blas::Blas(const pg::Stream& stream)
    : handle_(blas_library().create(symbol_for("Create"), symbol_for("Destroy"))) {
  blas_library().call(symbol_for("SetStream"), handle_.get(), pg::native_handle(stream));
}

void Blas::multiply(Shape shape, const float* a, const float* b, float* c) const {
  call_gemm<int>(symbol_for("Sgemm"), handle_.get(), shape, a, b, c);
}

void Blas::multiply(Shape shape, const double* a, const double* b, double* c) const {
  call_gemm<int>(symbol_for("Dgemm"), handle_.get(), shape, a, b, c);
}

void Blas::multiply(Shape shape, const pg::Half* a, const pg::Half* b, float* c) const {
  const auto m = static_cast<int>(shape.rows);
  const auto n = static_cast<int>(shape.columns);
  const auto k = static_cast<int>(shape.depth);
  blas_library().call(gemm_ex, handle_.get(), not_transposed, not_transposed, n, m, k, &one<float>, b, r_16f,
                      n, a, r_16f, k, &zero<float>, c, r_32f, n, compute_32f, default_algorithm);
}

BlasXt::BlasXt(pg::Device device) : handle_(blas_library().create("cublasXtCreate", "cublasXtDestroy")) {
  int ordinal = pg::native_ordinal(device);
  blas_library().call("cublasXtDeviceSelect", handle_.get(), 1, &ordinal);
}

void BlasXt::multiply(Shape shape, const float* a, const float* b, float* c, std::size_t tile) {
  if (std::exchange(tile_, tile) != tile)
    blas_library().call("cublasXtSetBlockDim", handle_.get(), static_cast<int>(tile));
  call_gemm<std::size_t>("cublasXtSgemm", handle_.get(), shape, a, b, c);
}

}  // namespace bench::raw
