// Reads nvcc's command line.
#include <array>
#include <cctype>
#include <filesystem>
#include <string_view>

#include "compiler/driver/request.hpp"
#include "compiler/driver/words.hpp"

namespace polygpu::driver {
namespace {

using namespace polygpu::os;

/// nvcc's options may stand in any order, so the inputs are put together when all have been read.
struct NvccReader {
  void read(const Command& arguments);
  Request finish();

  Request request;
  Command files, libraries, linker_options, unknown_options;
  std::optional<Language> language;
  bool forwards_unknown_options = false;
  bool omits_device_link = false;
  int depth = 0;  ///< Of options files.
};

/// One use of an option.
struct NvccUse {
  NvccReader& reader;
  Request& request;
  std::string name;  ///< As it was written.
  std::string value;

  [[noreturn]] void refuse(const std::string& allowed) const {
    throw UsageError("'" + value + "' is not a value of " + name + ", which takes " + allowed);
  }
  [[nodiscard]] bool is_true() const {
    if (value != "true" && value != "false") refuse("true or false");
    return value == "true";
  }
  /// nvcc gives these lists to a shell.
  [[nodiscard]] Command words() const {
    Command all;
    for (const std::string& item : comma_list(value)) all += shell_words(item);
    return all;
  }
  void define(const std::string& macro) const { request.preprocessor_options += {"-D", macro}; }
  /// Quotes round a path are not part of it.
  [[nodiscard]] Command paths() const {
    Command all = comma_list(value);
    for (std::string& path : all) std::erase(path, '"');
    return all;
  }
  void give_preprocessor(const std::string& option, const Command& values) const {
    for (const std::string& each : values) request.preprocessor_options += {option, each};
  }
  void give_linker(const std::string& option) const {
    for (const std::string& path : paths()) reader.libraries.push_back(option + path);
  }
  void want_dependencies(bool omit_system_headers) const {
    request.dependencies.are_wanted = true;
    request.dependencies.omit_system_headers = omit_system_headers;
  }
};

/// A quote in a macro's value may have a backslash before it, or not.
Command macro_list(const std::string& text) {
  Command macros = comma_list(text);
  for (std::string& macro : macros) {
    const bool is_escaped = macro.find("\\\"") < macro.find('"');
    for (std::size_t at = 0; is_escaped && (at = macro.find("\\\"", at)) != std::string::npos;)
      macro.erase(at, 1);
  }
  return macros;
}

/// Takes the number from compute_80, sm_90a and the like.
void add_architecture(const NvccUse& use, std::string_view name) {
  if (name == "native" || name == "all" || name == "all-major") return;
  for (const std::string_view prefix : {"compute_", "sm_", "lto_"}) {
    if (!name.starts_with(prefix)) continue;
    std::string digits(name.substr(prefix.size()));
    if (digits.ends_with('a') || digits.ends_with('f')) digits.pop_back();
    if (digits.size() < 2 || digits.size() > 3 || digits.find_first_not_of("0123456789") != std::string::npos)
      break;
    use.request.nvidia_architectures.push_back(std::stoi(digits));
    return;
  }
  use.refuse("an architecture such as sm_80, compute_90 or native");
}

/// Of arch=compute_80,code=[sm_80,sm_86], only the first part decides what the source sees.
void add_generated_code(const NvccUse& use) {
  std::string text = use.value;
  std::erase(text, '"');
  for (const std::string& part : comma_list(text)) {
    if (part.starts_with("arch=")) return add_architecture(use, part.substr(part.find('=') + 1));
  }
  use.refuse("a pair such as arch=compute_80,code=sm_80");
}

void set_language(const NvccUse& use) {
  if (use.value == "cu") {
    use.reader.language = Language::cuda;
  } else if (use.value == "c++") {
    use.reader.language = Language::cxx;
  } else if (use.value == "c") {
    use.reader.language = Language::c;
  } else {
    use.refuse("cu, c++ or c");
  }
}

void set_default_stream(const NvccUse& use) {
  if (use.value != "per-thread" && use.value != "legacy" && use.value != "null")
    use.refuse("legacy, null or per-thread");
  use.request.has_per_thread_stream = use.value == "per-thread";
}

void set_standard(const NvccUse& use) {
  if (!use.value.starts_with("c++") && !use.value.starts_with("gnu++"))
    use.refuse("a standard such as c++17");
  use.request.standard = use.value;
}

void read_options_files(const NvccUse& use) {
  ++use.reader.depth;
  for (const std::string& path : use.paths()) use.reader.read(words_of_options_file(path, use.reader.depth));
  --use.reader.depth;
}

enum class Takes : std::uint8_t { nothing, value };

struct NvccOption {
  std::string_view long_name;   ///< Without its two dashes.
  std::string_view short_name;  ///< Without its dash.
  Takes takes;
  void (*apply)(const NvccUse&);
};

void ignore(const NvccUse&) {}
void want_device_output(const NvccUse& use) { use.request.device_output_option = use.name; }
void want_module(const NvccUse& use) {
  use.request.module_extension = '.' + use.name.substr(use.name.find_first_not_of('-'));
}
void forward_unknown(const NvccUse& use) { use.reader.forwards_unknown_options = true; }
void keep_files(const NvccUse& use) { use.request.keeps_files = true; }
void allow_extended_lambdas(const NvccUse& use) { use.define("__CUDACC_EXTENDED_LAMBDA__"); }
/// For an option that the host compiler spells as nvcc's short form.
void give_host(const NvccUse& use) {
  use.request.host_options.push_back(use.name.substr(use.name.starts_with("--") ? 1 : 0) +
                                     (use.value.empty() ? "" : '=' + use.value));
}

// clang-format off
#define DOES(...) [](const NvccUse& use) { __VA_ARGS__; }
constexpr auto nvcc_options = std::to_array<NvccOption>({
  // What to make
  {"help", "h", Takes::nothing, DOES(stop_at(Goal::help, use.request))},
  {"version", "V", Takes::nothing, DOES(stop_at(Goal::version, use.request))},
  {"list-gpu-arch", "arch-ls", Takes::nothing, DOES(stop_at(Goal::architectures, use.request))},
  {"preprocess", "E", Takes::nothing, DOES(stop_at(Goal::preprocessed_text, use.request))},
  {"compile", "c", Takes::nothing, DOES(stop_at(Goal::objects, use.request))},
  {"device-c", "dc", Takes::nothing, DOES(stop_at(Goal::objects, use.request); use.request.is_separable = true)},
  {"device-w", "dw", Takes::nothing, DOES(stop_at(Goal::objects, use.request); use.request.is_separable = false)},
  {"device-link", "dlink", Takes::nothing, DOES(stop_at(Goal::device_link, use.request))},
  {"lib", "lib", Takes::nothing, DOES(stop_at(Goal::archive, use.request))},
  {"link", "link", Takes::nothing, ignore},
  {"run", "run", Takes::nothing, DOES(use.request.run_arguments = use.request.run_arguments.value_or(Command{}))},
  {"run-args", "run-args", Takes::value, DOES(use.request.run_arguments = use.words())},
  {"cuda", "cuda", Takes::nothing, want_device_output},
  {"cubin", "cubin", Takes::nothing, want_module},
  {"fatbin", "fatbin", Takes::nothing, want_module},
  {"ptx", "ptx", Takes::nothing, want_module},
  {"optix-ir", "optix-ir", Takes::nothing, want_device_output},
  {"ltoir", "ltoir", Takes::nothing, want_device_output},
  {"output-file", "o", Takes::value, DOES(use.request.output = use.value)},
  {"output-directory", "odir", Takes::value, DOES(use.request.output_folder = use.value)},

  // Dependencies
  {"generate-dependencies", "M", Takes::nothing, DOES(use.want_dependencies(false); stop_at(Goal::dependencies, use.request))},
  {"generate-nonsystem-dependencies", "MM", Takes::nothing, DOES(use.want_dependencies(true); stop_at(Goal::dependencies, use.request))},
  {"generate-dependencies-with-compile", "MD", Takes::nothing, DOES(use.want_dependencies(false))},
  {"generate-nonsystem-dependencies-with-compile", "MMD", Takes::nothing, DOES(use.want_dependencies(true))},
  {"dependency-output", "MF", Takes::value, DOES(use.request.dependencies.file = use.value)},
  {"dependency-target-name", "MT", Takes::value, DOES(use.request.dependencies.target_options = {"-MT", use.value})},
  {"generate-dependency-targets", "MP", Takes::nothing, DOES(use.request.dependencies.have_phony_targets = true)},

  // The source
  {"x", "x", Takes::value, set_language},
  {"std", "std", Takes::value, set_standard},
  {"define-macro", "D", Takes::value, DOES(use.give_preprocessor("-D", macro_list(use.value)))},
  {"undefine-macro", "U", Takes::value, DOES(use.give_preprocessor("-U", macro_list(use.value)))},
  {"include-path", "I", Takes::value, DOES(use.give_preprocessor("-I", use.paths()))},
  {"system-include", "isystem", Takes::value, DOES(use.give_preprocessor("-isystem", use.paths()))},
  {"pre-include", "include", Takes::value, DOES(use.give_preprocessor("-include", use.paths()))},
  {"extended-lambda", "extended-lambda", Takes::nothing, allow_extended_lambdas},
  {"expt-extended-lambda", "expt-extended-lambda", Takes::nothing, allow_extended_lambdas},
  {"expt-relaxed-constexpr", "expt-relaxed-constexpr", Takes::nothing, DOES(use.define("__CUDACC_RELAXED_CONSTEXPR__"))},
  {"default-stream", "default-stream", Takes::value, set_default_stream},

  // Device code
  {"gpu-architecture", "arch", Takes::value, DOES(add_architecture(use, use.value))},
  {"generate-code", "gencode", Takes::value, add_generated_code},
  {"relocatable-device-code", "rdc", Takes::value, DOES(use.request.is_separable = use.is_true())},
  {"no-device-link", "nodlink", Takes::nothing, DOES(use.reader.omits_device_link = true)},
  {"use_fast_math", "use_fast_math", Takes::nothing, DOES(use.request.arithmetic = {.approximates = true, .flushes_denormals = true})},
  {"ftz", "ftz", Takes::value, DOES(use.request.arithmetic.flushes_denormals = use.is_true())},
  {"fmad", "fmad", Takes::value, DOES(use.request.arithmetic.may_fuse = use.is_true())},
  {"device-debug", "G", Takes::nothing, DOES(use.request.host_options.emplace_back("-g"); use.define("__CUDACC_DEBUG__"); use.request.debugs_device_code = true)},

  // The host's compiler and linker
  {"compiler-bindir", "ccbin", Takes::value, DOES(use.request.host_compiler = use.value)},
  {"compiler-options", "Xcompiler", Takes::value, DOES(use.request.host_options += use.words())},
  {"linker-options", "Xlinker", Takes::value, DOES(for (const std::string& word : use.words()) use.reader.libraries += {"-Xlinker", word})},
  {"library", "l", Takes::value, DOES(use.give_linker("-l"))},
  {"library-path", "L", Takes::value, DOES(use.give_linker("-L"))},
  {"shared", "shared", Takes::nothing, DOES(use.reader.linker_options.emplace_back("-shared"))},
  {"relocatable-link", "r", Takes::nothing, DOES(use.reader.linker_options.emplace_back("-r"))},
  {"host-relocatable-link", "r", Takes::nothing, DOES(use.reader.linker_options.emplace_back("-r"))},
  {"optimize", "O", Takes::value, DOES(use.request.host_options.push_back("-O" + use.value))},
  {"debug", "g", Takes::nothing, DOES(use.request.host_options.emplace_back("-g"))},
  {"profile", "pg", Takes::nothing, DOES(use.request.host_options.emplace_back("-pg"))},
  {"disable-warnings", "w", Takes::nothing, DOES(use.request.host_options.emplace_back("-w"))},
  {"Wno-deprecated-declarations", "Wno-deprecated-declarations", Takes::nothing, give_host},
  {"ftemplate-backtrace-limit", "ftemplate-backtrace-limit", Takes::value, give_host},
  {"ftemplate-depth", "ftemplate-depth", Takes::value, give_host},
  {"machine", "m", Takes::value, DOES(if (use.value != "64") use.refuse("only 64"))},
  {"m64", "m64", Takes::nothing, ignore},
  {"forward-unknown-to-host-compiler", "forward-unknown-to-host-compiler", Takes::nothing, forward_unknown},
  {"forward-unknown-to-host-linker", "forward-unknown-to-host-linker", Takes::nothing, forward_unknown},
  {"forward-unknown-opts", "forward-unknown-opts", Takes::nothing, forward_unknown},

  // The driver itself
  {"options-file", "optf", Takes::value, read_options_files},
  {"verbose", "v", Takes::nothing, DOES(use.request.shows_commands = true)},
  {"dryrun", "dryrun", Takes::nothing, DOES(use.request.shows_commands = use.request.is_dry_run = true)},
  {"keep", "keep", Takes::nothing, keep_files},
  {"save-temps", "save-temps", Takes::nothing, keep_files},
#undef DOES

  // These tune NVIDIA's own tools, their messages or their output, and so mean nothing elsewhere.
#define FLAG(long_name, short_name) {long_name, short_name, Takes::nothing, ignore}
#define VALUE(long_name, short_name) {long_name, short_name, Takes::value, ignore}
  FLAG("allow-unsupported-compiler", "allow-unsupported-compiler"), FLAG("objdir-as-tempdir", "objtemp"),
  FLAG("dont-use-profile", "noprof"), FLAG("jobserver", "jobserver"), VALUE("threads", "t"), VALUE("keep-dir", "keep-dir"),
  VALUE("split-compile", "split-compile"), VALUE("split-compile-extended", "split-compile-extended"), VALUE("time", "time"),
  VALUE("cudart", "cudart"), VALUE("cudadevrt", "cudadevrt"), VALUE("libdevice-directory", "ldir"),
  VALUE("target-directory", "target-dir"), VALUE("gpu-code", "code"), VALUE("entries", "e"),
  VALUE("ptxas-options", "Xptxas"), VALUE("nvlink-options", "Xnvlink"), VALUE("fatbin-options", "Xfatbin"),
  VALUE("cudafe-options", "Xcudafe"), VALUE("cicc-options", "Xcicc"), VALUE("archive-options", "Xarchive"),
  FLAG("generate-line-info", "lineinfo"), FLAG("source-in-ptx", "src-in-ptx"), FLAG("resource-usage", "res-usage"),
  VALUE("optimization-info", "opt-info"), VALUE("dopt", "dopt"), VALUE("Ofast-compile", "Ofc"),
  FLAG("dlink-time-opt", "dlto"), FLAG("lto", "lto"), FLAG("gen-opt-lto", "gen-opt-lto"),
  VALUE("maxrregcount", "maxrregcount"), VALUE("prec-div", "prec-div"), VALUE("prec-sqrt", "prec-sqrt"),
  FLAG("extra-device-vectorization", "extra-device-vectorization"), VALUE("jump-table-density", "jtd"),
  FLAG("restrict", "restrict"), FLAG("no-exceptions", "noeh"), FLAG("keep-device-functions", "keep-device-functions"),
  FLAG("no-host-device-initializer-list", "nohdinitlist"), FLAG("no-host-device-move-forward", "nohdmoveforward"),
  VALUE("static-global-template-stub", "static-global-template-stub"),
  VALUE("device-entity-has-hidden-visibility", "device-entity-has-hidden-visibility"),
  FLAG("extensible-whole-program", "ewp"), FLAG("relocatable-ptx", "reloc-ptx"), VALUE("frandom-seed", "frandom-seed"),
  VALUE("device-stack-protector", "device-stack-protector"), FLAG("no-compress", "no-compress"),
  VALUE("sanitize", "sanitize"), VALUE("compress-mode", "compress-mode"), VALUE("fdevice-time-trace", "fdevice-time-trace"),
  VALUE("Werror", "Werror"), FLAG("Wreorder", "Wreorder"), FLAG("Wdefault-stream-launch", "Wdefault-stream-launch"),
  FLAG("Wmissing-launch-bounds", "Wmissing-launch-bounds"), FLAG("Wext-lambda-captures-this", "Wext-lambda-captures-this"),
  FLAG("Wno-deprecated-gpu-targets", "Wno-deprecated-gpu-targets"), VALUE("brief-diagnostics", "brief-diag"),
  FLAG("display-error-number", "err-no"), FLAG("no-display-error-number", "no-err-no"),
  VALUE("diag-error", "diag-error"), VALUE("diag-suppress", "diag-suppress"), VALUE("diag-warn", "diag-warn"),
#undef FLAG
#undef VALUE
});
// clang-format on

struct NvccMatch {
  const NvccOption* option;
  std::string name;
  std::optional<std::string> value;
};

/// An option's value follows a space or an equals sign. After some single letters it may follow directly.
std::optional<NvccMatch> match_nvcc_option(const std::string& argument) {
  const std::string name = argument.substr(0, argument.find('='));
  std::optional<std::string> value;
  if (name != argument) value = argument.substr(name.size() + 1);
  const bool is_long = name.starts_with("--");
  for (const NvccOption& option : nvcc_options) {
    const bool has_name = is_long ? name.substr(2) == option.long_name : name.substr(1) == option.short_name;
    if (has_name && (!value || option.takes == Takes::value)) return NvccMatch{&option, name, value};
  }
  if (argument.size() <= 2) return std::nullopt;
  const std::string_view letters =
      std::isdigit(static_cast<unsigned char>(argument[2])) != 0 ? "DILOUlmotx" : "DILOUlox";
  if (letters.find(argument[1]) == std::string_view::npos) return std::nullopt;
  const auto* option = &*std::ranges::find(nvcc_options, argument.substr(1, 1), &NvccOption::short_name);
  return NvccMatch{option, argument.substr(0, 2), argument.substr(2)};
}

void NvccReader::read(const Command& arguments) {
  for (auto next = arguments.begin(); next != arguments.end();) {
    const std::string& argument = *next++;
    if (argument.empty()) continue;
    if (!argument.starts_with('-')) {
      files.push_back(argument);
      continue;
    }
    std::optional<NvccMatch> match = match_nvcc_option(argument);
    if (!match) {
      unknown_options.push_back(argument);
      continue;
    }
    if (match->option->takes == Takes::value && !match->value) {
      if (next == arguments.end()) throw UsageError(argument + " needs a value");
      match->value = *next++;
    }
    match->option->apply({*this, request, match->name, match->value.value_or("")});
  }
}

bool is_for_linker(const std::string& file) {
  const std::filesystem::path path(file);
  const auto extension = path.extension();
  return extension == ".o" || extension == ".obj" || extension == ".a" || extension == ".so" ||
         path.filename().string().find(".so.") != std::string::npos;
}

Request NvccReader::finish() {
  if (!unknown_options.empty() && !forwards_unknown_options)
    throw UsageError("unknown option '" + unknown_options.front() +
                     "'; give the host compiler's options with -Xcompiler");
  for (const std::string& option : unknown_options)
    (option.starts_with("-Wl,") ? linker_options : request.host_options).push_back(option);
  request.links_device_code = !omits_device_link;
  if (request.module_extension) {
    if (request.goal == Goal::device_link)
      throw UsageError("-dlink cannot make a module here: each module is made from one source");
    request.is_separable = false;
    stop_at(Goal::objects, request);
  }

  std::vector<Input>& inputs = request.inputs;
  inputs.assign(linker_options.begin(), linker_options.end());
  inputs.emplace_back("-Wl,--start-group");
  for (const std::string& file : files) {
    if (is_for_linker(file)) {
      inputs.emplace_back(file);
    } else if (const auto known = language ? language : language_of(file)) {
      inputs.emplace_back(Source{file, *known});
    } else {
      throw UsageError("'" + file + "' is not a source, an object or a library; name its language with -x");
    }
  }
  inputs.insert(inputs.end(), libraries.begin(), libraries.end());
  inputs.emplace_back("-Wl,--end-group");
  if (files.empty() && libraries.empty() && request.goal > Goal::version) throw UsageError("no input files");
  return request;
}

}  // namespace

Request read_nvcc_command(const Command& arguments) {
  NvccReader reader;
  if (const Command compiler = words_of_variable("NVCC_CCBIN"); !compiler.empty())
    reader.request.host_compiler = compiler.front();
  reader.read(words_of_variable("NVCC_PREPEND_FLAGS") + arguments + words_of_variable("NVCC_APPEND_FLAGS"));
  return reader.finish();
}

}  // namespace polygpu::driver
