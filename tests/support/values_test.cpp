// Types that need no device.
#include <bit>

#include "support.hpp"

TEST_CASE("sizes are read and written", "[core]") {
  CHECK(pg::parse_bytes("4096") == 4096);
  CHECK(pg::parse_bytes("512MiB") == 512 << 20);
  CHECK(pg::parse_bytes("1.5 g") == 3 << 29);
  CHECK(pg::parse_bytes("2GB") == 2000000000);
  for (const char* text : {"", "MiB", "-1", "1e9", "5 parsecs", "1.2.3", "99999999999TiB"})
    CHECK_FAILS(invalid_argument, "is not a size", pg::parse_bytes(text));
  CHECK(pg::format_bytes(0) == "0 B");
  CHECK(pg::format_bytes(3 << 29) == "1.5 GiB");
  CHECK(pg::format_bytes(SIZE_MAX) == "16 EiB");
}

TEMPLATE_TEST_CASE("16-bit floats round to nearest, ties to even", "[core]", pg::Half, pg::BFloat16) {
  const auto value_of = [](unsigned bits) {
    return static_cast<float>(std::bit_cast<TestType>(static_cast<std::uint16_t>(bits)));
  };
  const unsigned infinity = TestType(INFINITY).bits;
  unsigned wrong = 0;
  for (unsigned bits = 0; bits + 1 < infinity; ++bits) {
    const float tie = value_of(bits) + (value_of(bits + 1) - value_of(bits)) / 2;
    wrong += TestType(value_of(bits)).bits != bits || TestType(-value_of(bits)).bits != (bits | 0x8000U) ||
             TestType(tie).bits != bits + bits % 2 || TestType(std::nextafter(tie, 0.0F)).bits != bits ||
             TestType(std::nextafter(tie, INFINITY)).bits != bits + 1;
  }
  CHECK(wrong == 0);
  CHECK(TestType(1.0F).bits == (std::is_same_v<TestType, pg::Half> ? 0x3c00 : 0x3f80));
  CHECK(value_of(1) == (std::is_same_v<TestType, pg::Half> ? 0x1p-24F : 0x1p-133F));
  CHECK(TestType(std::numeric_limits<float>::max()).bits == infinity);
  CHECK(std::isinf(value_of(infinity)));
  CHECK(std::isnan(static_cast<float>(TestType(NAN))));
}

TEST_CASE("matrix views index, transpose, and stay inside their storage", "[core]") {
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
