// cuBLAS and hipBLAS: the same functions under other names and numbers, which "blas_dialect.hpp" gives.
#include <new>

#include "blas_dialect.hpp"
#include "common/blas_functions.hpp"
#include "common/shared_library.hpp"
#include "seam/blas.hpp"

namespace polygpu::backend {
namespace {

// What one compute unit is taken to need for itself: a tile of C, in elements.
constexpr std::size_t blas_elements_per_unit = std::size_t{128} * 192;

/// The loaded library's functions, null where they are missing. It never changes, so any thread may use it.
struct BlasLibrary {
  BlasDialect dialect = blas_dialect();
  SharedLibrary file{dialect.files};
  blas::Create* create = file.find<blas::Create>(dialect.create);
  blas::SetStream* set_stream = file.find<blas::SetStream>(dialect.set_stream);
  blas::Destroy* destroy = file.find<blas::Destroy>(dialect.destroy);
  blas::Gemm<float>* sgemm = file.find<blas::Gemm<float>>(dialect.sgemm);
  blas::Gemm<double>* dgemm = file.find<blas::Gemm<double>>(dialect.dgemm);
  blas::GemmEx* gemm_ex = file.find<blas::GemmEx>(dialect.gemm_ex);
  blas::GemmBatches<float>* sgemm_batches = file.find<blas::GemmBatches<float>>(dialect.sgemm_batches);
  blas::GemmBatches<double>* dgemm_batches = file.find<blas::GemmBatches<double>>(dialect.dgemm_batches);
  blas::GemmExBatches* gemm_ex_batches = file.find<blas::GemmExBatches>(dialect.gemm_ex_batches);

  [[nodiscard]] bool is_complete() const noexcept {
    return create && destroy && set_stream && sgemm && dgemm && gemm_ex && sgemm_batches && dgemm_batches &&
           gemm_ex_batches;
  }
};

const BlasLibrary& blas_library() {
  static const BlasLibrary& loaded = *new BlasLibrary;
  return loaded;
}

template <class Real>
int call_gemm(blas::Gemm<Real>* gemm, blas::GemmBatches<Real>* gemm_batches, Blas blas,
              const BlasProduct& product) noexcept {
  const auto& [input, m, n, k, wide_alpha, wide_beta, a, b, c, ldc, is_c_narrow, c_stride, batches] = product;
  const BlasDialect& dialect = blas_library().dialect;
  const auto alpha = static_cast<Real>(wide_alpha);
  const auto beta = static_cast<Real>(wide_beta);
  const auto* a_data = static_cast<const Real*>(a.data);
  const auto* b_data = static_cast<const Real*>(b.data);
  if (batches == 1) {
    return gemm(blas, dialect.operation(a), dialect.operation(b), m, n, k, &alpha, a_data,
                a.leading_dimension, b_data, b.leading_dimension, &beta, static_cast<Real*>(c), ldc);
  }
  return gemm_batches(blas, dialect.operation(a), dialect.operation(b), m, n, k, &alpha, a_data,
                      a.leading_dimension, a.batch_stride, b_data, b.leading_dimension, b.batch_stride, &beta,
                      static_cast<Real*>(c), ldc, c_stride, batches);
}

int call_gemm_ex(int input_type, Blas blas, const BlasProduct& product) noexcept {
  const auto& [input, m, n, k, wide_alpha, wide_beta, a, b, c, ldc, is_c_narrow, c_stride, batches] = product;
  const BlasDialect& dialect = blas_library().dialect;
  const auto alpha = static_cast<float>(wide_alpha);
  const auto beta = static_cast<float>(wide_beta);
  const int c_type = is_c_narrow ? input_type : dialect.float32;
  if (batches == 1) {
    return blas_library().gemm_ex(blas, dialect.operation(a), dialect.operation(b), m, n, k, &alpha, a.data,
                                  input_type, a.leading_dimension, b.data, input_type, b.leading_dimension,
                                  &beta, c, c_type, ldc, dialect.compute_float32, dialect.default_algorithm);
  }
  return blas_library().gemm_ex_batches(
      blas, dialect.operation(a), dialect.operation(b), m, n, k, &alpha, a.data, input_type,
      a.leading_dimension, a.batch_stride, b.data, input_type, b.leading_dimension, b.batch_stride, &beta, c,
      c_type, ldc, c_stride, batches, dialect.compute_float32, dialect.default_algorithm);
}

int call_blas(Blas blas, const BlasProduct& product) noexcept {
  const BlasLibrary& loaded = blas_library();
  switch (product.input) {
    case detail::Scalar::float32: return call_gemm(loaded.sgemm, loaded.sgemm_batches, blas, product);
    case detail::Scalar::float64: return call_gemm(loaded.dgemm, loaded.dgemm_batches, blas, product);
    case detail::Scalar::float16: return call_gemm_ex(loaded.dialect.float16, blas, product);
    case detail::Scalar::bfloat16: break;
  }
  return call_gemm_ex(loaded.dialect.bfloat16, blas, product);
}

}  // namespace

bool has_matrix_cores(const DeviceProperties& device, detail::Scalar input) noexcept {
  if (input == detail::Scalar::float32) return false;
  const std::string& name = device.architecture;
  if (name.starts_with("sm_")) return device.compute_capability.major >= 8;
  const bool has_mfma = name.starts_with("gfx90a") || name.starts_with("gfx94") || name.starts_with("gfx950");
  const bool has_wmma = name.starts_with("gfx11") || name.starts_with("gfx120");
  return has_mfma || (has_wmma && input != detail::Scalar::float64);
}

std::string_view blas_name() noexcept { return blas_library_name; }

bool has_blas() noexcept { return blas_library().is_complete(); }

std::size_t elements_to_fill(const DeviceProperties& device) noexcept {
  return static_cast<std::size_t>(device.compute_units) * blas_elements_per_unit;
}

// Not told about partitions: given their size, cuBLAS picks kernels that are a sixth slower on them.
Status create_blas(Blas& blas) noexcept {
  const BlasLibrary& loaded = blas_library();
  if (!has_blas()) return unsupported("its shared library was not found");
  return loaded.dialect.status_of(loaded.create(&blas));
}

Status set_stream(Blas blas, Stream stream) noexcept {
  return blas_library().dialect.status_of(blas_library().set_stream(blas, stream));
}

void destroy(Blas blas) noexcept { blas_library().destroy(blas); }

Status multiply(Blas blas, const BlasProduct& product) noexcept {
  return blas_library().dialect.status_of(call_blas(blas, product));
}

}  // namespace polygpu::backend
