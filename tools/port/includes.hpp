// A header is built only where it is included.
#pragma once

#include <vector>

#include "branches.hpp"
#include "code_base.hpp"
#include "project.hpp"

namespace port {

/// For each of the files, in their order. One that no other includes is taken to be built everywhere.
std::vector<Branches> branches_of_files(const CodeBase& base, const Project& project);

}  // namespace port
