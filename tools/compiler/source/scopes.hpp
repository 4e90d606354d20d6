// The namespaces and blocks that declarations stand in.
#pragma once

#include <string>

#include "compiler/source/code.hpp"

namespace polygpu::source {

/// A key for the scope around a token. That of a namespace is its path, such as `a::b::`, which all its
/// blocks share. That of any other scope goes on from the key of the scope around it, so the key of an outer
/// scope is a prefix.
std::string scope_of(const Code& code, Index index);

/// `last`, with the `a::b::` before it.
Span qualified_name(const Code& code, Index last);

/// The first token of the declaration or the expression that holds this one, within its brackets.
Index start_of_clause(const Code& code, Index index);

/// Whether the innermost braces round the token are other than a class's or a namespace's.
bool is_in_function(const Code& code, Index index);

}  // namespace polygpu::source
