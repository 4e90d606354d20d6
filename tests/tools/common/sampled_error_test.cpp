#include "common/sampled_error.hpp"

#include "support.hpp"

TEST_CASE("the sampled error is infinite where an element is wrongly finite or wrongly not", "[tools]") {
  const auto error_of = [](float a, float b, float c) {
    const auto matrix = [](float& value) { return pg::MatrixView(std::span(&value, 1), 1, 1); };
    return sampled_error(matrix(a), matrix(b), matrix(c));
  };
  CHECK(error_of(2, 4, 10) == 0.25);
  CHECK(error_of(NAN, 4, NAN) == 0);
  CHECK(error_of(HUGE_VALF, 4, HUGE_VALF) == 0);
  CHECK(error_of(2, 4, NAN) == HUGE_VAL);
  CHECK(error_of(1e30F, 1e30F, HUGE_VALF) == HUGE_VAL);
  CHECK(error_of(1e30F, 1e30F, 0) == 1);
  CHECK(error_of(NAN, 4, 0) == HUGE_VAL);
}
