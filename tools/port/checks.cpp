#include "checks.hpp"

#include <array>
#include <tuple>
#include <utility>

#include "compiler/ptx/translation.hpp"
#include "gaps.hpp"

namespace port {
namespace {

using namespace polygpu::source;
namespace ptx = polygpu::ptx;

void check_words(const Code& code, const Words& own, std::vector<Finding>& findings) {
  for (Index index = 0; index < code.size(); ++index) {
    const Token& token = code[index];
    std::optional<Gap> gap;
    const std::string_view scope = code[index - 1] == "::" ? code[index - 2].text : "";
    if (token.is_word() && !own.contains(token.text)) gap = gap_of_word(token.text, scope);
    if (code.reads(index, {"texture", "<"}) && code[index - 1] != "::") gap = gap_of_word("cudaBindTexture");
    if (gap)
      findings.push_back({token.line, "unsupported", Effect::does_not_build, gap->targets,
                          std::string(token.text) + ": " + gap->what});
  }
}

void check_ptx(const ptx::AsmStatement& statement, std::size_t line, std::vector<Finding>& findings) {
  const auto on_simulator = ptx::unsupported_in(statement, ptx::Target::simulator);
  const auto on_amd = ptx::unsupported_in(statement, ptx::Target::amd);
  if (on_amd)
    findings.push_back({line, "inline-assembly", Effect::does_not_build, on_simulator ? not_cuda : hip,
                        "inline PTX: " + on_simulator.value_or(*on_amd)});
}

/// A statement whose text comes from macros cannot be judged.
void check_assembly(const Code& code, std::vector<Finding>& findings) {
  for (Index index = 0; index < code.size(); ++index) {
    const std::optional<ptx::AsmStatement> statement = ptx::asm_statement_at(code, index);
    if (!statement) continue;
    if (ptx::is_ptx(*statement)) {
      check_ptx(*statement, code[index].line, findings);
      continue;
    }
    const std::string text = ' ' + statement->text;
    const auto has_instruction = [&](const std::string& prefix) {
      return text.find(' ' + prefix) != std::string::npos || text.find('\n' + prefix) != std::string::npos;
    };
    if (std::ranges::any_of(std::array{"v_", "s_", "ds_", "global_", "buffer_"}, has_instruction))
      findings.push_back({code[index].line, "inline-assembly", Effect::does_not_build, not_hip,
                          "AMD assembly runs on AMD GPUs alone; write it with intrinsics"});
  }
}

void check_launches(const Code& code, const Outline& outline, std::vector<Finding>& findings) {
  for (const Launch& launch : outline.launches) {
    const Function* caller = outline.function_around(launch.last);
    if (caller == nullptr || caller->side == Function::Side::both) continue;
    findings.push_back({code[launch.chevrons.first].line, "unsupported", Effect::does_not_build, not_cuda,
                        "dynamic parallelism is not supported; launch from the host"});
  }
}

void check_include(const Code& directive, std::string_view path, const Project& project,
                   std::vector<Finding>& findings) {
  const std::string header = included_by(directive).value_or("");
  // A project's own cuda/ folder is included with quotes.
  if (project.headers.contains(header) || directive[2].text.starts_with("\"cuda/")) return;
  auto gap = gap_of_header(header);
  const bool is_cudas_runtime = header.starts_with("cuda_runtime");
  if (path.ends_with(".c") && (is_cudas_runtime || header.starts_with("hip/hip_runtime")))
    gap = Gap{is_cudas_runtime ? not_cuda : not_hip, "Our header is C++. Rename this file to .cpp."};
  if (gap)
    findings.push_back(
        {directive[0].line, "unsupported", Effect::does_not_build, gap->targets, header + ": " + gap->what});
}

void check_condition(const Code& directive, std::vector<Finding>& findings) {
  static constexpr auto macros = std::to_array<std::tuple<std::string_view, Targets, std::string_view>>({
      {"__CUDA_ARCH__", not_cuda,
       "is 700 in device code on any AMD GPU, and by default 900 on the simulator"},
      {"__CUDACC_VER", not_cuda, "says 12.0"},
      {"CUDART_VERSION", not_cuda, "is 12000"},
      {"CUDA_VERSION", not_cuda, "is 12000"},
      {"__CUDACC__", not_cuda, "is defined in .cu files, and elsewhere only after <cuda_runtime.h>"},
      {"__NVCC__", not_cuda, "is defined only by polygpu-nvcc, and on the simulator in a file with CCCL"},
      {"__HIP_PLATFORM_", not_hip, "is as for an NVIDIA GPU: only __HIP_PLATFORM_NVIDIA__ is defined"},
      {"__HIPCC__", not_hip, "is defined in .hip files, and elsewhere only after <hip/hip_runtime.h>"},
      {"HIP_VERSION", not_hip, "says 6.2"},
      {"__HIP__", not_hip, "is defined only by polygpu-hipcc"},
      {"__HIP_ARCH_", not_hip, "is not defined"},
      {"__gfx", not_hip, "is not defined"},
      {"__GFX", not_hip, "is not defined"},
      {"__AMDGCN", not_hip, "is not defined"},
  });
  for (Index index = 2; index < directive.size(); ++index) {
    for (const auto& [prefix, targets, meaning] : macros) {
      if (!directive[index].text.starts_with(prefix)) continue;
      findings.push_back(
          {directive[0].line, "preprocessor", Effect::may_go_wrong, targets,
           "this branch may change: " + std::string(directive[index].text) + ' ' + std::string(meaning)});
    }
  }
}

/// Turns an error into a warning.
void soften(Finding& finding, const std::string& condition) {
  if (std::exchange(finding.effect, Effect::may_go_wrong) == Effect::does_not_build)
    finding.message = condition + ": " + finding.message;
}

void check_code(const Code& code, const Words& own, std::vector<Finding>& findings) {
  const Outline outline = outline_of(code);
  check_words(code, own, findings);
  check_assembly(code, findings);
  check_launches(code, outline, findings);
  check_warps(code, outline, findings);
}

void check_macro(const Code& directive, const Project& project, std::vector<Finding>& findings) {
  std::vector<Finding> found;
  check_code(directive, project.own_names, found);
  for (Finding& finding : found) {
    if (!project.used_macros.contains(directive[2].text)) soften(finding, "if the macro is used");
    findings.push_back(std::move(finding));
  }
}

/// Leaves each finding to the backends that build its line. Of the errors in a branch that is built only
/// with some macros, the first stands for all, as a warning.
std::vector<Finding> within_reach(std::vector<Finding> findings, const Branches& branches) {
  std::vector<Finding> kept;
  std::set<std::size_t> warned_of;
  std::ranges::stable_sort(findings, {}, &Finding::line);
  for (Finding& finding : findings) {
    const Reach reach = branches.reach_of(finding.line);
    const bool is_error = finding.effect == Effect::does_not_build;
    const bool is_certain = is_error && (finding.targets & reach.by_default) != none;
    finding.targets = finding.targets & (is_certain ? reach.by_default : reach.at_most);
    if (finding.targets == none) continue;
    if (is_error && !is_certain) {
      if (!warned_of.insert(branches.start_of_stretch(finding.line)).second) continue;
      soften(finding, "if this branch is built");
    }
    kept.push_back(std::move(finding));
  }
  return kept;
}

}  // namespace

std::vector<Finding> check(const CodeBase::File& file, const Branches& branches, const Project& project) {
  const Code code(file.text);
  std::vector<Finding> findings;
  check_code(code, project.own_names, findings);
  for (const auto& tokens : code.directives()) {
    const Code directive(code.text(), tokens);
    if (directive[1] == "define") check_macro(directive, project, findings);
    if (directive[1] == "include") check_include(directive, file.path, project, findings);
    if (is_any_of(directive[1], {"if", "ifdef", "ifndef", "elif"})) check_condition(directive, findings);
  }
  findings = within_reach(std::move(findings), branches);
  const auto key = [](const Finding& finding) { return std::tie(finding.line, finding.message); };
  std::ranges::sort(findings, {}, key);
  findings.erase(std::ranges::unique(findings, {}, key).begin(), findings.end());
  return findings;
}

}  // namespace port
