// The simulator's function for each family of the table. Parameters have the table's names and order.
#pragma once

#include "compat/blas/gemm.hpp"
#include "compat/blas/sim/routine.hpp"

namespace polygpu::port::blas::families {

// clang-format off
// level_1.cpp
void index_of_extreme(Routine&, int n, Array x, int incx, Array result);
void norm(Routine&, int n, Array x, int incx, Array result);
void axpy(Routine&, int n, Array alpha, Array x, int incx, Array y, int incy);
void copy(Routine&, int n, Array x, int incx, Array y, int incy);
void swap(Routine&, int n, Array x, int incx, Array y, int incy);
void dot(Routine&, int n, Array x, int incx, Array y, int incy, Array result);
void scal(Routine&, int n, Array alpha, Array x, int incx);
void rot(Routine&, int n, Array x, int incx, Array y, int incy, Array c, Array s);
void rotg(Routine&, Array a, Array b, Array c, Array s);
void rotm(Routine&, int n, Array x, int incx, Array y, int incy, Array param);
void rotmg(Routine&, Array d1, Array d2, Array x1, Array y1, Array param);
void mixed_axpy(Routine&, int n, const void* alpha, DataType, const void* x, DataType, int incx, void* y, DataType, int incy, DataType execution);
void mixed_dotu(Routine&, int n, const void* x, DataType, int incx, const void* y, DataType, int incy, void* result, DataType, DataType execution);
void mixed_dotc(Routine&, int n, const void* x, DataType, int incx, const void* y, DataType, int incy, void* result, DataType, DataType execution);
void mixed_nrm2(Routine&, int n, const void* x, DataType, int incx, void* result, DataType, DataType execution);
void mixed_rot(Routine&, int n, void* x, DataType, int incx, void* y, DataType, int incy, const void* c, const void* s, DataType, DataType execution);
void mixed_scal(Routine&, int n, const void* alpha, DataType, void* x, DataType, int incx, DataType execution);

// level_2.cpp
void gemv(Routine&, Operation, int m, int n, Array alpha, Array a, int lda, Array x, int incx, Array beta, Array y, int incy, int batches = 1);
void strided_gemv(Routine&, Operation, int m, int n, Array alpha, Array a, int lda, long long stride_a, Array x, int incx, long long stride_x,
                  Array beta, Array y, int incy, long long stride_y, int batches);
void gbmv(Routine&, Operation, int m, int n, int kl, int ku, Array alpha, Array a, int lda, Array x, int incx, Array beta, Array y, int incy);
void symv(Routine&, Fill, int n, Array alpha, Array a, int lda, Array x, int incx, Array beta, Array y, int incy);
void sbmv(Routine&, Fill, int n, int k, Array alpha, Array a, int lda, Array x, int incx, Array beta, Array y, int incy);
void spmv(Routine&, Fill, int n, Array alpha, Array a, Array x, int incx, Array beta, Array y, int incy);
void trmv(Routine&, Fill, Operation, Diagonal, int n, Array a, int lda, Array x, int incx);
void tbmv(Routine&, Fill, Operation, Diagonal, int n, int k, Array a, int lda, Array x, int incx);
void tpmv(Routine&, Fill, Operation, Diagonal, int n, Array a, Array x, int incx);
void ger(Routine&, int m, int n, Array alpha, Array x, int incx, Array y, int incy, Array a, int lda);
void syr(Routine&, Fill, int n, Array alpha, Array x, int incx, Array a, int lda);
void spr(Routine&, Fill, int n, Array alpha, Array x, int incx, Array a);
void syr2(Routine&, Fill, int n, Array alpha, Array x, int incx, Array y, int incy, Array a, int lda);
void complex_syr2(Routine&, Fill, int n, Array alpha, Array x, int incx, Array y, int incy, Array a, int lda);
void spr2(Routine&, Fill, int n, Array alpha, Array x, int incx, Array y, int incy, Array a);

// level_3.cpp
void multiply(Routine&, const Gemm& gemm);
void symm(Routine&, Side, Fill, int m, int n, Array alpha, Array a, int lda, Array b, int ldb, Array beta, Array c, int ldc);
void syrk(Routine&, Fill, Operation, int n, int k, Array alpha, Array a, int lda, Array beta, Array c, int ldc);
void herk(Routine&, Fill, Operation, int n, int k, Array alpha, Array a, int lda, Array beta, Array c, int ldc);
void syr2k(Routine&, Fill, Operation, int n, int k, Array alpha, Array a, int lda, Array b, int ldb, Array beta, Array c, int ldc);
void her2k(Routine&, Fill, Operation, int n, int k, Array alpha, Array a, int lda, Array b, int ldb, Array beta, Array c, int ldc);
void syrkx(Routine&, Fill, Operation, int n, int k, Array alpha, Array a, int lda, Array b, int ldb, Array beta, Array c, int ldc);
void herkx(Routine&, Fill, Operation, int n, int k, Array alpha, Array a, int lda, Array b, int ldb, Array beta, Array c, int ldc);
void trmm(Routine&, Side, Fill, Operation, Diagonal, int m, int n, Array alpha, Array a, int lda, Array b, int ldb, Array c, int ldc);
void trsm(Routine&, Side, Fill, Operation, Diagonal, int m, int n, Array alpha, Array a, int lda, Array b, int ldb, int batches = 1);
void geam(Routine&, Operation op_a, Operation op_b, int m, int n, Array alpha, Array a, int lda, Array beta, Array b, int ldb, Array c, int ldc);
void dgmm(Routine&, Side, int m, int n, Array a, int lda, Array x, int incx, Array c, int ldc);

// lu.cpp
void getrf(Routine&, int n, Array a, int lda, Array pivots, Array infos, int batches);
void getrs(Routine&, Operation, int n, int nrhs, Array a, int lda, Array pivots, Array b, int ldb, int* info, int batches);
void getri(Routine&, int n, Array a, int lda, Array pivots, Array c, int ldc, Array infos, int batches);
// clang-format on

/// Calls `visit` with the row and the column of each element of a triangle, its diagonal included.
template <class Visit>
void for_each_in_triangle(Fill fill, int order, Visit visit) {
  for (int column = 0; column < order; ++column) {
    for (int row = fill == lower ? column : 0; row < (fill == lower ? order : column + 1); ++row)
      visit(row, column);
  }
}

}  // namespace polygpu::port::blas::families
