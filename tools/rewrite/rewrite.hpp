// Turns preprocessed CUDA or HIP into C++ for the simulator. Neither function fails: what it does not
// understand it leaves for the compiler to explain.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace rewrite {

/// Whether device variables link across files, or each file has its own as under nvcc without -rdc.
enum class Linkage : std::uint8_t { across_files, whole_program };

/// Text without a launch or a qualifier of the kernel language comes back unchanged.
std::string for_simulator(std::string_view text, Linkage linkage = Linkage::across_files);

/// `host` with the device functions that the preprocessor gave when __CUDA_ARCH__ was defined.
std::string with_device_side(std::string_view host, std::string_view device);

}  // namespace rewrite
