// What a lost device was to send never arrives, and the kernels that wait for it run all the same. They must
// stay within their memory whatever they read, or the loss would spread to their own device.
#include "array_checks.hpp"
#include "odd_kernels.hpp"

namespace {

using WordArray = pg::NdArray<test::Word>;

WordArray on_both_devices(const test::Words& words) {
  WordArray array(pg::DeviceGroup{pg::Device::at(0), pg::Device::at(1)}, pg::NdShape(words.size()));
  array.scatter(words);
  return array;
}

void run_algorithms_that_trade_elements() {
  const WordArray indices = on_both_devices(test::model::permutation(64, 1));
  WordArray output = WordArray::like(indices);
  test::OnNd::gather(indices, indices, output);
  test::OnNd::scatter(indices, indices, output);
  test::OnNd::reduce_by_key(output, indices).second.synchronize();

  // Enough for a merge of several tiles.
  const test::Words unsorted = test::model::uniform(24000, 2, 0, UINT32_MAX);
  WordArray keys = on_both_devices(unsorted);
  test::OnNd::sort(keys);
  test::Words found(unsorted.size());
  keys.gather(found);
  CHECK(found == test::model::sorted(unsorted));
}

}  // namespace

TEST_CASE("a device that is lost during an algorithm takes no other with it", "[algorithms][slow]") {
  NEEDS_SIMULATOR();
  constexpr const char* unharmed = "no fault was met";
  if (!test::is_child()) {
    // The loss moves on by one, until the algorithms are over before it.
    const std::string machine = "POLYGPU_SIM=devices=2,schedule=lazy,lose=1@";
    int turn = 1;
    while (!test::contains(test::run_in_child(machine + std::to_string(turn)), unharmed))
      REQUIRE(++turn < 1000);
    CHECK(turn > 10);
    return;
  }
  try {
    run_algorithms_that_trade_elements();
    pg::Device::at(1).synchronize();  // The loss may lie in work that nothing has waited for.
    std::puts(unharmed);
  } catch (const pg::Error& error) {
    CHECK(error.kind() == pg::ErrorKind::device_lost);
  }
  const pg::Device healthy = pg::Device::at(0);
  try {
    healthy.synchronize();
  } catch (const pg::Error& error) {
    CHECK(test::contains(error.what(), "depends on device 1"));
  }
  CHECK(test::round_trip_works(healthy));
}

TEST_CASE("a merge of runs that are not sorted takes its keys from them alone", "[algorithms][device]") {
  NEEDS_DEVICES(1);
  NEEDS_KERNELS();
  const pg::Stream stream(test::first_device());
  const test::Words garbage = test::model::uniform(40000, 3, 0, UINT32_MAX);
  auto runs = test::upload(stream, garbage);
  pg::DeviceBuffer<test::Word> merged(stream, runs.size());
  test::odd::merge_halves(runs, merged);
  const test::Words taken = test::model::unique(test::model::sorted(test::download(stream, merged)));
  CHECK(std::ranges::includes(test::model::sorted(garbage), taken));
}
