// A product of the Lt form on the simulator: OpenBLAS's product, and then the rest element by element.
#include <algorithm>
#include <cmath>
#include <numbers>
#include <vector>

#include "compat/blas/library.hpp"
#include "compat/blas/sim/lt_checks.hpp"
#include "compat/blas/sim/routine.hpp"

namespace polygpu::port::blas::lt {
namespace {

// GELU is the approximation by tanh that cuBLASLt documents.
constexpr double gelu_slope = std::numbers::sqrt2 * std::numbers::inv_sqrtpi, gelu_cubic = 0.044715;

double gelu_tanh(double x) { return std::tanh(gelu_slope * (x + gelu_cubic * x * x * x)); }
double gelu_of(double x) { return x * (1 + gelu_tanh(x)) / 2; }

double gelu_derivative(double x) {
  const double t = gelu_tanh(x);
  return (1 + t + x * (1 - t * t) * gelu_slope * (1 + 3 * gelu_cubic * x * x)) / 2;
}

void* writable_element(const void* first, DataType type, std::int64_t index) {
  return first != nullptr ? const_cast<void*>(element_at(first, type, index)) : nullptr;
}

/// op(matrix), but for its conjugation.
View view_of(const void* data, const Layout& layout, Operation op, int batch) {
  const DataType type = type_of(layout);
  const View stored{writable_element(data, type, batch * layout.batch_stride), type, 1,
                    layout.leading_dimension};
  return (layout.order == by_rows) != (op != plain) ? stored.transposed() : stored;
}

sim::Operand operand_of(const char* name, Use use, const void* data, const Layout& layout) {
  auto line = static_cast<std::int64_t>(layout.rows), lines = static_cast<std::int64_t>(layout.columns);
  if (layout.order == by_rows) std::swap(line, lines);
  return {name,
          use,
          data,
          bytes_of(type_of(layout)),
          {{line}, {lines, layout.leading_dimension}, {layout.batches, layout.batch_stride}}};
}

/// A matrix in one of OpenBLAS's types, by columns and without gaps.
struct Dense {
  Dense(DataType type, int rows, int columns)
      : storage(static_cast<std::size_t>(rows) * static_cast<std::size_t>(columns) * bytes_of(type)),
        view{storage.data(), type, 1, std::max(rows, 1)} {}

  Dense(const View& from, Operation op, DataType type, int rows, int columns) : Dense(type, rows, columns) {
    convert(from, view, rows, columns);
    if (op != conjugated || !is_complex(type)) return;
    for (std::int64_t i = 0; i < std::int64_t{rows} * columns; ++i) view.set(i, 0, std::conj(view(i)));
  }

  std::vector<std::byte> storage;
  View view;
};

/// Alpha or beta: a value from the host, or one on the device, or one there for each row.
struct Factor {
  Value from_host{};
  const void* on_device = nullptr;
  std::int64_t row_stride = 0, batch_stride = 0;
  bool is_on_device = false;
};

/// Owns all that a queued product needs of the call.
class QueuedProduct : CheckedProduct {
 public:
  QueuedProduct(const Product& product, const Operands& operands)
      : CheckedProduct(product), given_(operands), gemm_(sum_type, "gemm") {
    const Factors where = matmul.factors;
    if (where == factors_on_host) {
      alpha_ = factor_from_host("alpha", given_.alpha);
    } else {
      alpha_ = {{}, given_.alpha, where == factors_on_device ? 0 : 1, matmul.alpha_batch_stride, true};
    }
    if (where == factors_on_device || where == factors_in_vectors) {
      beta_ = {{}, given_.beta, alpha_.row_stride, 0, true};
    } else if (where != alpha_vector_without_beta) {
      beta_ = factor_from_host("beta", given_.beta);
    }
    if ((bias_count() != 0 && matmul.bias == nullptr) || (has(with_aux) && matmul.aux == nullptr))
      refuse(invalid_value,
             "the epilogue needs a bias or an auxiliary matrix, whose pointer has not been set");
  }

  [[nodiscard]] std::vector<sim::Operand> operands() const {
    std::vector<sim::Operand> all{operand_of("A", Use::read, given_.a, a),
                                  operand_of("B", Use::read, given_.b, b),
                                  operand_of("D", Use::write, given_.d, d)};
    if (beta_.from_host != 0.0) all.push_back(operand_of("C", Use::read, given_.c, c));
    for (const auto& [name, factor] : {std::pair{"alpha", alpha_}, {"beta", beta_}}) {
      if (factor.is_on_device)
        all.push_back({name,
                       Use::read,
                       factor.on_device,
                       bytes_of(scale_type),
                       {{m, factor.row_stride}, {d.batches, factor.batch_stride}}});
    }
    for (const float* scale : {matmul.a_scale, matmul.b_scale, matmul.c_scale, matmul.d_scale}) {
      if (scale != nullptr) all.push_back(sim::reads("a scale", scale));
    }
    if (matmul.d_maximum != nullptr) all.push_back(sim::writes("the maximum", matmul.d_maximum));
    all.push_back({"the bias",
                   has(add_bias) ? Use::read : Use::write,
                   matmul.bias,
                   bytes_of(bias_type),
                   {{bias_count()}, {d.batches, matmul.bias_batch_stride}}});
    if (has(with_aux)) {
      const int per_unit = has_aux_bits() ? 8 : 1;
      all.push_back({"the auxiliary matrix",
                     has(relu | gelu) ? Use::write : Use::read,
                     matmul.aux,
                     has_aux_bits() ? 1 : bytes_of(aux_type),
                     {{(m + per_unit - 1) / per_unit},
                      {n, matmul.aux_leading_dimension / per_unit},
                      {d.batches, matmul.aux_batch_stride / per_unit}}});
    }
    return all;
  }

  void operator()() const {
    if (beta_.is_on_device && adds_c()) sim::touch(operand_of("C", Use::read, given_.c, c));
    double maximum = 0;
    for (int batch = 0; batch < d.batches; ++batch) maximum = std::max(maximum, compute(batch));
    if (matmul.d_maximum != nullptr) *matmul.d_maximum = static_cast<float>(maximum);
  }

 private:
  Factor factor_from_host(const char* name, const void* scalar) const {
    require_on_host(name, scalar);
    return {load(scalar, scale_type)};
  }

  [[nodiscard]] Value value_of(const Factor& factor, int batch, int row) const {
    if (!factor.is_on_device) return factor.from_host;
    return load(factor.on_device, scale_type, batch * factor.batch_stride + row * factor.row_stride);
  }

  [[nodiscard]] bool adds_c() const {
    for (int row = 0; row < m; ++row) {
      if (value_of(beta_, 0, row) != 0.0) return true;
    }
    return false;
  }

  /// Returns the greatest magnitude in D, before its scale.
  [[nodiscard]] double compute(int batch) const {
    const Dense left(view_of(given_.a, a, matmul.op_a, batch), matmul.op_a, sum_type, m, k);
    const Dense right(view_of(given_.b, b, matmul.op_b, batch), matmul.op_b, sum_type, k, n);
    const Dense sums(sum_type, m, n);
    gemm_('N', 'N', m, n, k, FortranNumber(sum_type, 1).address(), left.view.first, std::max(m, 1),
          right.view.first, std::max(k, 1), FortranNumber(sum_type, 0).address(), sums.view.first,
          std::max(m, 1));

    const auto scale = [](const float* given) -> double { return given != nullptr ? *given : 1; };
    const View addend = view_of(given_.c, c, plain, batch), result = view_of(given_.d, d, plain, batch);
    const View bias{writable_element(matmul.bias, bias_type, batch * matmul.bias_batch_stride), bias_type};
    std::vector<double> row_sums(static_cast<std::size_t>(m));
    double maximum = 0;
    for (int column = 0; column < n; ++column) {
      for (int row = 0; row < m; ++row) {
        Value x = value_of(alpha_, batch, row) * (scale(matmul.a_scale) * scale(matmul.b_scale)) *
                  sums.view(row, column);
        const Value beta = value_of(beta_, batch, row);
        if (beta != 0.0) x += beta * scale(matmul.c_scale) * addend(row, column);
        if (has(add_bias)) x += bias(row);
        if (has(relu | gelu | relu_gradient | gelu_gradient)) x = activate(x.real(), batch, row, column);
        row_sums[static_cast<std::size_t>(row)] += x.real();
        maximum = std::max(maximum, std::abs(x.real()));
        result.set(row, column, x * scale(matmul.d_scale));
      }
    }
    if (has(sum_bias_gradient)) convert({row_sums.data(), CUDA_R_64F}, bias, m, 1);
    if (has(sum_rows_of_a)) sum_rows(left.view, m, bias);
    if (has(sum_columns_of_b)) sum_rows(right.view.transposed(), n, bias);
    return maximum;
  }

  void sum_rows(const View& matrix, int rows, const View& sums) const {
    for (int row = 0; row < rows; ++row) {
      Value sum = 0;
      for (int i = 0; i < k; ++i) sum += matrix(row, i);
      sums.set(row, 0, sum);
    }
  }

  [[nodiscard]] double activate(double x, int batch, int row, int column) const {
    if (!has(with_aux)) return has(relu) ? std::max(x, 0.0) : gelu_of(x);
    const std::int64_t place = batch * matmul.aux_batch_stride + column * matmul.aux_leading_dimension + row;
    if (has(gelu_gradient)) return x * gelu_derivative(load(matmul.aux, aux_type, place).real());
    if (has(gelu)) {
      store(matmul.aux, aux_type, place, x);
      return gelu_of(x);
    }
    std::byte& bits = static_cast<std::byte*>(matmul.aux)[place / 8];
    const std::byte bit = std::byte{1} << (place % 8);
    if (has(relu)) bits = x > 0 ? bits | bit : bits & ~bit;
    return (bits & bit) != std::byte{} ? x : 0;
  }

  Operands given_;
  FortranRoutine gemm_;
  Factor alpha_, beta_;
};

}  // namespace

void open_lt_handle(Context& context) {
  if (!has_library()) refuse_without_library();
  open_handle(context);
}

// There is one way to multiply here, and it needs no workspace.
int find_candidates(Context&, const Product& product, const Preference&, std::span<Candidate> candidates) {
  static_cast<void>(CheckedProduct(product));
  candidates.front() = {{}, 0, success, 1, {}};
  return 1;
}

void multiply(Context&, const Product& product, const Operands& operands, const Choice*, Workspace,
              Stream stream) {
  if (!has_library()) refuse_without_library();
  const QueuedProduct queued(product, operands);
  if (product.d.rows != 0 && product.d.columns != 0) enqueue(stream, {"LtMatmul", queued.operands(), queued});
}

}  // namespace polygpu::port::blas::lt
