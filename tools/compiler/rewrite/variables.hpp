#pragma once

#include "compiler/rewrite/rewrite.hpp"
#include "compiler/source/edits.hpp"
#include "compiler/source/outline.hpp"

namespace polygpu::rewrite {

/// <polygpu/sim/variables.hpp> says what becomes of them.
void rewrite_variables(const source::Code& code, const source::Outline& outline, Options options,
                       source::Edits& edits);

}  // namespace polygpu::rewrite
