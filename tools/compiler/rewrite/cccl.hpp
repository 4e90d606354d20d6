// NVIDIA's CCCL, which is Thrust, CUB and libcu++. It may come from polygpu's package or from anywhere else,
// so its headers are known by their paths.
#pragma once

#include <string_view>

#include "compiler/source/edits.hpp"

namespace polygpu::rewrite {

bool is_header_of_cccl(std::string_view path);
bool is_from_cccl(const source::Place& place);

/// Every part of CCCL includes such a header.
bool configures_cccl(std::string_view path);

/// CCCL knows only warps of 32 lanes, so it gets the functions of <polygpu/ptx/warps_of_32.hpp>.
void give_cccl_warps_of_32(const source::Code& code, source::Edits& edits);

}  // namespace polygpu::rewrite
