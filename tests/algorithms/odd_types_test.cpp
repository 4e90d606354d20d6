#include <cmath>
#include <set>

#include "array_checks.hpp"
#include "kernels.hpp"
#include "odd_kernels.hpp"

namespace {

using test::odd::Tag;

std::vector<Tag> random_tags(std::size_t count) {
  std::vector<Tag> tags(count);
  pg::Random random(1, 0);
  for (Tag& tag : tags)
    std::ranges::generate(tag.bytes, [&] { return static_cast<std::uint8_t>(random.bits()); });
  return tags;
}

Tag added(Tag one, const Tag& other) {
  for (std::size_t i = 0; i < sizeof(Tag); ++i) one.bytes[i] += other.bytes[i];
  return one;
}

template <class T, int N>
pg::NdArray<T, N> array_with(const pg::DeviceGroup& group, const pg::NdShape<N>& shape,
                             const std::vector<T>& points) {
  pg::NdArray<T, N> array(group, shape);
  array.scatter(points);
  return array;
}

template <class Real>
Real sum_on_host(const std::vector<Real>& terms) {
  return std::accumulate(terms.begin(), terms.end(), pg::ReproducibleSum<Real>()).value();
}

/// Of both signs and very different sizes.
template <class Real>
std::vector<Real> wild_terms(std::size_t count, int most_exponent) {
  std::vector<Real> terms(count);
  pg::Random random(2, 0);
  for (Real& term : terms)
    term = std::ldexp(random.uniform<Real>(-1, 1), random.uniform(-most_exponent, most_exponent));
  return terms;
}

}  // namespace

TEST_CASE("elements of seven bytes are sorted, scanned, reduced and moved through halos",
          "[algorithms][device]") {
  NEEDS_DEVICES(1);
  NEEDS_KERNELS();
  const pg::DeviceGroup group = pg::DeviceGroup::all();
  constexpr std::size_t side = 101;
  std::vector<Tag> tags = random_tags(side * side);
  const auto plate = array_with(
      group, pg::NdShape(side, side).with_halo(1).with_boundary(pg::Boundary::periodic).cut_along({0, 1}),
      tags);
  CHECK(test::odd::sum_of_tags(plate) == std::accumulate(tags.begin(), tags.end(), Tag{}, added));
  auto shifted = pg::NdArray<Tag, 2>::like(plate);
  test::odd::shift_tags(plate, shifted);
  std::vector<Tag> expected;
  for (std::size_t i = 0; i < tags.size(); ++i)
    expected.push_back(tags[(i / side + 1) % side * side + (i + 1) % side]);
  CHECK(test::holds(shifted, expected));

  auto line = array_with(group, pg::NdShape(tags.size()), tags);
  test::odd::sort_tags(line);
  std::ranges::stable_sort(tags, {}, [](const Tag& tag) { return tag.bytes[0]; });
  CHECK(test::holds(line, tags));
  test::odd::scan_tags(line);
  std::partial_sum(tags.begin(), tags.end(), tags.begin(), added);
  CHECK(test::holds(line, tags));
}

TEST_CASE("floats sort with NaNs beyond the infinities, and take large values along",
          "[algorithms][device]") {
  NEEDS_DEVICES(1);
  NEEDS_KERNELS();
  constexpr float infinity = std::numeric_limits<float>::infinity();
  const std::array descending{std::copysign(NAN, 1.0F), infinity, 2.5F, 1e-42F, 0.0F, -1.0F, -infinity,
                              std::copysign(NAN, -1.0F)};
  const test::Words kinds = test::model::uniform(9000, 1, 0, descending.size());
  const std::vector<Tag> tags = random_tags(kinds.size());
  std::vector<float> floats;
  std::vector<Tag> expected;
  for (const test::Word kind : kinds) floats.push_back(descending.at(kind));
  for (const std::size_t place : test::model::sorted_places(kinds)) expected.push_back(tags[place]);
  auto keys = array_with(pg::DeviceGroup::all(), pg::NdShape(kinds.size()), floats);
  auto values = array_with(pg::DeviceGroup::all(), keys.shape(), tags);
  test::odd::sort_descending(keys, values);
  CHECK(test::holds(values, expected));
}

TEST_CASE("a reproducible sum is exact where a plain one is not, in any order") {
  constexpr double infinity = std::numeric_limits<double>::infinity();
  constexpr double smallest = std::numeric_limits<double>::denorm_min();
  constexpr double largest = std::numeric_limits<double>::max();
  CHECK(sum_on_host<double>({}) == 0);
  CHECK(sum_on_host<double>({1e20, 0.375, -1e20}) == 0.375);
  CHECK(sum_on_host<double>({1, -0x1p-80, -1}) == -0x1p-80);
  CHECK(sum_on_host<double>({smallest, smallest, -5 * smallest}) == -3 * smallest);
  CHECK(sum_on_host<double>({largest, largest, -largest}) == largest);
  CHECK(sum_on_host<double>({largest, largest}) == infinity);
  CHECK(sum_on_host<double>({1, -infinity}) == -infinity);
  CHECK(std::isnan(sum_on_host<double>({infinity, -infinity})));
  CHECK(std::isnan(sum_on_host<float>({1, NAN})));
  CHECK(sum_on_host(std::vector<float>(100'000, 0.1F)) == static_cast<float>(100'000 * double{0.1F}));

  std::vector<double> terms = wild_terms<double>(5000, 300);
  const double forwards = sum_on_host(terms);
  std::ranges::sort(terms);
  CHECK(sum_on_host(terms) == forwards);
  const auto precise = static_cast<double>(std::accumulate(terms.begin(), terms.end(), 0.0L));
  CHECK(std::abs(forwards / precise - 1) < 1e-15);
}

TEST_CASE("a reproducible sum has the host's bits on any number of devices", "[algorithms][device]") {
  NEEDS_DEVICES(1);
  NEEDS_KERNELS();
  const std::vector<float> floats = wild_terms<float>(30'001, 60);
  CHECK(test::odd::reproducible_sum(test::upload(pg::Stream(test::first_device()), floats)) ==
        sum_on_host(floats));
  const auto shape = pg::NdShape(77, 131);
  const std::vector<double> doubles = wild_terms<double>(shape.size(), 70);
  std::vector<pg::Device> devices;
  for (const pg::Device device : pg::DeviceGroup::all()) {
    devices.push_back(device);
    CHECK(test::odd::reproducible_sum(array_with(pg::DeviceGroup(devices), shape.cut_along({0, 1}),
                                                 doubles)) == sum_on_host(doubles));
  }
}

TEST_CASE("Random is Philox4x32-10, and keeps within its ranges") {
  // The first of the generator's published test vectors: a key and a counter of zeros.
  pg::Random zeros(0, 0);
  for (const std::uint32_t word : {0x6627e8d5U, 0xe169c58dU, 0xbc57ac4cU, 0x9b00dbd8U})
    CHECK(zeros.bits() == word);
  CHECK(std::set{pg::Random(1, 0).bits64(), pg::Random(0, 1).bits64(), pg::Random(0, 0, 1).bits64(),
                 pg::Random(1ULL << 32, 0).bits64(), pg::Random(0, 1ULL << 32).bits64(), zeros.bits64()}
            .size() == 6);
  std::set<int> integers;
  std::set<float> floats;
  for (int draw = 0; draw < 200; ++draw) {
    integers.insert(zeros.uniform(-2, 2));
    floats.insert(zeros.uniform(1.0F, std::nextafter(1.0F, 2.0F)));
  }
  CHECK(integers == std::set{-2, -1, 0, 1});
  CHECK(floats == std::set{1.0F});
}

TEST_CASE("normal numbers fill even bins as they should, and a NaN is the smallest", "[algorithms][device]") {
  NEEDS_DEVICES(1);
  NEEDS_KERNELS();
  pg::NdArray<double, 2> values(pg::DeviceGroup::all(), pg::NdShape(200, 250).with_halo(1).cut_along({1}));
  test::odd::fill_normal(values, 1, 10, 2);
  const std::vector<std::size_t> counts = test::odd::even_histogram(values, 6, 14, 4);
  const std::array shares{0.1359, 0.3413, 0.3413, 0.1359};
  for (std::size_t bin = 0; bin < shares.size(); ++bin)
    CHECK(std::abs(static_cast<double>(counts[bin]) / static_cast<double>(values.size()) - shares.at(bin)) <
          0.008);

  std::vector<double> points(values.size());
  values.gather(points);
  const auto smallest = std::ranges::min_element(points);
  CHECK(test::odd::smallest(values) == std::pair<double, std::size_t>(*smallest, smallest - points.begin()));
  points[40'100] = points[30'249] = NAN;
  values.scatter(points);
  CHECK(test::odd::smallest(values).second == 30'249);
  CHECK_FAILS(invalid_argument, "the low end must be below", test::odd::even_histogram(values, 1, NAN, 4));
  CHECK_FAILS(invalid_argument, "from 1 to 2^32 - 1 bins", test::odd::even_histogram(values, 0, 1, 0));
  CHECK_FAILS(invalid_argument, "the deviation not negative", test::odd::fill_normal(values, 1, 0, -1));
}

TEST_CASE("blocks of any shape scan and reduce in the order of their threads", "[algorithms][device]") {
  NEEDS_DEVICES(1);
  NEEDS_KERNELS();
  if (pg::backend_name() == "sim") IN_ENVIRONMENTS("POLYGPU_SIM=warp=32", "POLYGPU_SIM=warp=64,vendor=amd");
  const pg::Stream stream(test::first_device());
  const int lanes = stream.device().properties().warp_size;
  for (const pg::Extent block : {pg::Extent(1), {33}, {5, 7, 3}, {1024}}) {
    pg::DeviceBuffer<test::odd::BlockView> buffer(stream, block.x * block.y * block.z);
    test::odd::view_block(stream, block, buffer);
    const auto views = test::download(stream, buffer);
    const auto chained = [](std::uint64_t total, int first, int end) {
      for (int thread = first; thread < end; ++thread) total = test::chain(total, test::link_of(thread));
      return total;
    };
    const auto threads = static_cast<int>(views.size());
    int thread = 0;
    CHECK(std::ranges::all_of(views, [&](const test::odd::BlockView& view) {
      const int own = thread++;
      return view.inclusive == chained(test::link_of(0), 1, own + 1) &&
             view.exclusive == chained(test::link_of(-1), 0, own) &&
             view.total == chained(test::link_of(0), 1, threads) &&
             view.exclusive_in_warp == chained(test::link_of(-1), own / lanes * lanes, own) &&
             view.sum == threads * (threads - 1) / 2;
    }));
  }
}

TEST_CASE("the algorithms take more than 2^32 elements on one device", "[algorithms][device]") {
  NEEDS_REAL_GPU();
  NEEDS_KERNELS();
  constexpr std::size_t period = 251;
  constexpr std::size_t repeats = (std::size_t{1} << 32) / period + 1000;
  constexpr std::size_t size = repeats * period;
  SKIP_UNLESS(test::first_device().properties().memory_bytes > 5 * size, "it needs 20 GiB on one device");
  pg::NdArray<std::uint8_t> bytes(pg::DeviceGroup{test::first_device()}, pg::NdShape(size));
  const pg::Stream& stream = bytes.shards()[0].stream();
  const auto at = [&](const pg::NdArray<std::uint8_t>& array, std::size_t index) {
    return std::size_t{test::download(stream, array.shards()[0].span().subspan(index, 1))[0]};
  };
  constexpr std::size_t sum_of_period = period * (period - 1) / 2;
  test::odd::number_bytes(bytes);
  CHECK(test::odd::sum_of_bytes(bytes) == repeats * sum_of_period);
  CHECK(test::odd::count_bytes(bytes)[250] == repeats);
  {
    const auto nonzero = test::odd::nonzero_bytes(bytes);
    REQUIRE(nonzero.size() == size - repeats);
    for (const std::size_t index : {nonzero.size() / 2, nonzero.size() - 1})
      CHECK(at(nonzero, index) == index % (period - 1) + 1);
  }
  test::odd::scan_bytes(bytes);
  for (const std::size_t periods : {repeats / 3, repeats})
    CHECK(at(bytes, periods * period - 1) == periods * sum_of_period % 256);

  test::odd::number_bytes(bytes);
  pg::fill(stream, bytes.shards()[0].span().subspan(size - 1), 255);
  CHECK(test::odd::index_of_largest(bytes) == size - 1);
  test::odd::sort_bytes(bytes);
  for (const std::size_t value : {1, 100, 250}) {
    CHECK(at(bytes, value * repeats - 1) == value - 1);
    CHECK(at(bytes, value * repeats) == value);
  }
  CHECK(at(bytes, size - 1) == 255);
}
