// The arguments on which each intrinsic is tried. They are made with integers alone, and so are the same
// everywhere.
#pragma once

#include <cstdint>
#include <vector>

namespace intrinsics {

/// The widths of the fields of a floating-point type.
struct Format {
  int exponent_bits;
  int fraction_bits;
};
inline constexpr Format half_format{5, 10}, bfloat16_format{8, 7}, float_format{8, 23}, double_format{11, 52};

/// The bits of three numbers of one type.
struct Arguments {
  std::uint64_t x, y, z;
};

struct Sample {
  Arguments integers, halves, bfloat16s, floats, doubles;
};

inline constexpr int sample_count = 8192;

/// Edge values take turns with random ones. In all, each edge value meets each other as x and y.
std::vector<Sample> make_samples();

}  // namespace intrinsics
