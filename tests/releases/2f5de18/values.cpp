// What needs no device.
#include <algorithm>
#include <cmath>
#include <set>
#include <type_traits>

#include "release.hpp"

namespace release {
namespace {

void use_versions_and_units() {
  EXPECT(std::ranges::count(pg::version(), '.') == 2);
  EXPECT(std::set<std::string_view>{"cuda", "hip", "sim"}.contains(pg::backend_name()));
  EXPECT(pg::format_bytes(512) == "512 B" && pg::format_bytes(std::size_t{3} << 29) == "1.5 GiB");
  EXPECT(pg::parse_bytes("4096") == 4096 && pg::parse_bytes("512MiB") == std::size_t{512} << 20);
  EXPECT(pg::parse_bytes("1.5G") == std::size_t{3} << 29 && pg::parse_bytes("2GB") == 2'000'000'000);
  EXPECT_ERROR(invalid_argument, pg::parse_bytes("much"));
}

void use_errors() {
  static_assert(std::is_base_of_v<std::runtime_error, pg::Error> &&
                std::is_base_of_v<pg::Error, pg::OutOfMemory>);
  using enum pg::ErrorKind;
  const std::set kinds{invalid_argument, no_device,   device_unavailable, device_lost, out_of_memory,
                       timeout,          unsupported, bad_state,          io,          vendor};
  EXPECT(kinds.size() == 10);

  EXPECT(pg::SourceLocation::current().line == __LINE__);
  EXPECT(std::string_view(pg::SourceLocation::current().file).ends_with("values.cpp"));
  EXPECT(pg::SourceLocation{}.file == nullptr && pg::SourceLocation{}.line == 0);

  const pg::Error plain(io, "mine");
  EXPECT(plain.kind() == io && std::string_view(plain.what()) == "mine");
  EXPECT(!plain.device() && plain.vendor_code() == 0);
  const pg::Error::Details details{
      .device = 3, .vendor_code = 7, .location = pg::SourceLocation::current("f", 9)};
  const pg::Error detailed(vendor, "theirs", details);
  EXPECT(detailed.device() == 3 && detailed.vendor_code() == 7 && detailed.location().line == 9);
  const pg::OutOfMemory full("full", details, pg::OutOfMemory::Bytes{1, 2, 3});
  EXPECT(full.kind() == out_of_memory);
  EXPECT(full.bytes().requested == 1 && full.bytes().free == 2 && full.bytes().held == 3);
}

void use_shapes_and_halves() {
  constexpr pg::Extent unit, line = 5U, plane{5, 6L}, box{5, 6, 7};
  EXPECT(unit == pg::Extent(1, 1, 1) && line == pg::Extent(5, 1, 1) && plane == pg::Extent(5, 6, 1));
  EXPECT(box.x == 5 && box.y == 6 && box.z == 7 && box != plane);
  const pg::LaunchShape shape{2, {3, 4}, 16};
  EXPECT(shape.grid.x == 2 && shape.block.y == 4 && shape.shared_bytes == 16);
  EXPECT(pg::LaunchShape{1, 1}.shared_bytes == 0);
  static_assert(pg::divide_up(7, 2) == 4 && pg::divide_up(8, 2) == 4);

  const pg::ArrayShape with_halo{8, 4, 2};
  EXPECT(with_halo.rows == 8 && with_halo.columns == 4 && with_halo.halo == 2);
  EXPECT(pg::ArrayShape{8} == pg::ArrayShape{.rows = 8, .columns = 1, .halo = 0} &&
         pg::ArrayShape{}.rows == 0);

  static_assert(sizeof(pg::Half) == 2 && std::is_trivially_copyable_v<pg::Half>);
  static_assert(sizeof(pg::BFloat16) == 2 && std::is_trivially_copyable_v<pg::BFloat16>);
  EXPECT(pg::Half(1.0F).bits == 0x3c00 && static_cast<float>(pg::Half(-2.5F)) == -2.5F);
  EXPECT(pg::BFloat16(1.0F).bits == 0x3f80 && static_cast<float>(pg::BFloat16(-2.5F)) == -2.5F);
  EXPECT(pg::Half().bits == 0 && pg::BFloat16().bits == 0);
}

void use_matrix_views() {
  Ints values{0, 1, 2, 3, 4, 5, 6, 7};
  const pg::MatrixView plain(values, 2, 4);
  static_assert(std::is_same_v<decltype(plain), const pg::MatrixView<int>>);
  EXPECT(plain.data() == values.data() && plain.rows() == 2 && plain.columns() == 4 && plain(1, 2) == 6);
  EXPECT(plain.layout() == pg::Layout::row_major && plain.leading_dimension() == 4);
  EXPECT(plain.memory_space() == pg::MemorySpace::host);
  EXPECT(plain.transposed()(2, 1) == 6 && plain.block(1, 1, 1, 2)(0, 1) == 6);
  plain(0, 0) = 9;
  const pg::MatrixView<const int> pitched = pg::MatrixView(values, 3, 2, pg::Layout::column_major, 4);
  EXPECT(pitched(0, 0) == 9 && pitched(2, 1) == 6 && pitched.leading_dimension() == 4);
  EXPECT_ERROR(invalid_argument, pg::MatrixView(values, 3, 3));
}

void use_distributions() {
  using Dealt = std::vector<Ints>;
  const auto deal = [](const pg::Distribution& rule) {
    return rule.split_items(Ints{0, 1, 2, 3, 4}, std::size_t{2});
  };
  EXPECT(deal(pg::Distribution::block()) == Dealt{{0, 1, 2}, {3, 4}});
  EXPECT(deal(pg::Distribution::cyclic()) == Dealt{{0, 2, 4}, {1, 3}});
  EXPECT(deal(pg::Distribution::block_cyclic(2)) == Dealt{{0, 1, 4}, {2, 3}});
  EXPECT(deal(pg::Distribution::weighted({1, 4})) == Dealt{{0}, {1, 2, 3, 4}});
  EXPECT(deal(pg::Distribution::block().with_granule(2)) == Dealt{{0, 1, 2, 3}, {4}});
  const pg::Distribution::Splitter first_to_last = [](std::size_t count, std::size_t parts) {
    std::vector<std::vector<pg::Range>> ranges(parts);
    ranges.front().push_back({1, count});
    ranges.back().push_back({0, 1});
    return ranges;
  };
  EXPECT(deal(pg::Distribution::custom(first_to_last)) == Dealt{{1, 2, 3, 4}, {0}});
  EXPECT(deal(pg::Distribution::parse("block")) == deal(pg::Distribution::block()));
  EXPECT(deal(pg::Distribution::parse("cyclic")) == deal(pg::Distribution::cyclic()));
  EXPECT(deal(pg::Distribution::parse("block-cyclic:2")) == deal(pg::Distribution::block_cyclic(2)));
  EXPECT(pg::Distribution::parse("block-cyclic").split(100, 2)[0].size() == 64);

  const std::vector<pg::Share> shares = pg::Distribution::block_cyclic(2).split(5, 4);
  EXPECT(shares[0] != shares[1] && shares[3].empty() && pg::Share().empty());
  EXPECT(shares[0] == pg::Distribution::block().split(4, 2)[0]);
  const pg::Share share = pg::Distribution::block_cyclic(2).split(5, 2)[0];
  EXPECT(share.size() == 3 && share[2] == 4);
  EXPECT(share.ranges() == std::vector<pg::Range>{{0, 2}, {4, 5}});
  const pg::Range range = share.ranges({1, 2}).at(0);
  EXPECT(range.begin == 1 && range.end == 2 && range.size() == 1 && range == pg::Range{1, 2});
}

void use_npy_files(const std::filesystem::path& scratch) {
  const std::string path = scratch / "matrix.npy";
  pg::require_writable(path);
  EXPECT_ERROR(io, pg::require_writable(scratch / "absent" / "matrix.npy"));

  const std::vector<float> singles{1, 2, 3, 4, 5, 6};
  pg::write_npy(path, pg::MatrixView(singles, 2, 3));
  const pg::NpyReader reader(path);
  EXPECT(reader.rows() == 2 && reader.columns() == 3 && reader.layout() == pg::Layout::row_major);
  EXPECT(reader.type_name() == "float32" && reader.fits_float());
  std::vector<float> as_singles(6);
  std::vector<double> as_doubles(6);
  EXPECT(reader.read(as_singles)(1, 0) == 4 && reader.read(as_doubles)(1, 2) == 6);
  reader.read_block(1, 1, pg::MatrixView(as_singles, 1, 2));
  reader.read_block(0, 2, pg::MatrixView(as_doubles, 2, 1));
  EXPECT(as_singles[0] == 5 && as_singles[1] == 6 && as_doubles[0] == 3 && as_doubles[1] == 6);

  pg::write_npy(path, pg::MatrixView(as_doubles, 3, 2, pg::Layout::column_major));
  const pg::NpyReader other(path);
  EXPECT(other.type_name() == "float64" && !other.fits_float() && other.layout() == pg::Layout::column_major);
}

void use_trace_summaries() {
  using enum pg::Trace::Kind;
  const pg::Trace trace{
      {{2, 0, copy, "upload", 0s, 3s}, {2, 1, compute, "add", 2s, 6s}, {2, 0, copy, "download", 9s, 10s}},
      true};
  const pg::TraceSummary summary = pg::summarize(trace);
  const pg::TraceSummary::DeviceTimes& times = summary.devices.at(0);
  EXPECT(summary.duration == 10s && times.device == 2 && times.busy == 7s);
  EXPECT(times.computing == 4s && times.copying == 4s && times.hidden_copying == 1s);
  const pg::TraceSummary::Stall& stall = summary.stalls.at(0);
  EXPECT(stall.device == 2 && stall.start == 6s && stall.length == 3s && stall.before == "download");

  pg::Trace gaps{{}, true};
  for (int piece = 0; piece < 9; ++piece)
    gaps.work.push_back({0, 0, compute, "add", piece * 2s, piece * 2s + 1s});
  EXPECT(pg::summarize(gaps).stalls.size() == 5 && pg::summarize(gaps, 2).stalls.size() == 2);
}

}  // namespace

void use_values(const std::filesystem::path& scratch) {
  use_versions_and_units();
  use_errors();
  use_shapes_and_halves();
  use_matrix_views();
  use_distributions();
  use_npy_files(scratch);
  use_trace_summaries();
}

void use_stored_timeline(const std::filesystem::path& file) {
  const pg::Trace trace = pg::read_trace(file);
  EXPECT(trace.is_complete);
  EXPECT(std::ranges::count(trace.work, pg::Trace::Kind::compute, &pg::Trace::Work::kind) == 20);
  EXPECT(std::ranges::count(trace.work, pg::Trace::Kind::copy, &pg::Trace::Work::kind) == 20);
  EXPECT(std::ranges::is_sorted(trace.work, {}, &pg::Trace::Work::start));
  const pg::Trace::Work& last = trace.work.at(trace.work.size() - 1);
  EXPECT(last.device == 1 && last.stream == 3 && last.name == "download");
  const pg::Trace::Seconds length = last.end - last.start;
  EXPECT(std::abs(last.start.count() - 0.213845506) < 1e-8 && std::abs(length.count() - 0.000065012) < 1e-8);
  // The file has two products, each in a range of this name.
  EXPECT(pg::read_trace(file, "matmul").work.size() == 8);
}

}  // namespace release
