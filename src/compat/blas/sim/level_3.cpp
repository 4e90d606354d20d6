// Routines on matrices.
#include <vector>

#include "compat/blas/sim/families.hpp"

namespace polygpu::port::blas::families {
namespace {

enum class Symmetry : std::uint8_t { symmetric, hermitian };

int order_on(Side side, int m, int n) { return side == on_left ? m : n; }

/// What comes before B in an update of rank k. cuBLAS takes either transposition for the routine's own.
Routine& list_rank_k(Routine& routine, Symmetry symmetry, Fill fill, Operation op, int n, int k, Array alpha,
                     Array a, int lda) {
  if (op == transposed || op == conjugated) op = symmetry == Symmetry::hermitian ? conjugated : transposed;
  return routine.unless(n == 0)
      .option(fill)
      .option(op)
      .size(n)
      .size(k)
      .scalar({"alpha", alpha})
      .matrix({"A", a}, op, n, k, lda);
}

Routine& list_triangular_result(Routine& routine, Fill fill, int n, Array beta, Array c, int ldc) {
  return routine.scalar({"beta", beta})
      .triangle({"C", c, routine.use_with(beta)}, fill, stored_diagonal, n, ldc);
}

Routine& list_rank_2k(Routine& routine, Symmetry symmetry, Fill fill, Operation op, int n, int k, Array alpha,
                      Array a, int lda, Array b, int ldb, Array beta, Array c, int ldc) {
  list_rank_k(routine, symmetry, fill, op, n, k, alpha, a, lda).matrix({"B", b}, op, n, k, ldb);
  return list_triangular_result(routine, fill, n, beta, c, ldc);
}

/// A triangle of alpha op(A) op(B)' + beta C, for which Fortran has only the whole product.
void run_triangle_of_product(Routine& routine, Symmetry symmetry, Fill fill, Operation op, int n, int k,
                             DataType type) {
  routine.run([=, gemm = FortranRoutine(type, "gemm")](const Arguments& arguments) {
    const View &alpha = arguments.views[0], &a = arguments.views[1], &b = arguments.views[2],
               &c = arguments.views[4];
    const Value beta = arguments.views[3](0);
    const char flipped = symmetry == Symmetry::hermitian ? 'C' : 'T';
    std::vector<Value> storage(static_cast<std::size_t>(n) * static_cast<std::size_t>(n));
    const View product{storage.data(), type, 1, n};
    gemm(op == plain ? 'N' : flipped, op == plain ? flipped : 'N', n, n, k, alpha.first, a.first,
         static_cast<int>(a.column_stride), b.first, static_cast<int>(b.column_stride),
         FortranNumber(type, 0).address(), product.first, n);
    for_each_in_triangle(fill, n, [&](int row, int column) {
      const Value sum = product(row, column) + (beta != 0.0 ? beta * c(row, column) : 0);
      c.set(row, column, symmetry == Symmetry::hermitian && row == column ? sum.real() : sum);
    });
  });
}

Routine& list_triangular_factor(Routine& routine, Side side, Fill fill, Operation op, Diagonal diagonal,
                                int m, int n, Array alpha, Array a, int lda) {
  routine.unless(m == 0 || n == 0).option(side).option(fill).option(op).option(diagonal).size(m).size(n);
  return routine.scalar({"alpha", alpha}).triangle({"A", a}, fill, diagonal, order_on(side, m, n), lda);
}

/// An element of `factor` op(matrix). With a factor of 0 the matrix need not exist.
Value scaled_element(Value factor, const View& matrix, Operation op, int row, int column) {
  if (factor == 0.0) return 0;
  const Value element = (op == plain ? matrix : matrix.transposed())(row, column);
  return factor * (op == conjugated ? std::conj(element) : element);
}

/// One of geam's two terms, which the program may leave out with a factor of 0.
void list_term(Routine& routine, const char* factor_name, Array factor, const char* name, Array matrix,
               Operation op, int m, int n, int leading_dimension, const Array& c, int ldc) {
  if (matrix.data == c.data && m != 0 && n != 0 && (op != plain || leading_dimension != ldc))
    refuse(invalid_value, name, " is C too, so it must have C's leading dimension, and not be transposed");
  routine.scalar({factor_name, factor});
  const bool is_left_out = routine.is_known_zero(factor);
  routine.matrix({name, matrix}, op, is_left_out ? 0 : m, is_left_out ? 0 : n,
                 is_left_out ? 1 : leading_dimension);
}

}  // namespace

void multiply(Routine& routine, const Gemm& gemm) {
  check_gemm(gemm);
  const auto& [op_a, op_b, m, n, k, alpha, beta, a, b, c, batches] = gemm;
  const DataType type = sum_type_for(alpha.type);
  routine.batches(batches)
      .computes_in(type)
      .unless(m == 0 || n == 0)
      .option(op_a)
      .option(op_b)
      .size(m)
      .size(n);
  const int depth = routine.is_known_zero(alpha) ? 0 : k;  // A and B need not exist then
  routine.size(depth).scalar({"alpha", alpha});
  routine.matrix({"A", a.array}, op_a, m, depth, a.leading_dimension)
      .matrix({"B", b.array}, op_b, depth, n, b.leading_dimension);
  routine.scalar({"beta", beta})
      .matrix({"C", c.array, routine.use_with(beta)}, m, n, c.leading_dimension)
      .call({type, "gemm"});
}

void symm(Routine& routine, Side side, Fill fill, int m, int n, Array alpha, Array a, int lda, Array b,
          int ldb, Array beta, Array c, int ldc) {
  routine.unless(m == 0 || n == 0).option(side).option(fill).size(m).size(n).scalar({"alpha", alpha});
  routine.triangle({"A", a}, fill, stored_diagonal, order_on(side, m, n), lda).matrix({"B", b}, m, n, ldb);
  routine.scalar({"beta", beta}).matrix({"C", c, routine.use_with(beta)}, m, n, ldc).call();
}

void syrk(Routine& routine, Fill fill, Operation op, int n, int k, Array alpha, Array a, int lda, Array beta,
          Array c, int ldc) {
  list_rank_k(routine, Symmetry::symmetric, fill, op, n, k, alpha, a, lda);
  list_triangular_result(routine, fill, n, beta, c, ldc).call();
}

void herk(Routine& routine, Fill fill, Operation op, int n, int k, Array alpha, Array a, int lda, Array beta,
          Array c, int ldc) {
  list_rank_k(routine, Symmetry::hermitian, fill, op, n, k, alpha, a, lda);
  list_triangular_result(routine, fill, n, beta, c, ldc).call();
}

void syr2k(Routine& routine, Fill fill, Operation op, int n, int k, Array alpha, Array a, int lda, Array b,
           int ldb, Array beta, Array c, int ldc) {
  list_rank_2k(routine, Symmetry::symmetric, fill, op, n, k, alpha, a, lda, b, ldb, beta, c, ldc).call();
}

void her2k(Routine& routine, Fill fill, Operation op, int n, int k, Array alpha, Array a, int lda, Array b,
           int ldb, Array beta, Array c, int ldc) {
  list_rank_2k(routine, Symmetry::hermitian, fill, op, n, k, alpha, a, lda, b, ldb, beta, c, ldc).call();
}

void syrkx(Routine& routine, Fill fill, Operation op, int n, int k, Array alpha, Array a, int lda, Array b,
           int ldb, Array beta, Array c, int ldc) {
  list_rank_2k(routine, Symmetry::symmetric, fill, op, n, k, alpha, a, lda, b, ldb, beta, c, ldc);
  run_triangle_of_product(routine, Symmetry::symmetric, fill, op, n, k, c.type);
}

void herkx(Routine& routine, Fill fill, Operation op, int n, int k, Array alpha, Array a, int lda, Array b,
           int ldb, Array beta, Array c, int ldc) {
  list_rank_2k(routine, Symmetry::hermitian, fill, op, n, k, alpha, a, lda, b, ldb, beta, c, ldc);
  run_triangle_of_product(routine, Symmetry::hermitian, fill, op, n, k, c.type);
}

// Fortran's overwrites B, so it gets C in B's place.
void trmm(Routine& routine, Side side, Fill fill, Operation op, Diagonal diagonal, int m, int n, Array alpha,
          Array a, int lda, Array b, int ldb, Array c, int ldc) {
  list_triangular_factor(routine, side, fill, op, diagonal, m, n, alpha, a, lda);
  routine.matrix({"C", c, Use::write}, m, n, ldc).matrix({"B", b}, m, n, ldb);
  routine.run([m, n, fortran = routine.namesake()](const Arguments& arguments) {
    convert(arguments.views[3], arguments.views[2], m, n);
    fortran.call(arguments.for_fortran);
  });
}

void trsm(Routine& routine, Side side, Fill fill, Operation op, Diagonal diagonal, int m, int n, Array alpha,
          Array a, int lda, Array b, int ldb, int batches) {
  list_triangular_factor(routine.batches(batches), side, fill, op, diagonal, m, n, alpha, a, lda);
  routine.matrix({"B", b, Use::update}, m, n, ldb).call({b.type, "trsm"});
}

void geam(Routine& routine, Operation op_a, Operation op_b, int m, int n, Array alpha, Array a, int lda,
          Array beta, Array b, int ldb, Array c, int ldc) {
  routine.unless(m == 0 || n == 0).option(op_a).option(op_b).size(m).size(n);
  list_term(routine, "alpha", alpha, "A", a, op_a, m, n, lda, c, ldc);
  list_term(routine, "beta", beta, "B", b, op_b, m, n, ldb, c, ldc);
  routine.matrix({"C", c, Use::write}, m, n, ldc).run([=](const Arguments& arguments) {
    const std::vector<View>& views = arguments.views;
    const Value a_factor = views[0](0), b_factor = views[2](0);
    for (int column = 0; column < n; ++column) {
      for (int row = 0; row < m; ++row)
        views[4].set(row, column,
                     scaled_element(a_factor, views[1], op_a, row, column) +
                         scaled_element(b_factor, views[3], op_b, row, column));
    }
  });
}

void dgmm(Routine& routine, Side side, int m, int n, Array a, int lda, Array x, int incx, Array c, int ldc) {
  routine.unless(m == 0 || n == 0).option(side).size(m).size(n).matrix({"A", a}, m, n, lda);
  routine.vector({"x", x}, order_on(side, m, n), incx).matrix({"C", c, Use::write}, m, n, ldc);
  routine.run([=](const Arguments& arguments) {
    const View &matrix = arguments.views[0], &diagonal = arguments.views[1], &product = arguments.views[2];
    for (int column = 0; column < n; ++column) {
      for (int row = 0; row < m; ++row)
        product.set(row, column, matrix(row, column) * diagonal(side == on_left ? row : column));
    }
  });
}

}  // namespace polygpu::port::blas::families
