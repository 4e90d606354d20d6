// Batches of LU factorizations, and what uses them. Null pivots mean that no rows are exchanged.
#include <algorithm>
#include <array>
#include <numeric>
#include <vector>

#include "compat/blas/sim/families.hpp"

namespace polygpu::port::blas::families {
namespace {

Routine& list_pivots(Routine& routine, Array pivots, Use use, int n) {
  return routine.contiguous({"the pivots", pivots.every(n), use}, pivots.data != nullptr ? n : 0);
}

/// The place of the first 0 on the diagonal, from 1. It is 0 if there is none.
int first_zero_pivot(const View& factors, int n) {
  for (int i = 0; i < n; ++i) {
    if (factors(i, i) == 0.0) return i + 1;
  }
  return 0;
}

void factorize_without_pivoting(const View& a, int n) {
  for (int step = 0; step < n; ++step) {
    if (a(step, step) == 0.0) continue;
    for (int row = step + 1; row < n; ++row) a.set(row, step, a(row, step) / a(step, step));
    for (int column = step + 1; column < n; ++column) {
      for (int row = step + 1; row < n; ++row)
        a.set(row, column, a(row, column) - a(row, step) * a(step, column));
    }
  }
}

void solve_with_factors(const FortranRoutine& getrs, Operation op, const View& factors, const View& pivots,
                        int n, const View& b, int columns) {
  std::vector<int> rows(static_cast<std::size_t>(n));
  std::iota(rows.begin(), rows.end(), 1);
  if (pivots.first != nullptr) convert(pivots, {rows.data(), CUDA_R_32I}, n, 1);
  for (const int row : rows) {
    if (row < 1 || row > n)
      throw sim::LibraryFault(text::concat("finds the pivot ", row, " in a matrix of ", n, " rows"));
  }
  int info = 0;
  getrs("NTC"[op], n, columns, factors.first, static_cast<int>(factors.column_stride), rows.data(), b.first,
        static_cast<int>(b.column_stride), &info);
}

}  // namespace

void getrf(Routine& routine, int n, Array a, int lda, Array pivots, Array infos, int batches) {
  routine.batches(batches).unless(n == 0).size(n).size(n).matrix({"A", a, Use::update}, n, n, lda);
  list_pivots(routine, pivots, Use::write, n)
      .contiguous({"the infos", infos.every(1), Use::write}, infos.data != nullptr ? 1 : 0);
  routine.run([n, lda, fortran = FortranRoutine(a.type, "getrf")](const Arguments& arguments) {
    const View &matrix = arguments.views[0], &rows = arguments.views[1], &info = arguments.views[2];
    if (rows.first != nullptr) {
      int unused = 0;
      fortran(n, n, matrix.first, lda, rows.first, &unused);
    } else {
      factorize_without_pivoting(matrix, n);
    }
    if (info.first != nullptr) info.set(0, 0, first_zero_pivot(matrix, n));
  });
}

void getrs(Routine& routine, Operation op, int n, int nrhs, Array a, int lda, Array pivots, Array b, int ldb,
           int* info, int batches) {
  // It is on the host, and gives the place that an invalid argument has in LAPACK's routine.
  const int least = std::max(n, 1);
  const std::array is_invalid{
      op < plain || op > conjugated, n < 0, nrhs < 0, false, lda < least, false, false, ldb < least};
  const auto* const first = std::ranges::find(is_invalid, true);
  output(info) = first == is_invalid.end() ? 0 : -1 - static_cast<int>(first - is_invalid.begin());
  routine.batches(batches)
      .unless(n == 0 || nrhs == 0)
      .option(op)
      .size(n)
      .size(nrhs)
      .matrix({"A", a}, n, n, lda);
  list_pivots(routine, pivots, Use::read, n).matrix({"B", b, Use::update}, n, nrhs, ldb);
  routine.run([=, fortran = FortranRoutine(a.type, "getrs")](const Arguments& arguments) {
    solve_with_factors(fortran, op, arguments.views[0], arguments.views[1], n, arguments.views[2], nrhs);
  });
}

void getri(Routine& routine, int n, Array a, int lda, Array pivots, Array c, int ldc, Array infos,
           int batches) {
  routine.batches(batches).unless(n == 0).size(n).matrix({"A", a}, n, n, lda);
  list_pivots(routine, pivots, Use::read, n)
      .matrix({"C", c, Use::write}, n, n, ldc)
      .contiguous({"the infos", infos.every(1), Use::write}, 1);
  routine.run([n, fortran = FortranRoutine(a.type, "getrs")](const Arguments& arguments) {
    const View &factors = arguments.views[0], &inverse = arguments.views[2];
    arguments.views[3].set(0, 0, first_zero_pivot(factors, n));
    for (int column = 0; column < n; ++column) {
      for (int row = 0; row < n; ++row) inverse.set(row, column, row == column ? 1 : 0);
    }
    solve_with_factors(fortran, plain, factors, arguments.views[1], n, inverse, n);
  });
}

}  // namespace polygpu::port::blas::families
