#include <cstring>

#include "array_checks.hpp"

namespace {

/// A file as NumPy writes it, for a dictionary that is short enough.
template <class T>
std::string array_file(const std::string& descr, bool is_fortran, const std::string& shape,
                       const std::vector<T>& elements) {
  constexpr std::size_t dictionary_bytes = 118;
  std::string dictionary = "{'descr': '" + descr + "', 'fortran_order': " + (is_fortran ? "True" : "False") +
                           ", 'shape': " + shape + ", }";
  dictionary.resize(dictionary_bytes - 1, ' ');
  std::string data(elements.size() * sizeof(T), '\0');
  std::memcpy(data.data(), elements.data(), data.size());
  return std::string("\x93NUMPY\1\0", 8) + char{dictionary_bytes} + '\0' + dictionary + '\n' + data;
}

}  // namespace

TEST_CASE("an array is saved as NumPy would, and loads on other devices with other cuts",
          "[arrays][device]") {
  NEEDS_DEVICES(1);
  NEEDS_KERNELS();
  const test::TemporaryFolder folder;
  const pg::DeviceGroup group = pg::DeviceGroup::all();
  const auto shape = pg::NdShape(3, 6, 7, 20);
  const test::Words points = test::model::uniform(shape.size(), 1, 0, UINT32_MAX);
  test::Field<4> saved(group, shape.with_halo(1).cut_along({1, 3}));
  saved.scatter(points);
  saved.save(folder / "a b.npy");
  CHECK(test::same(folder.read("a b.npy").substr(128), array_file("<u4", false, "", points).substr(128)));
  CHECK(test::contains(folder.read("a b.npy"),
                       "{'descr': '<u4', 'fortran_order': False, 'shape': (3, 6, 7, 20), }"));
  CHECK(pg::npy_extents(folder / "a b.npy") == std::vector<std::size_t>{3, 6, 7, 20});
  for (const pg::DeviceGroup& devices : {group, pg::DeviceGroup{group.primary()}}) {
    test::Field<4> loaded(devices, shape.cut_along({2}));
    loaded.load(folder / "a b.npy");
    CHECK(test::holds(loaded, points));
  }

  using Triple = std::array<std::uint8_t, 3>;
  const std::vector<Triple> triples{{1, 2, 3}, {4, 5, 6}};
  pg::NdArray<Triple> structs(group, pg::NdShape(2));
  structs.scatter(triples);
  structs.save(folder / "structs.npy");
  CHECK(test::contains(folder.read("structs.npy"), "V3', 'fortran_order': False, 'shape': (2,), }"));
  auto again = pg::NdArray<Triple>::like(structs);
  again.load(folder / "structs.npy");
  CHECK(test::holds(again, triples));
  CHECK_FAILS(io, "cannot write " + folder / "absent/x.npy", structs.save(folder / "absent/x.npy"));
  CHECK(folder.entries() == 2);
}

TEST_CASE("an array that is larger than the host's staging goes to a file and back", "[arrays][device]") {
  NEEDS_DEVICES(1);
  NEEDS_KERNELS();
  using Page = std::array<std::uint64_t, 512>;
  const test::TemporaryFolder folder;
  const auto shape = pg::NdShape(3, 2100);
  std::vector<Page> pages(shape.size());
  for (std::uint64_t number = 0; Page & page : pages) page.front() = page.back() = ++number;
  pg::NdArray<Page, 2> saved(pg::DeviceGroup{test::first_device()}, shape);
  saved.scatter(pages);
  saved.save(folder / "pages.npy");
  auto loaded = pg::NdArray<Page, 2>::like(saved);
  loaded.load(folder / "pages.npy");
  CHECK(test::holds(loaded, pages));
}

TEST_CASE("an array loads files of other orders and types, and stays as it was after a bad one",
          "[arrays][device]") {
  NEEDS_DEVICES(1);
  NEEDS_KERNELS();
  const test::TemporaryFolder folder;
  pg::NdArray<std::int16_t, 3> array(pg::DeviceGroup::all(), pg::NdShape(2, 2, 3).cut_along({0, 2}));
  const auto load = [&](const std::string& contents) { array.load(folder.write("in.npy", contents)); };
  const std::vector<std::int16_t> expected{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, -11};
  const auto check_loaded = [&](const std::string& contents) {
    array.scatter(std::vector<std::int16_t>(expected.size()));
    load(contents);
    CHECK(test::holds(array, expected));
  };
  check_loaded(array_file<std::int64_t>("<i8", true, "(2, 2, 3)", {0, 6, 3, 9, 1, 7, 4, 10, 2, 8, 5, -11}));
  std::vector<std::uint16_t> swapped;
  for (const std::int16_t number : expected)
    swapped.push_back(__builtin_bswap16(static_cast<std::uint16_t>(number)));
  check_loaded(array_file(">i2", false, "(2, 2, 3)", swapped));
  std::vector<double> doubles(expected.begin(), expected.end());
  check_loaded(array_file("<f8", false, "(2, 2, 3)", doubles));

  doubles.front() = 99;
  for (const double misfit : {0.5, 40'000.0, double{NAN}}) {
    doubles.back() = misfit;
    CHECK_FAILS(io, "which the array's element type cannot",
                load(array_file("<f8", false, "(2, 2, 3)", doubles)));
  }
  CHECK_FAILS(io, "its shape is (4, 3), but the array is 2 x 2 x 3",
              load(array_file("<f8", false, "(4, 3)", doubles)));
  CHECK_FAILS(io, "it holds complex64 elements, but the array has int16 ones",
              load(array_file("<c8", false, "(2, 2, 3)", doubles)));
  CHECK_FAILS(io, "it is truncated", load(array_file("<f8", false, "(2, 2, 3)", doubles).substr(0, 200)));
  CHECK_FAILS(io, "cannot read " + folder / "absent.npy", array.load(folder / "absent.npy"));
  CHECK(test::holds(array, expected));
}
