#include "support.hpp"

TEST_CASE("sizes are read and written", "[support]") {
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
