#pragma once

#include "compiler/source/edits.hpp"
#include "compiler/source/outline.hpp"

namespace polygpu::rewrite {

/// Marks the conversions, divisions, shifts, loads and stores of device code, as <polygpu/sim/arithmetic.hpp>
/// and <polygpu/sim/alignment.hpp> describe. It must be the last to edit, since it leaves alone what
/// has been erased.
void rewrite_arithmetic(const source::Code& code, const source::Outline& outline, source::Edits& edits);

}  // namespace polygpu::rewrite
