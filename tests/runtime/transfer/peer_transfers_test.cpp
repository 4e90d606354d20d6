#include "support.hpp"

TEST_CASE("staged copies on several streams share the ring of slots, and all arrive whole", "[runtime]") {
  ON_SIMULATED("POLYGPU_SIM=devices=3,peer=none,schedule=lazy",
               "POLYGPU_SIM=devices=3,peer=none,schedule=random");
  constexpr std::size_t chunk = (std::size_t{1} << 20) / sizeof(int);
  const std::vector<int> values = test::random_ints(4 * chunk);
  const pg::Stream here(test::first_device());
  const auto source = test::upload(here, values);
  here.synchronize();

  // Copies of one chunk and of several, which together go round the ring, with one across its end.
  std::vector<pg::DeviceBuffer<int>> targets;
  for (const std::size_t size :
       {std::size_t{1}, chunk + 1, 3 * chunk + 5, 2 * chunk, 2 * chunk + 7, chunk, chunk + 3}) {
    const std::size_t first = targets.size();
    const pg::Stream there(pg::Device::at(first % 2 == 0 ? 1 : 2));
    pg::copy(there, source.subspan(first, size), targets.emplace_back(there, size));
  }
  for (std::size_t first = targets.size(); first-- > 0;) {
    const std::span expected = std::span(values).subspan(first, targets[first].size());
    CHECK(test::same(test::download(targets[first].stream(), targets[first]),
                     std::vector(expected.begin(), expected.end())));
  }
}

TEST_CASE("staged copies that several threads queue on one stream do not mix", "[runtime]") {
  ON_SIMULATED("POLYGPU_SIM=devices=2,peer=none,schedule=random", "POLYGPU_SIM=devices=2,peer=none");
  const pg::Stream shared(test::last_device());
  const auto copy_own_data = [&](unsigned thread) {
    const std::vector<int> values = test::random_ints(1000, thread);
    const auto source = test::upload(pg::Stream(test::first_device()), values);
    source.stream().synchronize();
    std::vector<pg::DeviceBuffer<int>> targets;
    for (int turn = 0; turn < 50; ++turn)
      pg::copy(shared, source, targets.emplace_back(shared, values.size()));
    return std::ranges::all_of(targets,
                               [&](const auto& target) { return test::download(shared, target) == values; });
  };
  std::vector<std::future<bool>> results(8);
  for (unsigned thread = 1; auto& result : results)
    result = std::async(std::launch::async, copy_own_data, thread++);
  for (auto& result : results) CHECK(result.get());
}
