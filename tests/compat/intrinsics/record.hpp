// The results of the intrinsics on one device, and their comparison with a record of another's.
//
// A record is text. Its first line has the version, and its second says where it was made. Each further line
// has an expression, a tab, a hash of its results on all samples, and the first few of those results, in
// hexadecimal.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "samples.hpp"

namespace intrinsics {

/// How far a result may be from the GPU's: by either of the two. With neither, its bits must be the same.
struct Bound {
  double ulps = 0;
  double absolute = 0;
};

/// What a kernel says about the results of one expression.
struct Heading {
  char expression[200];
  Bound bound;
  Format format;  ///< Of a result that has a bound.
};

struct Row {
  Heading heading;
  std::span<const std::uint64_t> results;  ///< One for each sample.
};

/// Unless `is_full`, keeps results only where there is a bound, and few of those. Throws if it cannot write.
void write_record(const std::string& path, const std::string& origin, const std::vector<Row>& rows,
                  bool is_full);

/// Prints each row that differs from the record, and returns how many do. Throws if that is no record.
int count_differences(const std::string& path, const std::vector<Row>& rows,
                      const std::vector<Sample>& samples);

}  // namespace intrinsics
