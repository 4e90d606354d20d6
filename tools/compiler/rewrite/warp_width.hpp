// The width of a warp is fixed under nvcc, and here is known only at run time.
#pragma once

#include <optional>
#include <string>

#include "compiler/source/edits.hpp"
#include "compiler/source/outline.hpp"

namespace polygpu::rewrite {

/// Our votes return 64 bits. Where CUDA code could tell that from CUDA's 32, as in `~mask` or `auto mask`,
/// the rest of its function is repeated for warps of 32. Returns the new text, if that was needed anywhere.
std::optional<std::string> with_32_bit_masks(const source::Code& code, const source::Outline& outline);

/// nvcc lets a program define a global warpSize. Ours then gives up its global name.
void make_room_for_own_warp_size(const source::Code& code, source::Edits& edits);

}  // namespace polygpu::rewrite
