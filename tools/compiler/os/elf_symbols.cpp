#include "compiler/os/elf_symbols.hpp"

#include <elf.h>

#include <stdexcept>
#include <vector>

namespace polygpu::os {
namespace {

template <class Entry>
std::vector<Entry> table_at(std::string_view file, std::uint64_t offset, std::uint64_t bytes) {
  const std::string_view table = file.substr(offset, bytes);
  if (table.size() != bytes) throw std::out_of_range("the ELF file is cut off");
  std::vector<Entry> entries(bytes / sizeof(Entry));
  table.copy(reinterpret_cast<char*>(entries.data()), entries.size() * sizeof(Entry));
  return entries;
}

template <class Entry>
std::vector<Entry> entries_of(std::string_view file, const Elf64_Shdr& section) {
  return table_at<Entry>(file, section.sh_offset, section.sh_size);
}

std::vector<Elf64_Shdr> sections_of(std::string_view file) {
  const Elf64_Ehdr header = table_at<Elf64_Ehdr>(file, 0, sizeof(Elf64_Ehdr)).front();
  return table_at<Elf64_Shdr>(file, header.e_shoff, header.e_shnum * sizeof(Elf64_Shdr));
}

}  // namespace

std::map<std::string, std::uint64_t> elf_symbols(std::string_view file) {
  const std::vector<Elf64_Shdr> sections = sections_of(file);
  std::map<std::string, std::uint64_t> symbols;
  for (const Elf64_Shdr& section : sections) {
    if (section.sh_type != SHT_SYMTAB) continue;
    for (const Elf64_Sym& symbol : entries_of<Elf64_Sym>(file, section)) {
      const int type = ELF64_ST_TYPE(symbol.st_info);
      if (symbol.st_shndx == SHN_UNDEF || (type != STT_FUNC && type != STT_OBJECT)) continue;
      std::string_view name = file.substr(sections.at(section.sh_link).sh_offset + symbol.st_name);
      name = name.substr(0, name.find('\0'));
      // These are the compiler's own aliases and parts, such as f.localalias and f.cold.
      if (name.find_first_of(".$") == std::string_view::npos) symbols.emplace(name, symbol.st_value);
    }
  }
  return symbols;
}

std::map<std::uint64_t, std::uint64_t> elf_pointers(std::string_view file) {
  const std::vector<Elf64_Shdr> sections = sections_of(file);
  std::map<std::uint64_t, std::uint64_t> pointers;
  for (const Elf64_Shdr& section : sections) {
    if (section.sh_type != SHT_RELA) continue;
    const auto symbols = entries_of<Elf64_Sym>(file, sections.at(section.sh_link));
    for (const Elf64_Rela& relocation : entries_of<Elf64_Rela>(file, section)) {
      const std::uint64_t base = symbols.at(ELF64_R_SYM(relocation.r_info)).st_value;
      pointers.emplace(relocation.r_offset, base + static_cast<std::uint64_t>(relocation.r_addend));
    }
  }
  return pointers;
}

}  // namespace polygpu::os
