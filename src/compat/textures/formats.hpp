// The formats that a texel may have.
#pragma once

#include <polygpu/port/textures/descriptor.hpp>

namespace polygpu::port::textures {

struct Format {
  Encoding encoding;
  int channels;
  int texel_bytes;
  bool is_normalized;  ///< Its kind says so, and it can be read in no other way.

  [[nodiscard]] bool is_float() const {
    return encoding == Encoding::float16 || encoding == Encoding::float32;
  }
  [[nodiscard]] bool is_narrow_integer() const { return !is_float() && encoding != Encoding::integer32; }
};

// Each throws Failure if there is no such format.
Format format_of(const cudaChannelFormatDesc& channels);
Format format_of(cudaResourceViewFormat view);

}  // namespace polygpu::port::textures
