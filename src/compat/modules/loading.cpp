// From an image or its file to a module, or to the reason why there is none.
#include <polygpu/error.hpp>

#include <cstdio>
#include <cstring>
#include <filesystem>

#include "compat/modules/modules.hpp"
#include "compat/modules/platform.hpp"
#include "compiler/os/commands.hpp"
#include "modules/images.hpp"
#include "seam/modules.hpp"

namespace polygpu::port::driver {
namespace {

[[noreturn]] void refuse_image(CUresult result, const std::string& why, const JitOptions& options) {
  std::fprintf(stderr, "polygpu: cannot load the module: %s\n", why.c_str());
  options.report(why);
  throw Failure{result};
}

void require_runnable(const char* image, const JitOptions& options) {
  const auto refuse = [&](CUresult result, const std::string& what) {
    refuse_image(
        result,
        "it is " + what + ", which " + (platform::is_simulator ? "the simulator" : "an AMD GPU") +
            " cannot run; compile its source with this package's polygpu-nvcc, polygpu-hipcc or NVRTC",
        options);
  };
  switch (detail::format_of(image)) {
    case detail::ImageFormat::polygpu: return;
    case detail::ImageFormat::ptx: return refuse(CUDA_ERROR_INVALID_PTX, "PTX");
    case detail::ImageFormat::nvidia_code:
      return refuse(CUDA_ERROR_NO_BINARY_FOR_GPU, "NVIDIA's machine code");
    case detail::ImageFormat::amd_code:
      if (platform::is_simulator) refuse(CUDA_ERROR_NO_BINARY_FOR_GPU, "AMD's machine code");
      return;
    case detail::ImageFormat::unknown: refuse_image(CUDA_ERROR_INVALID_IMAGE, "it is no image", options);
  }
}

}  // namespace

JitOptions::JitOptions(unsigned count, const CUjit_option* given, void** given_values)
    : values(given_values) {
  require(count == 0 || (given != nullptr && given_values != nullptr));
  options = {given, count};
  for (const CUjit_option option : options) require(static_cast<unsigned>(option) < CU_JIT_NUM_OPTIONS);
}

void JitOptions::report(const std::string& error) const {
  const auto value_of = [&](CUjit_option option) {
    const auto found = std::ranges::find(options, option);
    return found != options.end() ? values + (found - options.begin()) : nullptr;
  };
  // A size is a number in the place of a pointer. It is then changed to the bytes that were written.
  const auto fill_log = [&](CUjit_option buffer_option, CUjit_option size_option, const std::string& text) {
    void** buffer = value_of(buffer_option);
    void** size = value_of(size_option);
    if (buffer == nullptr || *buffer == nullptr || size == nullptr) return;
    const std::size_t room = static_cast<unsigned>(address_of(*size));
    std::snprintf(static_cast<char*>(*buffer), room, "%s", text.c_str());
    *size = pointer_of(text.empty() ? 0 : std::min(room, text.size() + 1));
  };
  fill_log(CU_JIT_INFO_LOG_BUFFER, CU_JIT_INFO_LOG_BUFFER_SIZE_BYTES, "");
  fill_log(CU_JIT_ERROR_LOG_BUFFER, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES, error);
  if (void** milliseconds = value_of(CU_JIT_WALL_TIME)) *milliseconds = nullptr;  // nothing was compiled
}

std::string read_image(const char* path) {
  require(path != nullptr && *path != '\0');
  std::error_code is_unreadable;
  require(std::filesystem::exists(path, is_unreadable), CUDA_ERROR_FILE_NOT_FOUND);
  std::string image = std::filesystem::is_regular_file(path, is_unreadable) ? os::read_file(path) : "";
  try {
    detail::check_image(image, path);
  } catch (const Error& error) {
    std::fprintf(stderr, "polygpu: %s\n", error.what());
    throw Failure{CUDA_ERROR_INVALID_IMAGE};
  }
  return image;
}

CUmodule load_image(const void* image, const JitOptions& options) {
  require(image != nullptr);
  require_runnable(static_cast<const char*>(image), options);
  backend::Module module = nullptr;
  std::string log;
  const backend::Status status = backend::load_module(static_cast<const char*>(image), module, log);
  if (!status.ok()) {
    CUresult result = CUDA_ERROR_INVALID_IMAGE;
    if (status.code != 0) result = result_of(static_cast<cudaError_t>(status.code));
    if (status.outcome == backend::Outcome::no_kernel_image) result = CUDA_ERROR_NO_BINARY_FOR_GPU;
    refuse_image(result, log.empty() ? status.text : log, options);
  }
  options.report("");
  return reinterpret_cast<CUmodule>(module);
}

}  // namespace polygpu::port::driver
