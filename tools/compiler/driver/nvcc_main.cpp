// polygpu-nvcc: takes nvcc's command line, and builds for the backend of the package that it was installed
// with.
#include <iostream>

#include "compiler/driver/build.hpp"
#include "compiler/driver/words.hpp"

namespace {

using namespace polygpu::driver;
using namespace polygpu::os;

constexpr const char* usage = R"(Usage: polygpu-nvcc [nvcc's options] FILE...

Compiles and links CUDA code as nvcc does, but for this package's backend. It takes the options of nvcc 12 and 13,
among them -c, -dc, -dlink, -lib, -shared, -E, -M, -fatbin, -std, -arch, -gencode, -ccbin, -Xcompiler and
--options-file. The manual's page compilers.md says what each means away from NVIDIA's GPUs.
)";

/// Build systems look for the first line, and take the version from the fourth.
void print_version(const Package& package) {
  std::cout << "nvcc: NVIDIA (R) Cuda compiler driver\n"
            << "That line is for build systems. This is polygpu-nvcc " << package.one("polygpu_version")
            << ",\n"
            << "which builds for " << package.one("platform") << ", and is not NVIDIA's.\n"
            << "Cuda compilation tools, release 12.0, V12.0.0\n"
            << "Build cuda_12.0.r12.0/polygpu\n";
}

/// nvcc -v starts with these, even if its arguments are wrong. They tell CMake where the toolkit is.
void print_toolkit(const Package& package) {
  const std::string toolkit = package.one("cuda_home");
  std::cerr << "#$ TOP=" << toolkit << "\n#$ NVVMIR_LIBRARY_DIR=" << toolkit << "/nvvm/libdevice\n"
            << "#$ PATH=" << toolkit << "/bin\n"
            << "#$ INCLUDES=" << shell_line({"-I" + toolkit + "/include"}) << '\n'
            << "#$ LIBRARIES=" << shell_line(package.all("library_folder")) << '\n'
            << "#$ DEFAULT=nvcc -arch compute_90\n";
}

int imitate_nvcc(const Command& arguments, const Package& package) {
  if (package.target() == Target::nvidia) return run(package.all("device_compiler") + arguments);
  for (const char* option : {"-v", "--verbose", "-dryrun", "--dryrun"}) {
    if (std::ranges::count(arguments, option) == 0) continue;
    print_toolkit(package);
    break;
  }
  const Request request = read_nvcc_command(arguments);
  if (request.goal == Goal::help) std::cout << usage;
  if (request.goal == Goal::architectures) {
    for (const int architecture : simulated_architectures) std::cout << "compute_" << architecture << '\n';
  }
  if (request.goal == Goal::version) print_version(package);
  return request.goal > Goal::version ? build(request, package) : 0;
}

}  // namespace

int main(int argc, char** argv) {
  return run_driver("polygpu-nvcc",
                    [&](const Package& package) { return imitate_nvcc({argv + 1, argv + argc}, package); });
}
