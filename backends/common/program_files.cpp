#include "common/program_files.hpp"

#include <algorithm>
#include <filesystem>

#include "common/text.hpp"
#include "compiler/os/elf_symbols.hpp"

namespace polygpu::backend {
namespace {

namespace fs = std::filesystem;
using namespace polygpu::os;

struct Header {
  const char* name;
  const char* content;
};

constexpr Header own_headers[] = {
#include "embedded_headers.inc"
};

constexpr std::string_view name_variable = "polygpu_name_expression_";

void write_with_folders(const fs::path& path, const std::string& content) {
  fs::create_directories(path.parent_path());
  write_file(path, content);
}

/// Whether the folder is a toolkit's, or stands in for the standard library that NVRTC lacks. Its headers
/// must not take the place of ours, or of those that ours include.
bool would_hide_headers(const fs::path& folder) {
  const auto has = [&](const char* name) {
    std::error_code is_unreadable;
    return fs::exists(folder / name, is_unreadable);
  };
  return std::ranges::any_of(std::array{"stdint.h", "cstdint", "math.h", "type_traits"}, has) ||
         std::ranges::any_of(own_headers, has, &Header::name);
}

bool stays_in_folder(const fs::path& name) {
  return name.is_relative() && name.has_filename() && std::ranges::count(name, "..") == 0;
}

void replace_all(std::string& text, const std::string& from, const std::string& to) {
  for (std::size_t at = 0; (at = text.find(from, at)) != std::string::npos; at += to.size())
    text.replace(at, from.size(), to);
}

/// A header whose name cannot be a file's in our folder gets another.
std::string with_names_of_files(std::string text, const std::vector<Program::File>& headers) {
  for (std::size_t number = 0; number < headers.size(); ++number) {
    const std::string& name = headers[number].name;
    if (name.empty() || stays_in_folder(name)) continue;
    for (const std::string& quoted : {'"' + name + '"', '<' + name + '>'}) {
      for (const char* directive : {"include ", "include"})
        replace_all(text, directive + quoted, text::concat("include <polygpu-header-", number, '>'));
    }
  }
  return text;
}

std::string main_file_of(const Program& program) {
  std::string text =
      program.dialect == Program::Dialect::cuda ? "#define __CUDACC_RTC__ 1\n" : "#define __HIPCC_RTC__ 1\n";
  text += preamble_of(program) + program.source.text + "\n\n" + line_directive("<name expressions>");
  for (std::size_t number = 0; number < program.name_expressions.size(); ++number) {
    text += text::concat("__device__ auto* ", name_variable, number, " = (", program.name_expressions[number],
                         ");\n");
  }
  return text;
}

}  // namespace

Command write_program(const Program& program, const Scratch& scratch) {
  const fs::path ours = scratch / "include";  // by which the rewriter knows polygpu's own code
  for (const auto& [name, content] : own_headers) write_with_folders(ours / name, content);

  const fs::path theirs = scratch / "source";
  for (std::size_t number = 0; number < program.headers.size(); ++number) {
    const auto& [name, content] = program.headers[number];
    const bool keeps_name = stays_in_folder(name);
    if (keeps_name && fs::is_regular_file(ours / name)) continue;  // a copy of the vendor's
    write_with_folders(theirs / (keeps_name ? name : text::concat("polygpu-header-", number)),
                       line_directive(name) + with_names_of_files(content, program.headers));
  }
  const fs::path main_file = theirs / "polygpu-source";
  write_with_folders(main_file, with_names_of_files(main_file_of(program), program.headers));

  const Program::Options& given = program.options;
  Command options{"-std=c++20",
                  "-isystem",
                  ours,
                  "-idirafter",
                  theirs,
                  "-include",
                  program.dialect == Program::Dialect::cuda ? "cuda_runtime.h" : "hip/hip_runtime.h"};
  const auto search = [&](const char* option, const fs::path& folder) {
    options += {would_hide_headers(folder) ? "-idirafter" : option, folder};
  };
  if (given.searches_folder_of_source) search("-iquote", fs::path(program.source.name).parent_path() / ".");
  for (const std::string& folder : given.include_folders) search("-I", folder);
  if (!given.is_cxx20) options += words_of(POLYGPU_OLDER_STANDARD_OPTIONS);
  if (given.hides_warnings) options.emplace_back("-w");
  return options + Command{main_file};
}

std::map<std::string, std::string> lowered_names_in(std::string_view file, const Program& program,
                                                    std::string (*spelled)(const std::string& symbol)) {
  std::map<std::string, std::uint64_t> addresses;
  std::map<std::uint64_t, std::string> names;
  for (const auto& [symbol, address] : elf_symbols(file)) {
    addresses.emplace(spelled(symbol), address);
    names.emplace(address, spelled(symbol));
  }
  const std::map<std::uint64_t, std::uint64_t> pointers = elf_pointers(file);
  std::map<std::string, std::string> lowered;
  for (std::size_t number = 0; number < program.name_expressions.size(); ++number) {
    const auto variable = addresses.find(text::concat(name_variable, number));
    const auto pointer = variable != addresses.end() ? pointers.find(variable->second) : pointers.end();
    const auto name = pointer != pointers.end() ? names.find(pointer->second) : names.end();
    if (name != names.end()) lowered[program.name_expressions[number]] = name->second;
  }
  return lowered;
}

Command words_of(std::string_view line) {
  Command words;
  for (const std::string_view word : text::split(line, ' ')) {
    if (!word.empty()) words.emplace_back(word);
  }
  return words;
}

}  // namespace polygpu::backend
