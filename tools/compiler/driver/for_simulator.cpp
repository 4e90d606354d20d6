// The simulator: the host's compiler builds device code too, through the rewriter.
#include <cstdio>

#include "compiler/driver/toolchain.hpp"
#include "compiler/driver/words.hpp"

namespace polygpu::driver {
namespace {

using namespace polygpu::os;

/// Removes the rewriter's files, however it ends.
struct Leftovers {
  Command files;

  ~Leftovers() {
    for (const std::string& file : files) std::remove(file.c_str());
  }
};

class SimulatorToolchain final : public Toolchain {
 public:
  using Toolchain::Toolchain;

  // Device functions are ordinary ones here, so there is nothing to link.
  void link_device_code(const Command& /*inputs*/, const std::string& object) const override {
    write_empty_object(object);
  }

 private:
  void compile_device_code(const Job& job) const override {
    Command command{package_.one("rewriter"), host_compiler_, "-std=" + raised_standard()};
    command += default_optimization() + host_options_for_other_compiler(is_host_clang_);
    command += device_flags(job.source) + architecture_definition() + request_.preprocessor_options +
               job.dependency_options;
    if (job.only_preprocesses) command.emplace_back("-E");
    if (wants_module(job)) command += flags("simulated_module");
    command += {"-c", job.source.path, "-o", job.output};

    const bool keeps_files = request_.keeps_files || request_.is_dry_run;
    const Leftovers leftovers{keeps_files ? Command{} : Command{job.output + ".ii", job.output + ".log"}};
    run(command);
    if (wants_module(job)) turn_into_module(job.output);
  }

  void turn_into_module(const std::string& object) const {
    Leftovers on_failure{request_.is_dry_run ? Command{} : Command{object}};
    const std::string library = temporary("module.so");
    // The object has the module's name, which tells the compiler nothing.
    run(Command{host_compiler_, "-Xlinker", object, "-o", library} + flags("simulated_module.link"));
    write_module_image(library, object);
    on_failure.files.clear();
  }

  /// A GPU runs the newest code that it can. For its own architecture the rewriter is told nothing, so that
  /// it may fall back to an older one, unless the user has insisted.
  [[nodiscard]] Command architecture_definition() const {
    constexpr int newest = simulated_architectures.back();
    Command requested;
    for (const int architecture : request_.nvidia_architectures) {
      if (architecture <= newest)
        requested.push_back(std::to_string(nearest_simulated_architecture(architecture)));
    }
    int chosen = 0;
    for (const std::string& name : architectures(requested)) {
      const auto has_that_name = [&](int architecture) { return name == std::to_string(architecture); };
      if (std::ranges::none_of(simulated_architectures, has_that_name))
        throw UsageError("POLYGPU_ARCHITECTURES has '" + name +
                         "', but the simulator has 70, 75, 80, 86, 89 and 90");
      chosen = std::max(chosen, std::stoi(name));
    }
    if (chosen == newest && words_of_variable("POLYGPU_ARCHITECTURES").empty()) return {};
    return {"-DPOLYGPU_SIM_ARCHITECTURE=" + std::to_string(chosen)};
  }
};

}  // namespace

std::unique_ptr<Toolchain> toolchain_for_simulator(const Request& request, const Package& package) {
  return std::make_unique<SimulatorToolchain>(request, package);
}

}  // namespace polygpu::driver
