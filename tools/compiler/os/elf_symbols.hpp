// Reads the symbols of a linked ELF file, be it the host's or an AMD GPU's. Both functions throw
// std::out_of_range if the file is cut off.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>

namespace polygpu::os {

/// The address in the file of each function and variable, also of the static and the hidden ones.
std::map<std::string, std::uint64_t> elf_symbols(std::string_view file);

/// For each pointer that the loader fills in, its address and the address that it gets.
std::map<std::uint64_t, std::uint64_t> elf_pointers(std::string_view file);

}  // namespace polygpu::os
