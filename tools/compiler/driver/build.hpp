#pragma once

#include <functional>
#include <string_view>

#include "compiler/driver/package.hpp"
#include "compiler/driver/request.hpp"

namespace polygpu::driver {

/// Makes what the request asks for, and returns the exit status. Help and the version are the caller's.
int build(Request request, const Package& package);

/// A driver's main function. It says what goes wrong, after the program's name, and returns 2 for a
/// UsageError and 1 for any other.
int run_driver(std::string_view name, const std::function<int(const Package&)>& work);

}  // namespace polygpu::driver
