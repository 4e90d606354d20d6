#include "support.hpp"

TEST_CASE("matrix views index, transpose, and stay inside their storage", "[runtime]") {
  std::vector<int> values(11);
  std::iota(values.begin(), values.end(), 0);
  const pg::MatrixView matrix(values, 3, 3, pg::Layout::row_major, 4);
  CHECK(matrix(2, 1) == 9);
  CHECK(matrix.transposed()(1, 2) == 9);
  CHECK(matrix.transposed().block(1, 1, 2, 2)(0, 1) == 9);
  CHECK_FAILS(invalid_argument, "does not fit into 11", pg::MatrixView(values, 3, 4));
  CHECK_FAILS(invalid_argument, "does not fit", pg::MatrixView(values, SIZE_MAX / 2 + 2, 2));
  CHECK_FAILS(invalid_argument, "less than the 3 elements in a column",
              pg::MatrixView(values, 3, 1, pg::Layout::column_major, 2));
  CHECK_FAILS(invalid_argument, "does not lie inside", matrix.block(2, 0, 2, 1));
}
