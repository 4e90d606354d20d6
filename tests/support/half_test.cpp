#include <bit>

#include "support.hpp"

TEMPLATE_TEST_CASE("16-bit floats round to nearest, ties to even", "[support]", pg::Half, pg::BFloat16) {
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
