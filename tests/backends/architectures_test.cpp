#include "common/architectures.hpp"

#include "support.hpp"

TEST_CASE("a list of architectures covers the cards that can run its code", "[backends]") {
  using pg::backend::covers_amd, pg::backend::covers_nvidia;
  for (const int card : {75, 80, 86, 89, 90, 100, 120})
    CHECK(covers_nvidia("75-real,80-real,90", card) == true);
  for (const int card : {70, 75, 90, 103}) CHECK(covers_nvidia("80-real,100a", card) == false);
  CHECK(covers_nvidia("100f", 103) == true);
  CHECK(covers_nvidia("100f", 120) == false);
  CHECK(covers_nvidia("all-major", 90) == std::nullopt);
  CHECK(covers_amd("gfx90a:xnack-,gfx1030", "gfx90a") == true);
  CHECK(covers_amd("gfx90a,gfx1030", "gfx1031") == false);
  CHECK(covers_amd("gfx10-3-generic", "gfx1031") == std::nullopt);
}
