#include "includes.hpp"

#include <filesystem>

namespace port {
namespace {

using polygpu::source::Code;

struct Include {
  std::size_t from, to;  ///< The numbers of the two files.
  Reach reach;           ///< Of the directive, within its file.
};

/// The one beside the includer, or else all whose paths end so.
std::vector<std::size_t> files_named(const std::string& header, const CodeBase::File& includer,
                                     const CodeBase& base, const Project& project) {
  const std::string beside = (std::filesystem::path(includer.path).parent_path() / header).lexically_normal();
  const auto found = std::ranges::lower_bound(base.files, beside, {}, &CodeBase::File::path);
  if (found != base.files.end() && found->path == beside)
    return {static_cast<std::size_t>(found - base.files.begin())};
  const auto anywhere = project.headers.find(header);
  return anywhere != project.headers.end() ? anywhere->second : std::vector<std::size_t>{};
}

}  // namespace

std::vector<Branches> branches_of_files(const CodeBase& base, const Project& project) {
  std::vector<Branches> branches;
  std::vector<Include> includes;
  for (const CodeBase::File& file : base.files) {
    const Code code(file.text);
    const Branches& own = branches.emplace_back(code, file.path, project);
    for (const auto& tokens : code.directives()) {
      const auto header = included_by(Code(code.text(), tokens));
      if (!header) continue;
      for (const std::size_t included : files_named(*header, file, base, project))
        includes.push_back({branches.size() - 1, included, own.reach_of(tokens.front().line)});
    }
  }

  std::vector<Reach> of_files(base.files.size(), {all, all});
  for (const Include& include : includes) {
    if (include.from != include.to) of_files[include.to] = {};
  }
  for (bool has_grown = true; has_grown;) {
    has_grown = false;
    for (const Include& include : includes) {
      const Reach wider = of_files[include.to] | (of_files[include.from] & include.reach);
      has_grown = has_grown || wider != of_files[include.to];
      of_files[include.to] = wider;
    }
  }
  // What nothing builds, as in a circle of headers, may yet be included from outside.
  for (std::size_t file = 0; file < branches.size(); ++file)
    branches[file].narrow_to(of_files[file] != Reach{} ? of_files[file] : Reach{none, all});
  return branches;
}

}  // namespace port
