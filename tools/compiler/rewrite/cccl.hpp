// NVIDIA's CCCL, which is Thrust, CUB and libcu++. It may come from polygpu's package or from anywhere else,
// so its headers are known by their paths.
#pragma once

#include <string_view>

#include "compiler/source/edits.hpp"
#include "compiler/source/outline.hpp"

namespace polygpu::rewrite {

bool is_header_of_cccl(std::string_view path);
bool is_from_cccl(const source::Place& place);

/// Every part of CCCL includes such a header.
bool configures_cccl(std::string_view path);

/// Has CCCL use the functions of <polygpu/port/cccl_on_sim.hpp>.
void adapt_cccl(const source::Code& code, const source::Outline& outline, source::Edits& edits);

}  // namespace polygpu::rewrite
