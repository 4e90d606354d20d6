// polygpu-hipcc: takes hipcc's command line, and builds for the backend of the package that it was installed
// with. Under a name that ends in ++, it is ROCm's clang++.
#include <iostream>

#include "compiler/driver/build.hpp"

namespace {

using namespace polygpu::driver;
using namespace polygpu::os;

constexpr const char* usage = R"(Usage: polygpu-hipcc [hipcc's options] FILE...

Compiles and links HIP code as hipcc does, but for this package's backend. It takes clang's options, among them
-c, -shared, -E, -M, -std, --offload-arch, -fgpu-rdc and @FILE. Those that have nothing to do with GPUs go to the
host's compiler. The manual's page compilers.md says what each means away from AMD's GPUs.
)";

/// Build systems take the version from the first line.
void print_version(const Package& package) {
  std::cout << "HIP version: " << package.one("hip_version") << "-polygpu\n"
            << "This is polygpu-hipcc " << package.one("polygpu_version") << ", which builds for "
            << package.one("platform") << ", and is not AMD's.\n";
}

int imitate_hipcc(std::string_view name, const Command& arguments, const Package& package) {
  const std::optional<Request> request =
      name.ends_with("++") ? read_clang_command(arguments) : read_hipcc_command(arguments);
  if (!request) return run(Command{package.one("host_compiler")} + arguments);
  if (request->goal == Goal::help) std::cout << usage;
  if (request->goal == Goal::version) print_version(package);
  return request->goal > Goal::version ? build(*request, package) : 0;
}

}  // namespace

int main(int argc, char** argv) {
  return run_driver("polygpu-hipcc", [&](const Package& package) {
    return imitate_hipcc(argv[0], {argv + 1, argv + argc}, package);
  });
}
