#include "support.hpp"

namespace {

using namespace std::string_literals;

std::string npy(const std::string& dictionary, const std::string& data, char version = 1) {
  const std::string length{static_cast<char>(dictionary.size() % 256),
                           static_cast<char>(dictionary.size() / 256)};
  return "\x93NUMPY"s + version + '\0' + length + (version == 1 ? ""s : "\0\0"s) + dictionary + data;
}

std::string header(const std::string& descr, const std::string& shape) {
  return "{'descr': '" + descr + "', 'fortran_order': False, 'shape': " + shape + ", }\n";
}

std::vector<double> values_of(const std::string& path) {
  const pg::NpyReader reader(path);
  std::vector<double> storage(reader.rows() * reader.columns());
  const auto matrix = reader.read(storage);
  std::vector<double> by_rows;
  for (std::size_t at = 0; at < storage.size(); ++at)
    by_rows.push_back(matrix(at / matrix.columns(), at % matrix.columns()));
  return by_rows;
}

}  // namespace

TEST_CASE("element types and header dialects are read", "[arrays]") {
  const test::TemporaryFolder folder;
  const auto read = [&](const std::string& content) { return values_of(folder.write("a.npy", content)); };
  CHECK(read(npy(header(">i2", "(1, 2)"), "\xff\xfe\x01\x00"s)) == std::vector{-2.0, 256.0});
  CHECK(read(npy(header("|u1", "(2, 1)"), "\xff\x01 and a second array"s, 2)) == std::vector{255.0, 1.0});
  CHECK(read(npy(header("<f2", "(1L, 1L)"), "\x00\xc1"s, 3)) == std::vector{-2.5});
  CHECK(read(npy(R"({"shape":(2,2,),"fortran_order":True,"descr":"i1"})", "\1\2\3\4")) ==
        std::vector{1.0, 3.0, 2.0, 4.0});
  CHECK(read(npy(header("<f8", "(0, 18446744073709551615)"), "")).empty());
}

TEST_CASE("a float64 that is too large for a float is not read as infinity", "[arrays]") {
  const test::TemporaryFolder folder;
  std::vector<double> wide{1e38, -HUGE_VAL, -1e300};
  pg::write_npy(folder / "a.npy", pg::MatrixView(wide, 1, 3));
  const pg::NpyReader reader(folder / "a.npy");
  std::vector<float> narrow(3);
  CHECK_FAILS(io, "a.npy: it holds -1e+300, which is too large for a float", reader.read(narrow));
  narrow.resize(2);
  reader.read_block(0, 0, pg::MatrixView(narrow, 1, 2));
  CHECK(narrow == std::vector{1e38F, -HUGE_VALF});
}

TEST_CASE("a bad file gets a message that names it and the cause", "[arrays]") {
  const test::TemporaryFolder folder;
  const std::vector<std::pair<std::string, std::string>> cases{
      {"", "it is empty"},
      {"1,2\n3,4\n", "it is not an .npy file"},
      {"PK\3\4............", "it is a zip archive"},
      {"\x93NUM", "it is truncated inside its header"},
      {"\x93NUMPY\2\0\xff\xff\xff\xff{"s, "it is truncated inside its header, which claims 4294967295"},
      {npy(header("<f4", "(1, 1)"), "1234", 4), "it has format version 4.0"},
      {npy(header("<f4", "(2, 2)"), "123456789"),
       "it is truncated: its header promises 2 x 2 float32 elements (16 bytes), but the file holds 9"},
      {npy(header("<f8", "(4294967296, 4294967296)"), ""), "it is truncated"},
      {npy(header("<f4", "(3,)"), "123456789012"), "it has the 1-dimensional shape (3)"},
      {npy(header("<f4", "(-1, 2)"), ""), "its header is malformed: expected a size"},
      {npy(header("<U5", "(1, 1)"), ""), "it holds elements of type '<U5'"},
      {npy("{'descr': '<f4', 'shape': (0, 0)}", ""), "its header lacks 'fortran_order'"},
  };
  for (const auto& entry : cases)
    CHECK_FAILS(io, "bad.npy: " + entry.second, pg::NpyReader(folder.write("bad.npy", entry.first)));
  CHECK_FAILS(io, "No such file", pg::NpyReader(folder / "absent.npy"));
  CHECK_FAILS(io, "directory", pg::NpyReader(folder / ""));
}

TEST_CASE("damaged files are read or refused, and never crash", "[arrays]") {
  const test::TemporaryFolder folder;
  const std::string good = npy(header("<i2", "(2, 3)"), std::string(12, 'x'));
  for (std::size_t size = 0; size < good.size(); ++size)
    CHECK_FAILS(io, "", pg::NpyReader(folder.write("a.npy", good.substr(0, size))));
  std::mt19937 random(1);
  for (int trial = 0; trial < 500; ++trial) {
    std::string damaged = good;
    damaged[random() % good.size()] = good[random() % good.size()];
    try {
      const std::size_t elements = values_of(folder.write("a.npy", damaged)).size();
      CHECK(elements <= 12);
    } catch (const pg::Error& error) {
      CHECK(error.kind() == pg::ErrorKind::io);
    }
  }
}

TEST_CASE("what is written reads back, and nothing else is left", "[arrays]") {
  const test::TemporaryFolder folder;
  const std::vector<float> values{1, 2, 3, 4, 5, 6};
  std::filesystem::create_symlink(folder.write("c.npy", "earlier"), folder / "link.npy");
  pg::write_npy(folder / "link.npy", pg::MatrixView(values, 2, 3).transposed().block(1, 0, 2, 2));
  CHECK(values_of(folder / "c.npy") == std::vector{2.0, 5.0, 3.0, 6.0});
  CHECK(folder.read("c.npy").size() == 128 + 16);
  pg::require_writable(folder / "d.npy");
  CHECK(folder.entries() == 2);
  CHECK_FAILS(io, "No such file", pg::require_writable(folder / "absent/c.npy"));
  CHECK_FAILS(io, "directory", pg::require_writable(folder / ""));
}

TEST_CASE("a file is written in blocks, in any order, whole or not at all", "[arrays]") {
  const test::TemporaryFolder folder;
  const std::string path = folder.write("c.npy", "earlier");
  const std::vector<float> values{1, 2, 3, 4, 5, 6, 7, 8, 9};
  const pg::MatrixView whole(values, 3, 3);
  using Sink = pg::MatrixSink<float>;
  const auto write = [&](const std::function<void(const Sink&)>& produce) {
    pg::write_npy_in_blocks<float>(path, 3, 3, produce);
  };

  CHECK_FAILS(invalid_argument, "it has 9 elements, but the blocks had 3",
              write([&](const Sink& sink) { sink(0, 0, whole.block(0, 0, 1, 3)); }));
  CHECK_FAILS(invalid_argument, "does not lie inside", write([&](const Sink& sink) { sink(1, 0, whole); }));
  CHECK_FAILS(invalid_argument, "row-major",
              write([&](const Sink& sink) { sink(0, 0, whole.transposed()); }));
  CHECK_FAILS(invalid_argument, "2^48", pg::write_npy_in_blocks<float>(path, SIZE_MAX, 2, {}));
  CHECK_FAILS(io, "No space left", pg::write_npy_in_blocks<float>("/dev/full", 3, 3, {}));
  CHECK(folder.read("c.npy") == "earlier");
  CHECK(folder.entries() == 1);

  write([&](const Sink& sink) {
    sink(1, 0, whole.block(1, 0, 2, 3));
    sink(0, 2, whole.block(0, 2, 1, 1));
    sink(0, 0, whole.block(0, 0, 1, 2));
  });
  pg::write_npy(folder / "at_once.npy", whole);
  CHECK(folder.read("c.npy") == folder.read("at_once.npy"));
}
