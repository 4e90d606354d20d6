// Turns preprocessed CUDA or HIP into C++ for the simulator. Neither function fails: what it does not
// understand it leaves for the compiler to explain.
#pragma once

#include <string>
#include <string_view>

namespace polygpu::rewrite {

struct Options {
  bool is_whole_program = false;  ///< Each file has its own device variables, as under nvcc without -rdc.
  bool is_checked = false;
  bool has_cccl = false;
  int architecture = 90;  ///< The compute capability that the file is built for, as 10 * major + minor.
};

/// Text without a launch or a qualifier of the kernel language comes back unchanged.
std::string for_simulator(std::string_view text, Options options = {});

/// `host` with the device functions that the preprocessor gave when __CUDA_ARCH__ was defined.
std::string with_device_side(std::string_view host, std::string_view device);

}  // namespace polygpu::rewrite
