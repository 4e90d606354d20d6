#pragma once

#include "common/json.hpp"

namespace bench {

/// Prints the speedups of a run's JSON as an SVG bar chart.
void print_chart(const Json& run);

}  // namespace bench
