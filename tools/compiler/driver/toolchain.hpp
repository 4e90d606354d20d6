// The compilers that do the work, and how each is told what a request asks for.
#pragma once

#include <memory>
#include <string>

#include "compiler/driver/package.hpp"
#include "compiler/driver/request.hpp"

namespace polygpu::driver {

/// A compiler has failed, and has said why.
struct StepFailed {
  int status;
};

/// What is to be made of one source.
struct Job {
  Source source;
  std::string output;
  bool only_preprocesses = false;
  Command dependency_options{};
};

/// Compiles host files and links, with the host's compiler. A class for each target adds the device code.
/// It borrows the request and the package. Every step throws StepFailed if its compiler fails.
class Toolchain {
 public:
  Toolchain(const Request& request, const Package& package);
  Toolchain(const Toolchain&) = delete;
  Toolchain& operator=(const Toolchain&) = delete;
  virtual ~Toolchain() = default;

  void compile(const Job& job) const;
  /// `inputs` are the linker's arguments.
  virtual void link(const Command& inputs, const std::string& output) const;
  virtual void link_device_code(const Command& inputs, const std::string& object) const = 0;

  void run(const Command& command) const;
  /// A path for a file that is removed when the driver ends.
  [[nodiscard]] std::string temporary(const std::string& name) const { return scratch_ / name; }

 protected:
  /// It makes a module in place of an object if wants_module() says so.
  virtual void compile_device_code(const Job& job) const = 0;

  void write_empty_object(const std::string& object) const;
  /// Turns a file of device code into the image that cuModuleLoad takes.
  void write_module_image(const std::string& code, const std::string& image) const;
  [[nodiscard]] bool wants_module(const Job& job) const {
    return request_.module_extension && !job.only_preprocesses;
  }

  /// The options that flags.json has for the host's compiler under that name.
  [[nodiscard]] Command flags(const std::string& name) const;
  /// All that it has for a source with device code, as the request wants it compiled.
  [[nodiscard]] Command device_flags(const Source& source) const;
  /// The request's standard, unless that is too old for our kernel language, and its options for the host.
  [[nodiscard]] std::string raised_standard() const;
  [[nodiscard]] Command host_options_for_other_compiler(bool is_clang) const;
  /// -O, if the request leaves it open.
  [[nodiscard]] Command default_optimization() const;
  /// What follows the program's own inputs in a link.
  [[nodiscard]] Command runtime() const;
  /// POLYGPU_ARCHITECTURES if it is set, or else `requested`, or else the package's.
  [[nodiscard]] Command architectures(const Command& requested) const;

  const Request& request_;
  const Package& package_;
  std::string host_compiler_;
  bool is_host_clang_;

 private:
  void compile_host_code(const Job& job) const;

  os::Scratch scratch_;
};

/// Those of a linker's arguments that may bring device code.
Command objects_and_libraries(Command inputs);

std::unique_ptr<Toolchain> toolchain_for_simulator(const Request& request, const Package& package);
std::unique_ptr<Toolchain> toolchain_for_amd(const Request& request, const Package& package);
std::unique_ptr<Toolchain> toolchain_for_nvidia(const Request& request, const Package& package);

}  // namespace polygpu::driver
