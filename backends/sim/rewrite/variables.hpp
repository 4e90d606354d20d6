#pragma once

#include "rewrite/edits.hpp"
#include "rewrite/rewrite.hpp"
#include "source/outline.hpp"

namespace polygpu::rewrite {

/// <polygpu/sim/variables.hpp> says what becomes of them.
void rewrite_variables(const source::Code& code, const source::Outline& outline, Options options,
                       Edits& edits);

}  // namespace polygpu::rewrite
