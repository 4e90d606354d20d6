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

  [[nodiscard]] bool is_complete() const noexcept {
    return create && destroy && set_stream && sgemm && dgemm && gemm_ex;
  }

  [[nodiscard]] int operation(const BlasProduct::Operand& operand) const noexcept {
    return operand.transposed ? dialect.transposed : dialect.not_transposed;
  }

  Status status_of(int code) const noexcept {
    if (code == 0) return {};
    if (code == dialect.allocation_failed) return {Outcome::out_of_memory, code, "BLAS_STATUS_ALLOC_FAILED"};
    if (code == dialect.not_supported) return {Outcome::unsupported, code, "BLAS_STATUS_NOT_SUPPORTED"};
    return {Outcome::failure, code, "the BLAS library reported an error"};
  }
};

const BlasLibrary& blas_library() {
  static const BlasLibrary& loaded = *new BlasLibrary;
  return loaded;
}

template <class Real>
int call_gemm(blas::Gemm<Real>* gemm, Blas blas, const BlasProduct& product) noexcept {
  const auto& [input, m, n, k, wide_alpha, wide_beta, a, b, c, ldc, is_c_narrow] = product;
  const auto alpha = static_cast<Real>(wide_alpha);
  const auto beta = static_cast<Real>(wide_beta);
  return gemm(blas, blas_library().operation(a), blas_library().operation(b), m, n, k, &alpha,
              static_cast<const Real*>(a.data), a.leading_dimension, static_cast<const Real*>(b.data),
              b.leading_dimension, &beta, static_cast<Real*>(c), ldc);
}

int call_gemm_ex(int input_type, Blas blas, const BlasProduct& product) noexcept {
  const auto& [input, m, n, k, wide_alpha, wide_beta, a, b, c, ldc, is_c_narrow] = product;
  const auto alpha = static_cast<float>(wide_alpha);
  const auto beta = static_cast<float>(wide_beta);
  const BlasDialect& dialect = blas_library().dialect;
  return blas_library().gemm_ex(blas, blas_library().operation(a), blas_library().operation(b), m, n, k,
                                &alpha, a.data, input_type, a.leading_dimension, b.data, input_type,
                                b.leading_dimension, &beta, c, is_c_narrow ? input_type : dialect.float32,
                                ldc, dialect.compute_float32, dialect.default_algorithm);
}

}  // namespace

std::string_view blas_name() noexcept { return blas_library_name; }

bool has_blas() noexcept { return blas_library().is_complete(); }

std::size_t elements_to_fill(const DeviceProperties& device) noexcept {
  return static_cast<std::size_t>(device.compute_units) * blas_elements_per_unit;
}

// Not told about partitions: given their size, cuBLAS picks kernels that are a sixth slower on them.
Status create_blas(Blas& blas) noexcept {
  const BlasLibrary& loaded = blas_library();
  if (!has_blas()) return unsupported("its shared library was not found");
  return loaded.status_of(loaded.create(&blas));
}

Status set_stream(Blas blas, Stream stream) noexcept {
  return blas_library().status_of(blas_library().set_stream(blas, stream));
}

void destroy(Blas blas) noexcept { blas_library().destroy(blas); }

Status multiply(Blas blas, const BlasProduct& product) noexcept {
  const BlasLibrary& loaded = blas_library();
  switch (product.input) {
    case detail::Scalar::float32: return loaded.status_of(call_gemm(loaded.sgemm, blas, product));
    case detail::Scalar::float64: return loaded.status_of(call_gemm(loaded.dgemm, blas, product));
    case detail::Scalar::float16:
      return loaded.status_of(call_gemm_ex(loaded.dialect.float16, blas, product));
    case detail::Scalar::bfloat16: break;
  }
  return loaded.status_of(call_gemm_ex(loaded.dialect.bfloat16, blas, product));
}

}  // namespace polygpu::backend
