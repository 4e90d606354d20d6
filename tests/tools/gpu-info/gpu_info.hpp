#pragma once

#include "running.hpp"

namespace test {

/// The command line, after a space, so that variables can stand before it.
inline std::string gpu_info(const std::string& arguments = "") {
  return " " + program("gpu-info") + " " + arguments;
}

}  // namespace test
