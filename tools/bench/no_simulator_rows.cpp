#include "row.hpp"

std::vector<bench::Row> bench::simulator_rows() { return {}; }
