// The work of all arrays on a device is in one order.
#include <polygpu/native.hpp>

#include "array_kernels.hpp"
#include "kernels.hpp"
#include "support.hpp"

namespace {

using IntArray = pg::DistributedArray<int>;

void fill_shards(const IntArray& array, int value) {
  for (const auto& shard : array.shards()) pg::fill(shard.stream(), shard.span(), value);
}

/// to = from + amount, by a kernel on the streams of `to` that declares nothing and waits for nothing.
void add_without_waiting(const IntArray& from, const IntArray& to, int amount) {
  for (std::size_t place = 0; const auto& shard : to.shards())
    test::add_by_lambda(shard.stream(), from.shards()[place++].span(), shard.span(), amount);
}

/// An array on device 0 whose values were to come from device 1, which is lost.
template <class T>
pg::DistributedArray<T> ruined_on_first_device(pg::ArrayShape shape) {
  pg::probe_link(pg::Device::at(1), pg::Device::at(0));
  const pg::DistributedArray<T> doomed({pg::Device::at(1)}, shape);
  test::fault(doomed.shards()[0].stream());
  auto ruined = doomed.redistribute({pg::Device::at(0)}, pg::Distribution::block());
  CHECK_THROWS(doomed.synchronize());
  return ruined;
}

}  // namespace

TEST_CASE("a kernel on one array's shard may use another's without a wait", "[arrays][device]") {
  NEEDS_DEVICES(1);
  NEEDS_KERNELS();
  const auto shape = pg::ArrayShape::vector(pg::backend_name() == "sim" ? 1000 : 1 << 24);
  const IntArray a(pg::DeviceGroup::all(), shape);
  // Made by another thread, and dropped while the kernels still read it.
  std::optional<IntArray> b =
      std::async(std::launch::async, [&] { return IntArray(pg::DeviceGroup::all(), shape); }).get();
  // CUDA loads a kernel at its first launch, and would then wait for the gate.
  fill_shards(*b, 2);
  add_without_waiting(*b, a, 1);
  {
    const test::Gate gate(b->shards()[0].stream());
    fill_shards(*b, 5);
    add_without_waiting(*b, a, 1);
    CHECK(!a.shards()[0].stream().wait_for(20ms));
    b.reset();
    fill_shards(IntArray(pg::DeviceGroup::all(), shape), 9);
  }
  CHECK(test::same(test::gathered(a), std::vector(a.size(), 6)));
}

TEST_CASE("while one array's stream is captured, the other arrays go on working", "[arrays][device]") {
  NEEDS_DEVICES(1);
  NEEDS_KERNELS();
  const IntArray captured({test::first_device()}, std::vector{1});
  const IntArray other({test::first_device()}, std::vector{1});
  const pg::Stream& stream = captured.shards()[0].stream();
  const auto use_other = [&] {
    add_without_waiting(other, other, 1);
    return test::gathered(other);
  };
  const pg::Graph graph = pg::Graph::capture(stream, [&] {
    add_without_waiting(other, captured, 10);
    CHECK(use_other() == std::vector{2});
    CHECK(std::async(std::launch::async, use_other).get() == std::vector{3});
  });
  CHECK(test::gathered(captured) == std::vector{1});
  graph.launch(stream);
  CHECK(test::gathered(captured) == std::vector{13});
  CHECK(test::gathered(other) == std::vector{3});
}

TEST_CASE("work on a shard's native stream is captured, and another thread's is not", "[arrays][device]") {
  NEEDS_DEVICES(1);
  const IntArray captured({test::first_device()}, std::vector{1});
  const IntArray other({test::first_device()}, std::vector{1});
  const auto& shard = captured.shards()[0];
  const pg::NativeStream native = pg::native_handle(shard.stream());
  const pg::Graph graph = pg::Graph::capture(shard.stream(), [&] {
    CHECK(POLYGPU_VENDOR(MemsetAsync)(shard.span().data(), 0, sizeof(int), native) ==
          POLYGPU_VENDOR(Success));
    CHECK_FAILS(bad_state, "another thread is capturing",
                std::async(std::launch::async, [&] { fill_shards(other, 2); }).get());
  });
  CHECK(test::gathered(captured) == std::vector{1});
  graph.launch(shard.stream());
  CHECK(test::gathered(captured) == std::vector{0});
  CHECK(test::gathered(other) == std::vector{1});
}

TEST_CASE("a new array cannot be given the data of one that a lost device has ruined", "[arrays]") {
  ON_SIMULATED("POLYGPU_SIM=devices=2,schedule=lazy");
  const IntArray ruined = ruined_on_first_device<int>(pg::ArrayShape::vector(1));
  const IntArray fresh({pg::Device::at(0)}, std::vector{2});
  CHECK_FAILS(device_lost, "depends on device 1", add_without_waiting(ruined, fresh, 0));
  CHECK(test::gathered(fresh) == std::vector{2});
}

TEST_CASE("an array operation that runs out of memory half-way leaves the array in order", "[arrays]") {
  ON_SIMULATED("POLYGPU_SIM=devices=3,peer=none,schedule=lazy,fail_alloc=6");
  IntArray array(pg::DeviceGroup::all(), pg::ArrayShape::vector(3).with_halo(1));
  array.scatter(std::vector{1, 2, 3});
  CHECK_THROWS_AS(array.exchange_halos(pg::Boundary::periodic), pg::OutOfMemory);
  // The first shard's halos had been queued, and its stream has waited for them.
  const auto& first = array.shards()[0];
  CHECK(test::download(first.stream(), first.span_with_halo()) == std::vector{3, 1, 2});
  array.exchange_halos(pg::Boundary::periodic);
  const auto& second = array.shards()[1];
  CHECK(test::download(second.stream(), second.span_with_halo()) == std::vector{1, 2, 3});
}

TEST_CASE("a stencil that fails for its ruined output leaves its input usable", "[arrays]") {
  ON_SIMULATED("POLYGPU_SIM=devices=2,schedule=lazy");
  const auto column = pg::ArrayShape::vector(3).with_halo(1);
  IntArray ruined = ruined_on_first_device<int>(column);
  IntArray input(ruined.group(), column), output(ruined.group(), column);
  input.scatter(std::vector{1, 2, 3});
  CHECK_FAILS(device_lost, "depends on device 1",
              test::differences(input, ruined, pg::Boundary::periodic, 1));
  test::differences(input, output, pg::Boundary::periodic, 1);
  CHECK(test::gathered(output) == std::vector{3 - 2 * 2, 1 - 2 * 3 + 1, 2 - 2 * 1 + 2});
}

TEST_CASE("a product that fails for its ruined result leaves its factors usable", "[arrays]") {
  ON_SIMULATED("POLYGPU_SIM=devices=2,schedule=lazy");
  auto ruined = ruined_on_first_device<float>({1, 1});
  const pg::DistributedArray<float> factor(ruined.group(), std::vector{2.0F});
  CHECK_FAILS(device_lost, "depends on device 1", pg::matmul(factor, factor, ruined));
  CHECK(test::gathered(factor) == std::vector{2.0F});
}
