// Reads hipcc's command line, which is clang's. An option that has nothing to do with GPUs goes to the host
// compiler, which names any that it does not know.
#include <array>
#include <string_view>

#include "compiler/driver/request.hpp"
#include "compiler/driver/words.hpp"

namespace polygpu::driver {
namespace {

using namespace polygpu::os;

struct HipccReader {
  void read(const Command& arguments, int depth = 0);
  void add_file(const std::string& path);

  bool takes_cxx_for_hip = false;
  Request request{};
  std::optional<Language> language{};  ///< From the last -x.
  std::optional<std::string> other_language{};
  bool has_file = false;
  bool has_to_do_with_hip = false;
};

/// One use of an option.
struct HipccUse {
  HipccReader& reader;
  Request& request;
  std::string name;
  std::string value;
  Command written;  ///< The one or two arguments.

  void want_dependencies(bool omit_system_headers) const {
    request.dependencies.are_wanted = true;
    request.dependencies.omit_system_headers = omit_system_headers;
  }
};

enum class Form : std::uint8_t {
  flag,      ///< -c
  joined,    ///< -std=c++17
  separate,  ///< -Xlinker x
  either,    ///< -Ix or -I x
};

struct HipccOption {
  std::string_view name;
  Form form;
  void (*apply)(const HipccUse&);
};

void drop(const HipccUse&) {}
void for_preprocessor(const HipccUse& use) { use.request.preprocessor_options += {use.name, use.value}; }
void for_host(const HipccUse& use) { use.request.host_options += use.written; }
void for_amd(const HipccUse& use) { use.request.amd_options += use.written; }
void for_linker(const HipccUse& use) {
  use.request.inputs.insert(use.request.inputs.end(), use.written.begin(), use.written.end());
}
void for_library(const HipccUse& use) { use.request.inputs.emplace_back(use.name + use.value); }
void name_target(const HipccUse& use) { use.request.dependencies.target_options += {use.name, use.value}; }

void want_amd_output(const HipccUse& use) {
  use.request.device_output_option = use.name;
  use.request.amd_options.push_back(use.name);
  stop_at(Goal::objects, use.request);
}

void want_code_object(const HipccUse& use) {
  use.request.module_extension = ".co";
  use.request.amd_options.emplace_back("--cuda-device-only");
  stop_at(Goal::objects, use.request);
}

void add_amd_architectures(const HipccUse& use) {
  for (const std::string& name : comma_list(use.value)) {
    if (name == "native") continue;
    if (!name.starts_with("gfx"))
      throw UsageError("'" + name + "' is not a value of " + use.name +
                       ", which takes an architecture such as gfx942");
    use.request.amd_architectures.push_back(name);
  }
}

void choose_language(const HipccUse& use) {
  HipccReader& reader = use.reader;
  if (use.value == "hip" || use.value == "cu") {
    reader.language = Language::hip;
  } else if (use.value == "c++") {
    reader.language = Language::cxx;
  } else if (use.value == "c") {
    reader.language = Language::c;
  } else if (use.value == "none") {
    reader.language.reset();
  } else {
    reader.other_language = use.value;
  }
}

void choose_default_stream(const HipccUse& use) {
  if (use.value != "per-thread" && use.value != "legacy")
    throw UsageError("'" + use.value + "' is not a value of " + use.name +
                     ", which takes legacy or per-thread");
  use.request.has_per_thread_stream = use.value == "per-thread";
}

// In both tables, the first row that fits counts.
// clang-format off
#define DOES(...) [](const HipccUse& use) { __VA_ARGS__; }
constexpr auto hip_options = std::to_array<HipccOption>({
  {"--offload-arch=", Form::joined, add_amd_architectures},
  {"--cuda-gpu-arch=", Form::joined, add_amd_architectures},
  {"--amdgpu-target=", Form::joined, add_amd_architectures},
  {"-fgpu-rdc", Form::flag, DOES(use.request.is_separable = use.request.links_device_code = true)},
  {"-fno-gpu-rdc", Form::flag, DOES(use.request.is_separable = use.request.links_device_code = false)},
  {"-fgpu-default-stream=", Form::joined, choose_default_stream},
  {"-fgpu-flush-denormals-to-zero", Form::flag, DOES(use.request.arithmetic.flushes_denormals = true)},
  {"-fcuda-flush-denormals-to-zero", Form::flag, DOES(use.request.arithmetic.flushes_denormals = true)},
  {"--emit-static-lib", Form::flag, DOES(stop_at(Goal::archive, use.request))},
  {"--genco", Form::flag, want_code_object},
  {"--cuda-device-only", Form::flag, want_code_object},
  {"--offload-device-only", Form::flag, want_code_object},
  {"-Xarch_host", Form::separate, DOES(use.request.host_options.push_back(use.value))},

  // The package knows where its ROCm is, and always links the runtime.
  {"--hip-link", Form::flag, drop}, {"-no-hip-rt", Form::flag, drop}, {"--rocm-path=", Form::joined, drop},
  {"--hip-path=", Form::joined, drop}, {"--hip-version=", Form::joined, drop},
  {"--hip-device-lib-path=", Form::joined, drop}, {"--rocm-device-lib-path=", Form::joined, drop},

  {"--offload-", Form::joined, for_amd}, {"--no-offload-", Form::joined, for_amd}, {"--cuda-", Form::joined, for_amd},
  {"--gpu-", Form::joined, for_amd}, {"-fgpu-", Form::joined, for_amd}, {"-fno-gpu-", Form::joined, for_amd},
  {"-fhip-", Form::joined, for_amd}, {"-fno-hip-", Form::joined, for_amd}, {"-fcuda-", Form::joined, for_amd},
  {"-fno-cuda-", Form::joined, for_amd}, {"-foffload-lto", Form::joined, for_amd}, {"-fno-offload-", Form::joined, for_amd},
  {"-munsafe-fp-atomics", Form::flag, for_amd}, {"-mno-unsafe-fp-atomics", Form::flag, for_amd},
  {"-mcumode", Form::flag, for_amd}, {"-mno-cumode", Form::flag, for_amd},
  {"-mwavefrontsize64", Form::flag, for_amd}, {"-mno-wavefrontsize64", Form::flag, for_amd},
  {"-mcode-object-version=", Form::joined, for_amd}, {"-mprintf-kind=", Form::joined, for_amd},
  {"-parallel-jobs=", Form::joined, for_amd}, {"-Xarch_device", Form::separate, for_amd},
  {"-Xoffload-linker", Form::separate, for_amd},
});

constexpr auto clang_options = std::to_array<HipccOption>({
  {"--help", Form::flag, DOES(stop_at(Goal::help, use.request))},
  {"-h", Form::flag, DOES(stop_at(Goal::help, use.request))},
  {"--version", Form::flag, DOES(stop_at(Goal::version, use.request))},
  {"-E", Form::flag, DOES(stop_at(Goal::preprocessed_text, use.request))},
  {"-c", Form::flag, DOES(stop_at(Goal::objects, use.request))},
  {"-fsyntax-only", Form::flag, DOES(stop_at(Goal::objects, use.request); use.request.output = "/dev/null")},
  {"-S", Form::flag, want_amd_output},
  {"-emit-llvm", Form::flag, want_amd_output},
  {"-o", Form::either, DOES(use.request.output = use.value)},
  {"-x", Form::either, choose_language},
  {"-std=", Form::joined, DOES(use.request.standard = use.value)},
  {"--std=", Form::joined, DOES(use.request.standard = use.value)},
  {"-v", Form::flag, DOES(use.request.shows_commands = true; for_host(use))},
  {"-###", Form::flag, DOES(use.request.shows_commands = use.request.is_dry_run = true)},
  {"-save-temps", Form::joined, DOES(use.request.keeps_files = true; for_amd(use))},
  {"--save-temps", Form::joined, DOES(use.request.keeps_files = true; for_amd(use))},
  {"-ffast-math", Form::flag, DOES(use.request.arithmetic.approximates = true; for_host(use))},
  {"-ffp-contract=off", Form::flag, DOES(use.request.arithmetic.may_fuse = false; for_host(use))},

  {"-M", Form::flag, DOES(use.want_dependencies(false); stop_at(Goal::dependencies, use.request))},
  {"-MM", Form::flag, DOES(use.want_dependencies(true); stop_at(Goal::dependencies, use.request))},
  {"-MD", Form::flag, DOES(use.want_dependencies(false))},
  {"-MMD", Form::flag, DOES(use.want_dependencies(true))},
  {"-MP", Form::flag, DOES(use.request.dependencies.have_phony_targets = true)},
  {"-MF", Form::either, DOES(use.request.dependencies.file = use.value)},
  {"-MT", Form::either, name_target}, {"-MQ", Form::either, name_target},

  {"-D", Form::either, for_preprocessor}, {"-U", Form::either, for_preprocessor}, {"-I", Form::either, for_preprocessor},
  {"-isystem", Form::either, for_preprocessor}, {"-iquote", Form::either, for_preprocessor},
  {"-idirafter", Form::either, for_preprocessor}, {"-include", Form::either, for_preprocessor},
  {"-imacros", Form::either, for_preprocessor},

  {"-l", Form::either, for_library}, {"-L", Form::either, for_library}, {"-Wl,", Form::joined, for_linker},
  {"-Xlinker", Form::separate, for_linker}, {"-z", Form::separate, for_linker}, {"-u", Form::separate, for_linker},
  {"-shared", Form::flag, for_linker}, {"-r", Form::flag, for_linker}, {"-rdynamic", Form::flag, for_linker},
  {"--param", Form::separate, for_host}, {"--sysroot", Form::separate, for_host}, {"-B", Form::either, for_host},

  // Only clang knows these, and a program means the same without them.
  {"-mllvm", Form::separate, for_amd}, {"-mllvm=", Form::joined, for_amd}, {"-Xclang", Form::separate, for_amd},
  {"-R", Form::joined, for_amd}, {"-Qunused-arguments", Form::flag, for_amd}, {"-ferror-limit=", Form::joined, for_amd},
  {"-fcolor-diagnostics", Form::flag, for_amd}, {"-fno-color-diagnostics", Form::flag, for_amd},
  {"--rtlib=", Form::joined, for_amd}, {"-rtlib=", Form::joined, for_amd}, {"--unwindlib=", Form::joined, for_amd},
  {"-unwindlib=", Form::joined, for_amd}, {"--driver-mode=", Form::joined, drop},
  {"-gline-tables-only", Form::flag, DOES(use.request.host_options.emplace_back("-g1"))},
  {"-fopenmp=", Form::joined, DOES(use.request.host_options.emplace_back("-fopenmp"))},
});
#undef DOES
// clang-format on

template <class Table>
const HipccOption* find_hipcc_option(const Table& table, const std::string& argument) {
  const auto found = std::ranges::find_if(table, [&](const HipccOption& option) {
    const bool may_be_joined = option.form == Form::joined || option.form == Form::either;
    return may_be_joined ? argument.starts_with(option.name) : argument == option.name;
  });
  return found != table.end() ? &*found : nullptr;
}

void HipccReader::add_file(const std::string& path) {
  has_file = true;
  std::optional<Language> known = language;
  if (!known) {
    known = language_of(path);
    if (known == Language::cuda || (known == Language::cxx && takes_cxx_for_hip)) known = Language::hip;
  }
  if (known == Language::hip) has_to_do_with_hip = true;
  request.inputs.push_back(known ? Input(Source{path, *known}) : Input(path));
}

void HipccReader::read(const Command& arguments, int depth) {
  for (auto next = arguments.begin(); next != arguments.end();) {
    const std::string& argument = *next++;
    if (argument.starts_with('@')) {
      read(words_of_options_file(argument.substr(1), depth + 1), depth + 1);
      continue;
    }
    if (argument == "-" || !argument.starts_with('-')) {
      if (!argument.empty()) add_file(argument);
      continue;
    }
    const HipccOption* option = find_hipcc_option(hip_options, argument);
    if (option != nullptr) has_to_do_with_hip = true;
    if (option == nullptr) option = find_hipcc_option(clang_options, argument);
    if (option == nullptr) {
      request.host_options.push_back(argument);
      continue;
    }
    HipccUse use{*this, request, std::string(option->name), argument.substr(option->name.size()), {argument}};
    if (option->form == Form::separate || (option->form == Form::either && use.value.empty())) {
      if (next == arguments.end()) throw UsageError(argument + " needs a value");
      use.value = *next++;
      use.written.push_back(use.value);
    }
    option->apply(use);
  }
}

Request finished(HipccReader reader) {
  if (reader.other_language)
    throw UsageError("'" + *reader.other_language +
                     "' is not a value of -x, which takes hip, c++, c or none");
  Request& request = reader.request;
  request.imitated = Imitated::hipcc;
  if (!reader.has_file && request.shows_commands) stop_at(Goal::version, request);
  if (!reader.has_file && request.inputs.empty() && request.goal > Goal::version)
    throw UsageError("no input files");
  return request;
}

}  // namespace

Request read_hipcc_command(const Command& arguments) {
  HipccReader reader{.takes_cxx_for_hip = true};
  reader.read(arguments);
  const auto is_source = [](const Input& input) { return std::holds_alternative<Source>(input); };
  if (std::ranges::any_of(reader.request.inputs, is_source))
    reader.read(words_of_variable("HIPCC_COMPILE_FLAGS_APPEND"));
  if (reader.request.goal == Goal::program) reader.read(words_of_variable("HIPCC_LINK_FLAGS_APPEND"));
  return finished(reader);
}

std::optional<Request> read_clang_command(const Command& arguments) {
  HipccReader reader;
  reader.read(arguments);
  if (!reader.has_to_do_with_hip) return std::nullopt;
  return finished(reader);
}

}  // namespace polygpu::driver
