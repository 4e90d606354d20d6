// Takes a request through its steps: each source is compiled, and then the objects are linked or archived.
#include "compiler/driver/build.hpp"

#include <filesystem>
#include <iostream>
#include <sstream>

#include "compiler/driver/toolchain.hpp"

namespace polygpu::driver {
namespace {

using namespace polygpu::os;
namespace fs = std::filesystem;

std::unique_ptr<Toolchain> toolchain_for(const Request& request, const Package& package) {
  const Target target = package.target();
  const bool is_vendors_own = target == Target::amd && request.imitated == Imitated::hipcc;
  if (request.device_output_option && !is_vendors_own)
    throw UsageError(*request.device_output_option +
                     " asks for code that only its own vendor's compiler can make, but this package is for " +
                     package.one("platform"));
  if (target == Target::simulator) return toolchain_for_simulator(request, package);
  return target == Target::amd ? toolchain_for_amd(request, package) : toolchain_for_nvidia(request, package);
}

bool is_same_file(const std::string& one, const std::string& other) {
  std::error_code is_missing;
  return fs::is_regular_file(one, is_missing) && fs::equivalent(one, other, is_missing);
}

/// The steps of one request. It borrows the request and the toolchain.
class Build {
 public:
  Build(const Request& request, const Toolchain& toolchain) : request_(request), toolchain_(toolchain) {
    for (const Input& input : request.inputs) {
      if (const auto* source = std::get_if<Source>(&input)) sources_.push_back(*source);
    }
  }

  int run() {
    refuse_mistakes();
    switch (request_.goal) {
      case Goal::dependencies:
      case Goal::preprocessed_text: preprocess(); break;
      case Goal::objects: compile(); break;
      case Goal::device_link:
        toolchain_.link_device_code(compile_for_linker(), output_or("a_dlink.o"));
        break;
      case Goal::archive: archive(); break;
      default: return link();
    }
    return 0;
  }

 private:
  void refuse_mistakes() const {
    for (const Source& source : sources_) {
      if (request_.output && is_same_file(source.path, *request_.output))
        throw UsageError("the output would overwrite the source '" + source.path + "'");
      if (request_.module_extension && !source.has_device_code())
        throw UsageError("'" + source.path + "' has no device code for a module; name its language with -x");
    }
    if (request_.goal > Goal::objects) return;
    if (sources_.empty()) throw UsageError("there is no source to compile");
    if (sources_.size() > 1 && request_.output && request_.output != "/dev/null")
      throw UsageError("-o names one file, but there are " + std::to_string(sources_.size()) +
                       " sources to compile");
  }

  [[nodiscard]] std::string output_or(const std::string& name) const {
    return request_.output.value_or(fs::path(request_.output_folder) / name);
  }

  [[nodiscard]] std::string object_name_of(const Source& source) const {
    return fs::path(source.path).filename().replace_extension(request_.module_extension.value_or(".o"));
  }

  /// Each has a name of its own, even if two sources share theirs.
  std::string temporary_for(const std::string& name) {
    return toolchain_.temporary(std::to_string(++temporaries_) + '-' + name);
  }

  /// Device code may be read more than once, which standard input cannot be.
  Source as_file(Source source) {
    if (source.path != "-") return source;
    source.path = temporary_for("stdin");
    std::ostringstream text;
    text << std::cin.rdbuf();
    write_file(source.path, text.str());
    return source;
  }

  [[nodiscard]] Command dependency_options(const std::string& target, const std::string& file) const {
    const Dependencies& wanted = request_.dependencies;
    if (!wanted.are_wanted) return {};
    Command options{wanted.omit_system_headers ? "-MMD" : "-MD", "-MF", file};
    if (wanted.have_phony_targets) options.emplace_back("-MP");
    return options + (wanted.target_options.empty() ? Command{"-MQ", target} : wanted.target_options);
  }

  [[nodiscard]] Command dependency_options(const std::string& target) const {
    return dependency_options(target,
                              request_.dependencies.file.value_or(fs::path(target).replace_extension(".d")));
  }

  void preprocess() {
    const bool gives_rules = request_.goal == Goal::dependencies;
    std::string result;
    for (const Source& source : sources_) {
      const std::string text = temporary_for("text"), rules = temporary_for("rules");
      const std::string object = fs::path(request_.output_folder) / object_name_of(source);
      toolchain_.compile({as_file(source), text, true,
                          gives_rules ? dependency_options(object, rules) : dependency_options(object)});
      result += read_file(gives_rules ? rules : text);
    }
    if (request_.is_dry_run) return;
    const auto file =
        gives_rules && request_.dependencies.file ? request_.dependencies.file : request_.output;
    if (file && file != "-") return write_file(*file, result);
    if (!(std::cout << result << std::flush)) throw std::runtime_error("cannot write to standard output");
  }

  void compile() {
    for (const Source& source : sources_) {
      const std::string object = output_or(object_name_of(source));
      // The steps keep their files beside the object.
      const std::string written = object == "/dev/null" ? temporary_for("unused.o") : object;
      toolchain_.compile({as_file(source), written, false, dependency_options(object)});
    }
  }

  /// The linker's arguments, with an object in the place of each source.
  Command compile_for_linker() {
    Command inputs;
    for (const Input& input : request_.inputs) {
      const auto* source = std::get_if<Source>(&input);
      if (source == nullptr) {
        inputs.push_back(std::get<std::string>(input));
        continue;
      }
      const std::string name = object_name_of(*source);
      const bool may_keep = request_.keeps_files && std::ranges::count(inputs, name) == 0;
      inputs.push_back(may_keep ? name : temporary_for(name));
      toolchain_.compile(
          {as_file(*source), inputs.back(), false, dependency_options(request_.output.value_or(name))});
    }
    return inputs;
  }

  void archive() {
    const Command inputs = compile_for_linker();
    Command objects;
    std::ranges::copy_if(inputs, std::back_inserter(objects), [](const std::string& input) {
      return !input.starts_with('-') && fs::path(input).extension() != ".a";
    });
    // nvcc leaves the device code to the program's link, and hipcc does not.
    if (request_.imitated == Imitated::hipcc && request_.links_device_code) {
      objects.push_back(temporary_for("device-code.o"));
      toolchain_.link_device_code(inputs, objects.back());
    }
    // ar would add to an archive that is there.
    const std::string fresh = temporary_for("archive.a");
    toolchain_.run(Command{"ar", "qcs", fresh} + objects);
    if (!request_.is_dry_run) write_file(output_or("a.a"), read_file(fresh));
  }

  int link() {
    const std::string program = output_or("a.out");
    toolchain_.link(compile_for_linker(), program);
    if (!request_.run_arguments || request_.is_dry_run) return 0;
    return os::run(Command{fs::absolute(program)} + *request_.run_arguments);
  }

  const Request& request_;
  const Toolchain& toolchain_;
  std::vector<Source> sources_;
  int temporaries_ = 0;
};

/// HIP's own headers for NVIDIA refuse to be told that they are for AMD.
void drop_amd_platform(Command& preprocessor_options) {
  for (std::size_t at = 0; at + 1 < preprocessor_options.size(); at += 2) {
    std::string& macro = preprocessor_options[at + 1];
    if (preprocessor_options[at] == "-D" &&
        (macro.starts_with("__HIP_PLATFORM_AMD__") || macro.starts_with("__HIP_PLATFORM_HCC__")))
      macro = "__HIP_PLATFORM_NVIDIA__";
  }
}

}  // namespace

int build(Request request, const Package& package) {
  if (package.one("platform") == "hip-nvidia") drop_amd_platform(request.preprocessor_options);
  try {
    return Build(request, *toolchain_for(request, package)).run();
  } catch (const StepFailed& failure) {
    return failure.status;
  }
}

int run_driver(std::string_view name, const std::function<int(const Package&)>& work) {
  // They may name this package, in which ROCm's clang would look for its own libraries.
  for (const char* variable : {"ROCM_PATH", "HIP_PATH"}) unsetenv(variable);  // NOLINT(concurrency-mt-unsafe)
  try {
    return work(Package::of_this_program());
  } catch (const UsageError& error) {
    std::cerr << name << ": " << error.what() << '\n';
    return 2;
  } catch (const std::exception& error) {
    std::cerr << name << ": " << error.what() << '\n';
    return 1;
  }
}

}  // namespace polygpu::driver
