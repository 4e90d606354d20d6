// From what a program says of a texture or a surface to what its kernels will read.
#pragma once

#include <polygpu/port/textures/descriptor.hpp>

#include "compat/textures/formats.hpp"

namespace polygpu::port::textures {

// Each throws Failure where CUDA refuses the arguments.
Descriptor texture_descriptor(const cudaResourceDesc& resource, const cudaTextureDesc& sampling,
                              const cudaResourceViewDesc* view);
Descriptor surface_descriptor(const cudaResourceDesc& resource);

std::size_t max_linear_texels(const Format& format);

}  // namespace polygpu::port::textures
