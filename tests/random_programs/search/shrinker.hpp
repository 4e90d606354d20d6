#pragma once

#include <chrono>
#include <functional>

#include "program.hpp"

namespace random_programs {

/// Takes operations and threads out of a failing program for as long as it `still_fails`, or until the time
/// is up. The result is the last program for which that returned true.
RandomProgram shrink(RandomProgram program, const std::function<bool(const RandomProgram&)>& still_fails,
                     std::chrono::seconds time_limit);

}  // namespace random_programs
