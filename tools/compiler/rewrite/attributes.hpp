#pragma once

#include "compiler/source/edits.hpp"

namespace polygpu::rewrite {

/// The last token of the `alignas(...)` or `[[...]]` that starts at `index`, if one does.
std::optional<source::Index> end_of_attribute(const source::Code& code, source::Index index);

/// nvcc takes standard attributes among a declaration's specifiers, as in `__shared__ alignas(16) char x[4]`,
/// but C++ wants them first. This moves them there, unless they have been erased.
void move_attributes_forward(const source::Code& code, source::Edits& edits);

}  // namespace polygpu::rewrite
