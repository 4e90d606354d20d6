// For judge_skips_test.sh. These are hidden, and so run only by name.
#include <cstdlib>

#include "support.hpp"

namespace {

void skip_as_planted() {
  const char* reason = std::getenv("POLYGPU_TEST_PLANTED_SKIP");
  REQUIRE(reason != nullptr);
  test::report_skip(reason);
}

}  // namespace

TEST_CASE("a planted skip", "[.][planted]") { skip_as_planted(); }

TEST_CASE("a planted skip in a child process", "[.][planted]") {
  IN_ENVIRONMENTS("");
  skip_as_planted();
}
