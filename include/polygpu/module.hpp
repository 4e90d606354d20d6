// Kernels that are loaded or compiled while the program runs. Using this header needs no device compiler.
#pragma once

#include <polygpu/device_group.hpp>
#include <polygpu/launch_shape.hpp>
#include <polygpu/span.hpp>

#include <cstddef>
#include <memory>
#include <span>
#include <string>
#include <type_traits>
#include <vector>

namespace polygpu {

namespace detail {
struct ModuleState;
struct KernelState;
}  // namespace detail

/// A kernel of a Module, which it keeps loaded.
class ModuleKernel {
 private:
  friend detail::Access;
  explicit ModuleKernel(std::shared_ptr<const detail::KernelState> state) noexcept
      : state_(std::move(state)) {}

  std::shared_ptr<const detail::KernelState> state_;
};

struct CompileOptions {
  std::string name = "kernels.cu";   ///< For the compiler's messages.
  std::vector<std::string> flags{};  ///< Such as -DSIZE=4 or -Ifolder.
};

/// A set of kernels, loaded on each device of a group. Copies of a Module share them. Destroying the last
/// copy, and the last ModuleKernel, waits for the streams that they were launched on.
class Module {
 public:
  /// Loads a file of PTX, a cubin, a fatbin or an AMD code object. Given a folder, it loads each .ptx,
  /// .cubin, .fatbin, .hsaco and .co file there that suits the device.
  static Module load(const DeviceGroup& group, const std::string& path);
  /// Loads the contents of such a file from memory.
  static Module from_image(const DeviceGroup& group, std::span<const std::byte> image);
  /// Compiles source with NVRTC, hiprtc, or on the simulator the host's compiler. The source needs no
  /// #include. If it does not compile, the Error carries the compiler's log.
  static Module compile(const DeviceGroup& group, const std::string& source,
                        const CompileOptions& options = {});

  /// Finds a kernel by its symbol, so declare it extern "C". Throws unless every device has it.
  [[nodiscard]] ModuleKernel kernel(const std::string& name) const;

 private:
  explicit Module(std::shared_ptr<detail::ModuleState> state) noexcept : state_(std::move(state)) {}

  std::shared_ptr<detail::ModuleState> state_;
};

namespace detail {

struct RawArgument {
  const void* value;
  std::size_t bytes;
};

void launch(const StreamAt& stream, const LaunchShape& shape, const ModuleKernel& kernel,
            std::span<const RawArgument> arguments);

template <class Argument>
auto as_parameter(const StreamAt& stream, Argument& argument) {
  if constexpr (Located<Argument>) {
    return argument.used_on(stream).data();
  } else {
    static_assert(std::is_trivially_copyable_v<Argument>, "arguments are passed as bytes");
    return argument;
  }
}

template <class... Values>
void launch_with_values(const StreamAt& stream, const LaunchShape& shape, const ModuleKernel& kernel,
                        const Values&... values) {
  // NOLINTNEXTLINE(bugprone-sizeof-expression)
  const std::initializer_list<RawArgument> raw{{&values, sizeof values}...};
  detail::launch(stream, shape, kernel, {raw.begin(), raw.size()});
}

}  // namespace detail

/// Queues a module's kernel. Buffers and spans are passed as pointers. Nothing else is converted, so each
/// argument must have exactly its parameter's type. The number and sizes of the arguments are checked, except
/// on AMD.
template <class... Arguments>
void launch(StreamAt stream, const LaunchShape& shape, const ModuleKernel& kernel, Arguments&&... arguments) {
  detail::launch_with_values(stream, shape, kernel, detail::as_parameter(stream, arguments)...);
}

}  // namespace polygpu
