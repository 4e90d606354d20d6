// NVIDIA's CCCL, which is Thrust, CUB and libcu++. It may come from polygpu's package or from anywhere else,
// so its headers are known by their paths.
#pragma once

#include <string_view>

#include "compiler/source/edits.hpp"
#include "compiler/source/outline.hpp"

namespace polygpu::rewrite {

bool is_header_of_cccl(std::string_view path);
bool is_from_cccl(const source::Place& place);

/// Whether the preprocessor's output or its errors name a header that every part of CCCL includes.
bool names_cccl(std::string_view text);

/// Has CCCL use the functions of <polygpu/port/cccl_on_sim.hpp>.
void adapt_cccl(const source::Code& code, const source::Outline& outline, source::Edits& edits);

}  // namespace polygpu::rewrite
