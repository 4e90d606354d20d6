// Routines on a matrix and vectors. A family for symmetric matrices serves the Hermitian ones too, and one
// that multiplies by a triangle also solves with it.
#include "compat/blas/sim/families.hpp"

namespace polygpu::port::blas::families {
namespace {

std::int64_t packed_elements(std::int64_t order) { return order * (order + 1) / 2; }

/// What follows the matrix in y = alpha op(A) x + beta y, where A is m by n.
Routine& list_vectors(Routine& routine, Operation op, int m, int n, Array x, int incx, Array beta, Array y,
                      int incy) {
  if (op != plain) std::swap(m, n);
  return routine.moving_vector({"x", x}, n, incx)
      .scalar({"beta", beta})
      .moving_vector({"y", y, routine.use_with(beta)}, m, incy);
}

Routine& list_triangle_shape(Routine& routine, Fill fill, Operation op, Diagonal diagonal, int n) {
  return routine.unless(n == 0).option(fill).option(op).option(diagonal).size(n);
}

/// What comes before the matrix in an update of it.
Routine& list_update(Routine& routine, Fill fill, int n, Array alpha, Array x, int incx) {
  return routine.unless(n == 0)
      .option(fill)
      .size(n)
      .scalar({"alpha", alpha})
      .moving_vector({"x", x}, n, incx);
}

Routine& list_syr2(Routine& routine, Fill fill, int n, Array alpha, Array x, int incx, Array y, int incy,
                   Array a, int lda) {
  return list_update(routine, fill, n, alpha, x, incx)
      .moving_vector({"y", y}, n, incy)
      .triangle({"A", a, Use::update}, fill, stored_diagonal, n, lda);
}

}  // namespace

void gemv(Routine& routine, Operation op, int m, int n, Array alpha, Array a, int lda, Array x, int incx,
          Array beta, Array y, int incy, int batches) {
  routine.batches(batches)
      .unless(m == 0 || n == 0)
      .option(op)
      .size(m)
      .size(n)
      .scalar({"alpha", alpha})
      .matrix({"A", a}, m, n, lda);
  list_vectors(routine, op, m, n, x, incx, beta, y, incy).call({a.type, "gemv"});
}

void strided_gemv(Routine& routine, Operation op, int m, int n, Array alpha, Array a, int lda,
                  long long stride_a, Array x, int incx, long long stride_x, Array beta, Array y, int incy,
                  long long stride_y, int batches) {
  gemv(routine, op, m, n, alpha, a.every(stride_a), lda, x.every(stride_x), incx, beta, y.every(stride_y),
       incy, batches);
}

void gbmv(Routine& routine, Operation op, int m, int n, int kl, int ku, Array alpha, Array a, int lda,
          Array x, int incx, Array beta, Array y, int incy) {
  routine.unless(m == 0 || n == 0).option(op).size(m).size(n).size(kl).size(ku);
  routine.scalar({"alpha", alpha}).band({"A", a}, m, n, kl, ku, lda);
  list_vectors(routine, op, m, n, x, incx, beta, y, incy).call();
}

void symv(Routine& routine, Fill fill, int n, Array alpha, Array a, int lda, Array x, int incx, Array beta,
          Array y, int incy) {
  routine.unless(n == 0)
      .option(fill)
      .size(n)
      .scalar({"alpha", alpha})
      .triangle({"A", a}, fill, stored_diagonal, n, lda);
  list_vectors(routine, plain, n, n, x, incx, beta, y, incy).call();
}

void sbmv(Routine& routine, Fill fill, int n, int k, Array alpha, Array a, int lda, Array x, int incx,
          Array beta, Array y, int incy) {
  routine.unless(n == 0).option(fill).size(n).size(k).scalar({"alpha", alpha});
  routine.band({"A", a}, n, n, fill == lower ? k : 0, fill == upper ? k : 0, lda);
  list_vectors(routine, plain, n, n, x, incx, beta, y, incy).call();
}

void spmv(Routine& routine, Fill fill, int n, Array alpha, Array a, Array x, int incx, Array beta, Array y,
          int incy) {
  routine.unless(n == 0)
      .option(fill)
      .size(n)
      .scalar({"alpha", alpha})
      .contiguous({"A", a}, packed_elements(n));
  list_vectors(routine, plain, n, n, x, incx, beta, y, incy).call();
}

void trmv(Routine& routine, Fill fill, Operation op, Diagonal diagonal, int n, Array a, int lda, Array x,
          int incx) {
  list_triangle_shape(routine, fill, op, diagonal, n).triangle({"A", a}, fill, diagonal, n, lda);
  routine.moving_vector({"x", x, Use::update}, n, incx).call();
}

void tbmv(Routine& routine, Fill fill, Operation op, Diagonal diagonal, int n, int k, Array a, int lda,
          Array x, int incx) {
  list_triangle_shape(routine, fill, op, diagonal, n).size(k);
  routine.band({"A", a}, n, n, fill == lower ? k : 0, fill == upper ? k : 0, lda, diagonal);
  routine.moving_vector({"x", x, Use::update}, n, incx).call();
}

void tpmv(Routine& routine, Fill fill, Operation op, Diagonal diagonal, int n, Array a, Array x, int incx) {
  list_triangle_shape(routine, fill, op, diagonal, n).contiguous({"A", a}, packed_elements(n));
  routine.moving_vector({"x", x, Use::update}, n, incx).call();
}

void ger(Routine& routine, int m, int n, Array alpha, Array x, int incx, Array y, int incy, Array a,
         int lda) {
  routine.unless(m == 0 || n == 0).size(m).size(n).scalar({"alpha", alpha});
  routine.moving_vector({"x", x}, m, incx)
      .moving_vector({"y", y}, n, incy)
      .matrix({"A", a, Use::update}, m, n, lda)
      .call();
}

void syr(Routine& routine, Fill fill, int n, Array alpha, Array x, int incx, Array a, int lda) {
  list_update(routine, fill, n, alpha, x, incx)
      .triangle({"A", a, Use::update}, fill, stored_diagonal, n, lda)
      .call();
}

void spr(Routine& routine, Fill fill, int n, Array alpha, Array x, int incx, Array a) {
  list_update(routine, fill, n, alpha, x, incx).contiguous({"A", a, Use::update}, packed_elements(n)).call();
}

void syr2(Routine& routine, Fill fill, int n, Array alpha, Array x, int incx, Array y, int incy, Array a,
          int lda) {
  list_syr2(routine, fill, n, alpha, x, incx, y, incy, a, lda).call();
}

// Fortran has none.
void complex_syr2(Routine& routine, Fill fill, int n, Array alpha, Array x, int incx, Array y, int incy,
                  Array a, int lda) {
  list_syr2(routine, fill, n, alpha, x, incx, y, incy, a, lda).run([fill, n](const Arguments& arguments) {
    const View &scale = arguments.views[0], &first = arguments.views[1], &second = arguments.views[2],
               &sum = arguments.views[3];
    for_each_in_triangle(fill, n, [&](int row, int column) {
      sum.set(row, column,
              sum(row, column) + scale(0) * (first(row) * second(column) + second(row) * first(column)));
    });
  });
}

void spr2(Routine& routine, Fill fill, int n, Array alpha, Array x, int incx, Array y, int incy, Array a) {
  list_update(routine, fill, n, alpha, x, incx).moving_vector({"y", y}, n, incy);
  routine.contiguous({"A", a, Use::update}, packed_elements(n)).call();
}

}  // namespace polygpu::port::blas::families
