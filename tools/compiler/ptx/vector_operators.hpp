// CUDA's vector types have no operators, so programs define their own. ROCm's have some, which would be just
// as good a match. Those are made templates here, and C++ then prefers the program's.
#pragma once

#include <string>
#include <string_view>

#include "compiler/source/code.hpp"

namespace polygpu::ptx {

bool defines_vector_operators(const source::Code& code);
/// Every line keeps its number.
std::string with_own_vector_operators_first(std::string_view preprocessed);

}  // namespace polygpu::ptx
