// The simulator takes its layouts from the same header as the kernels, so they would agree on a wrong one.
// NVIDIA's are tried on a GPU. AMD's are compared with AMD's own tables here.
#include <polygpu/backend/tile_layouts.hpp>

#include <fstream>
#include <sstream>

#include "support.hpp"

namespace {

namespace tiles = pg::detail::tiles;

/// In the notation of amd_tile_layouts.txt.
template <class T>
std::string describe_layout(tiles::LaneLayout<T> layout, char matrix) {
  std::ostringstream text;
  text << std::hex;
  for (unsigned lane = 0; lane < layout.lanes; ++lane) {
    text << ' ';
    for (unsigned sum = 0; matrix == 'D' && sum < layout.sums(); ++sum)
      text << layout.place_of_sum(lane, sum).row << layout.place_of_sum(lane, sum).column;
    for (unsigned i = 0; matrix != 'D' && i < layout.words() * tiles::in_word<T>; ++i) {
      const auto side = matrix == 'A' ? tiles::Side::a : tiles::Side::b;
      const auto [line, first_k] = layout.place_of_word(side, lane, i / tiles::in_word<T>);
      const unsigned k = first_k + i % tiles::in_word<T>;
      text << (matrix == 'A' ? line : k) << (matrix == 'A' ? k : line);
    }
  }
  return text.str();
}

}  // namespace

TEST_CASE("the layouts of tiles are those that AMD gives for its instructions", "[backends]") {
  std::ifstream table(POLYGPU_AMD_TILE_LAYOUTS);
  SKIP_UNLESS(table.is_open(), "it needs the source tree");
  int compared = 0;
  for (std::string line; std::getline(table, line);) {
    if (line.starts_with('#')) continue;
    std::istringstream words(line);
    std::string architecture, instruction, theirs;
    char matrix = 0;
    std::getline(words >> architecture >> instruction >> matrix, theirs);
    const bool is_cdna = architecture.starts_with("cdna");
    const tiles::Cores wmma = architecture == "rdna3" ? tiles::Cores::rdna3 : tiles::Cores::rdna4;
    const tiles::Cores cores = is_cdna ? tiles::Cores::cdna : wmma;
    const unsigned lanes = is_cdna ? 64 : 32;
    CAPTURE(architecture, instruction, matrix);
    CHECK(theirs == (test::contains(instruction, "f64") ? describe_layout<double>({cores, lanes}, matrix)
                                                        : describe_layout<pg::Half>({cores, lanes}, matrix)));
    ++compared;
  }
  CHECK(compared == 27);
}
