#include "compat/modules/compilers/options.hpp"

#include <string_view>

#include "common/text.hpp"

namespace polygpu::port::rtc {
namespace {

using Options = backend::Program::Options;

// NVRTC's own is older still, but the simulator has no older one.
constexpr int default_capability = 70;

/// One use of an option.
struct OptionUse {
  Options& options;
  std::string_view name;
  std::string value;

  [[noreturn]] void refuse(std::string_view why) const {
    throw WrongOption(text::concat("the option ", name, value.empty() ? "" : "=", value, ' ', why));
  }
  [[nodiscard]] bool is_true() const {
    if (value != "true" && value != "false") refuse("takes true or false");
    return value == "true";
  }
};

enum class Takes : std::uint8_t {
  nothing,
  value,         ///< After an equals sign or a blank, or as the next option.
  joined_value,  ///< The same, or right after the short name.
};

struct OptionRow {
  std::string_view name, short_name;
  Takes takes;
  void (*apply)(const OptionUse&);
};

void ignore(const OptionUse&) {}
void needs_linker(const OptionUse& use) {
  use.refuse("asks for code that only its vendor's linker can read");
}
void add_folder(const OptionUse& use) { use.options.include_folders.push_back(use.value); }
void add_header(const OptionUse& use) { use.options.pre_includes.push_back(use.value); }
void hide_warnings(const OptionUse& use) { use.options.hides_warnings = true; }
void undefine(const OptionUse& use) { use.options.macros += "#undef " + use.value + '\n'; }

void define(const OptionUse& use) {
  const std::string line = use.value.substr(0, use.value.find('\n'));
  const std::size_t equals = line.find('=');
  use.options.macros += text::concat("#define ", line.substr(0, equals), ' ',
                                     equals != std::string::npos ? line.substr(equals + 1) : "1", '\n');
}

void allow_separable_code(const OptionUse& use) { use.options.macros += "#define __CUDACC_RDC__ 1\n"; }

void set_standard(const OptionUse& use) {
  const std::string_view year = std::string_view(use.value).substr(use.value.rfind('+') + 1);
  const bool is_known =
      std::ranges::count(std::array<std::string_view, 7>{"03", "11", "14", "17", "1z", "20", "2a"}, year) !=
      0;
  if (!is_known || use.value == year) use.refuse("takes a standard from c++03 to c++20");
  use.options.is_cxx20 = year.starts_with('2');
}

/// Any number passes, since programs make it from the device's, and an AMD GPU has one such as 9.4.
void set_capability(const OptionUse& use) {
  std::string_view digits = std::string_view(use.value).substr(use.value.find('_') + 1);
  if (digits.ends_with('a') || digits.ends_with('f')) digits.remove_suffix(1);
  const auto capability = text::to_number<int>(digits);
  const bool has_prefix = use.value.starts_with("sm_") || use.value.starts_with("compute_");
  if (!has_prefix || !capability || *capability < supported_architectures.front() || *capability > 999)
    use.refuse("takes an architecture such as sm_80 or compute_90");
  use.options.capability = capability;
}

/// Programs pass the device's gcnArchName, or the name of the AMD GPU that they were written for. The code is
/// for the current device then.
void set_offload_architecture(const OptionUse& use) {
  if (use.value.starts_with("sm_") || use.value.starts_with("compute_")) return set_capability(use);
  if (!use.value.starts_with("gfx") && !use.value.starts_with("sim") && use.value != "native")
    use.refuse("takes an architecture such as gfx942");
}

// clang-format off
#define DOES(...) [](const OptionUse& use) { __VA_ARGS__; }
#define FLAG(name) {"--" name, "-" name, Takes::nothing, ignore}
#define VALUE(name, short_name) {"--" name, "-" short_name, Takes::value, ignore}
#define TRUTH(name) {"--" name, "-" name, Takes::value, DOES(static_cast<void>(use.is_true()))}
constexpr auto nvrtc_options = std::to_array<OptionRow>({
  {"--gpu-architecture", "-arch", Takes::value, set_capability},
  {"--define-macro", "-D", Takes::joined_value, define},
  {"--undefine-macro", "-U", Takes::joined_value, undefine},
  {"--include-path", "-I", Takes::joined_value, add_folder},
  {"--pre-include", "-include", Takes::value, add_header},
  {"--no-source-include", "-no-source-include", Takes::nothing, DOES(use.options.searches_folder_of_source = false)},
  {"--std", "-std", Takes::value, set_standard},
  {"--device-as-default-execution-space", "-default-device", Takes::nothing, DOES(use.options.has_device_as_default = true)},
  {"--device-int128", "-device-int128", Takes::nothing, DOES(use.options.macros += "#define __CUDACC_RTC_INT128__ 1\n")},
  {"--device-debug", "-G", Takes::nothing, DOES(use.options.is_optimized = false; use.options.macros += "#define __CUDACC_DEBUG__ 1\n")},
  {"--disable-warnings", "-w", Takes::nothing, hide_warnings},
  {"--use_fast_math", "-use_fast_math", Takes::nothing, DOES(use.options.arithmetic = {.approximates = true, .flushes_denormals = true})},
  {"--ftz", "-ftz", Takes::value, DOES(use.options.arithmetic.flushes_denormals = use.is_true())},
  {"--fmad", "-fmad", Takes::value, DOES(use.options.arithmetic.may_fuse = use.is_true())},
  // Nothing links modules here, so such code must be whole all the same.
  {"--device-c", "-dc", Takes::nothing, allow_separable_code},
  {"--relocatable-device-code", "-rdc", Takes::value, DOES(if (use.is_true()) allow_separable_code(use))},
  {"--dlink-time-opt", "-dlto", Takes::nothing, needs_linker},
  {"--optix-ir", "-optix-ir", Takes::nothing, needs_linker},

  // These tune NVIDIA's own compiler or its messages.
  {"--device-w", "-dw", Takes::nothing, ignore}, {"--extensible-whole-program", "-ewp", Takes::nothing, ignore},
  {"--generate-line-info", "-lineinfo", Takes::nothing, ignore}, {"--display-error-number", "-err-no", Takes::nothing, ignore},
  {"--no-display-error-number", "-no-err-no", Takes::nothing, ignore},
  FLAG("extra-device-vectorization"), FLAG("restrict"), FLAG("minimal"), FLAG("no-cache"), FLAG("pch"), FLAG("gen-opt-lto"),
  FLAG("Wno-deprecated-gpu-targets"), FLAG("fdevice-syntax-only"), FLAG("device-float128"),
  TRUTH("prec-div"), TRUTH("prec-sqrt"), TRUTH("modify-stack-limit"), TRUTH("builtin-move-forward"),
  TRUTH("builtin-initializer-list"), TRUTH("device-stack-protector"), TRUTH("pch-verbose"), TRUTH("pch-messages"),
  TRUTH("instantiate-templates-in-pch"),
  VALUE("dopt", "dopt"), VALUE("Ofast-compile", "Ofc"), VALUE("ptxas-options", "Xptxas"), VALUE("maxrregcount", "maxrregcount"),
  VALUE("jump-table-density", "jtd"), VALUE("frandom-seed", "frandom-seed"), VALUE("split-compile", "split-compile"),
  VALUE("create-pch", "create-pch"), VALUE("use-pch", "use-pch"), VALUE("pch-dir", "pch-dir"), VALUE("time", "time"),
  VALUE("optimization-info", "opt-info"), VALUE("fdevice-time-trace", "fdevice-time-trace"), VALUE("brief-diagnostics", "brief-diag"),
  VALUE("diag-error", "diag-error"), VALUE("diag-suppress", "diag-suppress"), VALUE("diag-warn", "diag-warn"),
});

// They are clang's. The first row that fits counts.
constexpr auto hiprtc_options = std::to_array<OptionRow>({
  {"--offload-arch", "--gpu-architecture", Takes::value, set_offload_architecture},
  {"", "-D", Takes::joined_value, define},
  {"", "-U", Takes::joined_value, undefine},
  {"", "-I", Takes::joined_value, add_folder},
  {"", "-isystem", Takes::joined_value, add_folder},
  {"", "-include", Takes::value, add_header},
  {"--std", "-std", Takes::value, set_standard},
  {"", "-w", Takes::nothing, hide_warnings},
  {"", "-O0", Takes::nothing, DOES(use.options.is_optimized = false)},
  {"", "-ffast-math", Takes::nothing, DOES(use.options.arithmetic.approximates = true)},
  {"-fcuda-flush-denormals-to-zero", "-fgpu-flush-denormals-to-zero", Takes::nothing, DOES(use.options.arithmetic.flushes_denormals = true)},
  {"", "-ffp-contract", Takes::value, DOES(use.options.arithmetic.may_fuse = use.value != "off")},
  {"", "-fgpu-rdc", Takes::nothing, needs_linker},
  {"-mllvm", "-Xclang", Takes::value, ignore},
});
#undef DOES
#undef FLAG
#undef VALUE
#undef TRUTH

/// How clang's options start that only tune AMD's code or the compiler's messages.
constexpr auto hiprtc_tunings = std::to_array<std::string_view>({
  "-O", "-g", "-W", "-R", "-m", "--gpu-", "-fgpu-", "-fno-gpu-", "-fhip-", "-fno-hip-", "-fcuda-", "-fno-fast-math",
  "-fno-strict-aliasing", "-funroll-loops", "-fno-unroll-loops", "-fno-slp-vectorize", "-ffinite-math-only",
  "-fno-finite-math-only", "-fno-signed-zeros", "-funsafe-math-optimizations", "-freciprocal-math", "-fassociative-math",
  "-ferror-limit=", "-ftemplate-depth=", "-fcolor-diagnostics", "-fno-color-diagnostics", "-save-temps", "--save-temps",
  "--rocm-path=", "--hip-path=",
});
// clang-format on

/// What follows the option's name in the argument, if it is that option.
std::optional<std::string_view> rest_after(const OptionRow& row, std::string_view argument) {
  for (const std::string_view name : {row.name, row.short_name}) {
    if (name.empty() || !argument.starts_with(name)) continue;
    const std::string_view rest = argument.substr(name.size());
    if (rest.empty()) return rest;
    if (row.takes != Takes::nothing && (rest[0] == '=' || rest[0] == ' ')) return rest;
    if (row.takes == Takes::joined_value && name == row.short_name) return rest;
  }
  return std::nullopt;
}

}  // namespace

Options read_options(backend::Program::Dialect dialect, std::span<const char* const> given) {
  const bool is_cuda = dialect == backend::Program::Dialect::cuda;
  const auto table = is_cuda ? std::span<const OptionRow>(nvrtc_options) : hiprtc_options;
  Options options;
  if (is_cuda) options.capability = default_capability;
  if (std::ranges::count(given, nullptr) != 0) throw WrongOption("an option is a null pointer");

  for (auto next = given.begin(); next != given.end();) {
    const std::string_view argument = text::trim(*next++);
    const auto row = std::ranges::find_if(
        table, [&](const OptionRow& each) { return rest_after(each, argument).has_value(); });
    if (row == table.end()) {
      const auto starts_it = [&](std::string_view start) { return argument.starts_with(start); };
      if (!is_cuda && (argument.empty() || std::ranges::any_of(hiprtc_tunings, starts_it))) continue;
      throw WrongOption(text::concat("unrecognized option ", argument));
    }
    std::string_view value = rest_after(*row, argument).value_or("");
    OptionUse use{options, argument.substr(0, argument.size() - value.size()), ""};
    if (row->takes != Takes::nothing && value.empty()) {
      if (next == given.end()) use.refuse("needs a value");
      value = *next++;
    }
    use.value = text::trim(value.substr(value.starts_with('=') ? 1 : 0));
    row->apply(use);
  }
  return options;
}

}  // namespace polygpu::port::rtc
