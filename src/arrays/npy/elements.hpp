// Reads a file's elements as any of the library's element types.
#pragma once

#include <polygpu/detail/nd_core.hpp>

#include <cstddef>
#include <span>

#include "arrays/npy/input_file.hpp"

namespace polygpu::detail::npy {

/// The type that elements have in a file that we write.
ElementType stored_type_of(NpyElement element);

/// Throws a FileError unless the file's elements can be read as `wanted`.
void require_convertible(const InputFile& file, NpyElement wanted);

/// Fills `into` from element `first` on. Throws a FileError for a number that `wanted` cannot hold.
void read_elements(const InputFile& file, std::size_t first, NpyElement wanted, std::span<std::byte> into);

}  // namespace polygpu::detail::npy
