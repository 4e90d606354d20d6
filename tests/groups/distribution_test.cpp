#include "support.hpp"

namespace {

using pg::Distribution;
using Sizes = std::vector<std::size_t>;

Sizes sizes(const std::vector<pg::Share>& shares) {
  Sizes found;
  for (const pg::Share& share : shares) found.push_back(share.size());
  return found;
}

Distribution fixed(const std::vector<std::vector<pg::Range>>& ranges) {
  return Distribution::custom([=](std::size_t, std::size_t) { return ranges; });
}

}  // namespace

TEST_CASE("each distribution deals as it says", "[groups]") {
  CHECK(sizes(Distribution::block().split(10, 4)) == Sizes{3, 3, 2, 2});
  CHECK(sizes(Distribution::block().split(2, 4)) == Sizes{1, 1, 0, 0});
  CHECK(sizes(Distribution::block().with_granule(4).split(10, 2)) == Sizes{8, 2});
  CHECK(sizes(Distribution::weighted({3, 0, 1}).split(100, 3)) == Sizes{75, 0, 25});
  CHECK(Distribution::cyclic().split(7, 3)[1].ranges() == std::vector<pg::Range>{{1, 2}, {4, 5}});
  CHECK(Distribution::parse("block-cyclic:2").split(9, 2)[0].ranges() ==
        std::vector<pg::Range>{{0, 2}, {4, 6}, {8, 9}});
  CHECK(fixed({{{2, 3}, {0, 1}}, {{1, 2}}}).with_granule(2).split(5, 2)[0].ranges() ==
        std::vector<pg::Range>{{4, 5}, {0, 2}});
  using Names = std::vector<std::string>;
  CHECK(Distribution::cyclic().split_items(Names{"a", "b", "c"}, 2) ==
        std::vector<Names>{Names{"a", "c"}, Names{"b"}});
}

TEST_CASE("every index goes to exactly one share", "[groups]") {
  std::mt19937 random(1);
  for (int trial = 0; trial < 300; ++trial) {
    const std::size_t count = random() % 200;
    const std::size_t parts = 1 + random() % 9;
    const std::size_t granule = 1 + random() % 5;
    std::vector<double> weights(parts);
    for (double& weight : weights) weight = static_cast<double>(random() % 4) / 3;
    weights[random() % parts] = 0.7;
    for (const Distribution& rule :
         {Distribution::block(), Distribution::cyclic(), Distribution::block_cyclic(1 + random() % 20),
          Distribution::weighted(weights)}) {
      std::vector<int> times(count);
      bool is_consistent = true;
      for (const pg::Share& share : rule.with_granule(granule).split(count, parts)) {
        std::size_t place = 0;
        for (const pg::Range& range : share.ranges()) {
          is_consistent = is_consistent && range.begin % granule == 0;
          for (std::size_t index = range.begin; index < range.end; ++index)
            times.at(index) += share[place++] == index ? 1 : 100;
        }
        is_consistent = is_consistent && place == share.size();
      }
      CAPTURE(trial);
      REQUIRE(is_consistent);
      REQUIRE(times == std::vector(count, 1));
    }
  }
}

TEST_CASE("huge counts split without overflow or memory", "[groups]") {
  for (const std::size_t count : {(std::size_t{1} << 32) + 1, SIZE_MAX}) {
    for (const Distribution& rule : {Distribution::block().with_granule(1000), Distribution::cyclic(),
                                     Distribution::block_cyclic(SIZE_MAX).with_granule(7),
                                     Distribution::weighted({1e308, 1e308, 1e-300})}) {
      const auto shares = rule.split(count, 3);
      CHECK(shares[0].size() + shares[1].size() + shares[2].size() == count);
      CHECK(std::ranges::count_if(shares, [&](const pg::Share& share) {
              return !share.empty() && share[share.size() - 1] == count - 1;
            }) == 1);
    }
  }
}

TEST_CASE("wrong distributions are refused", "[groups]") {
  CHECK_FAILS(invalid_argument, "not negative", Distribution::weighted({1, -1}));
  CHECK_FAILS(invalid_argument, "finite", Distribution::weighted({NAN}));
  CHECK_FAILS(invalid_argument, "above 0", Distribution::weighted({0, 0}));
  CHECK_FAILS(invalid_argument, "2 weights for 3 devices", Distribution::weighted({1, 1}).split(5, 3));
  CHECK_FAILS(invalid_argument, "at least 1", Distribution::parse("block-cyclic:0"));
  CHECK_FAILS(invalid_argument, "at least 1", Distribution::block().with_granule(0));
  CHECK_FAILS(invalid_argument, "block, cyclic", Distribution::parse("round"));
  CHECK_FAILS(invalid_argument, "0 parts", Distribution::block().split(5, 0));
  CHECK_FAILS(invalid_argument, "needs a device group", Distribution::by_speed().split(5, 2));
  CHECK_FAILS(invalid_argument, "index 2 out twice", fixed({{{0, 3}}, {{2, 5}}}).split(5, 2));
  CHECK_FAILS(invalid_argument, "index 4 to no device", fixed({{{0, 3}}, {{3, 4}}}).split(5, 2));
  CHECK_FAILS(invalid_argument, "does not lie within", fixed({{{0, 6}}}).split(5, 1));
  CHECK_FAILS(invalid_argument, "1 shares for 2", fixed({{{0, 5}}}).split(5, 2));
}

TEST_CASE("distributions by memory and by speed cover a group", "[groups][device]") {
  NEEDS_DEVICES(1);
  const auto group = pg::DeviceGroup::all();
  for (const char* name : {"memory", "speed"}) {
    const Sizes found = sizes(Distribution::parse(name).split(100000, group));
    CHECK(std::accumulate(found.begin(), found.end(), std::size_t{0}) == 100000);
    CHECK(std::ranges::min(found) > 0);
  }
}

TEST_CASE("the roomier and the faster device get more", "[groups]") {
  ON_SIMULATED("POLYGPU_SIM=devices=2,memory=96MiB/32MiB,speed=0.02/1");
  const auto group = pg::DeviceGroup::all();
  CHECK(sizes(Distribution::by_free_memory().split(100, group)) == Sizes{75, 25});
  CHECK(Distribution::by_speed().split(100, group)[1].size() > 60);
}
