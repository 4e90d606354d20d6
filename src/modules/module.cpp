#include <polygpu/module.hpp>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <map>
#include <set>

#include "modules/images.hpp"
#include "runtime/device/device_state.hpp"
#include "runtime/launch/launch.hpp"
#include "runtime/trace/trace.hpp"
#include "seam/modules.hpp"
#include "support/process.hpp"

namespace polygpu {
namespace detail {

/// Owns the vendor's modules on each device, and unloads them once the streams that ran their kernels have
/// finished.
///
/// Any thread may launch its kernels. `mutex` guards `users` and is_in_a_graph; `loaded` is constant once the
/// Module has been made.
struct ModuleState {
  ModuleState() = default;
  ModuleState(const ModuleState&) = delete;
  ModuleState& operator=(const ModuleState&) = delete;
  ~ModuleState() {
    if (is_in_a_graph || vendor_prohibition() != nullptr) return;
    try {
      for (StreamState* stream : users) {
        const backend::Unobserved unobserved;
        if (!stream->wait_unless_stuck(Operation("unloading a module", stream->device))) return;
      }
      for (const auto& [device, parts] : loaded) {
        const Call call("unloading a module", *device);
        for (backend::Module part : parts) call.check(backend::unload(part));
      }
    } catch (const Error&) {  // NOLINT(bugprone-empty-catch): a lost device has taken the module with it
    }
  }

  std::map<DeviceState*, std::vector<backend::Module>> loaded;
  backend::PrivateMutex mutex;
  std::set<StreamState*> users;  ///< The streams that its kernels were launched on.
  bool is_in_a_graph = false;    ///< It then stays loaded, since the graph may outlive it.
};

/// One kernel of a module, on each of its devices. It is constant once made, so it needs no lock.
struct KernelState {
  std::shared_ptr<ModuleState> module;
  std::string name;
  std::map<DeviceState*, backend::Function> functions{};
  std::optional<std::vector<std::size_t>> parameter_sizes{};
};

namespace {

namespace fs = std::filesystem;

struct Image {
  std::string name;
  std::string bytes;
  std::optional<ImageVendor> vendor;  ///< None for what has just been compiled.
};

Image checked_image(std::string name, std::string bytes) {
  const ImageVendor vendor = check_image(bytes, name);
  return {std::move(name), std::move(bytes), vendor};
}

Image read_image(const fs::path& path) {
  std::ifstream file;
  if (fs::is_regular_file(path)) file.open(path, std::ios::binary);
  if (!file.is_open())
    throw Error(ErrorKind::io,
                "cannot read " + path.string() + (fs::exists(path) ? "" : ": there is no such file"));
  return checked_image(path, {std::istreambuf_iterator<char>(file), {}});
}

/// Machine code comes before PTX, so that a kernel that is in both is taken from that.
std::vector<Image> read_images(const fs::path& path) try {
  if (!fs::is_directory(path)) return {read_image(path)};
  const std::set<fs::path> files(fs::directory_iterator(path), {});
  std::vector<Image> images;
  for (const char* extension : {".cubin", ".hsaco", ".co", ".fatbin", ".ptx"}) {
    for (const fs::path& file : files) {
      if (file.extension() == extension) images.push_back(read_image(file));
    }
  }
  if (images.empty()) reject(path.string(), " has no .ptx, .cubin, .fatbin, .hsaco or .co file");
  return images;
} catch (const fs::filesystem_error& error) {
  throw Error(ErrorKind::io, "cannot read " + path.string() + ": " + error.code().message());
}

bool is_for_other_vendor(const Image& image, const DeviceProperties& device) {
  if (image.vendor == ImageVendor::amd || image.vendor == ImageVendor::polygpu)
    return device.architecture.starts_with("sm_");
  if (image.vendor == ImageVendor::nvidia) return device.architecture.starts_with("gfx");
  return false;
}

void load_onto(ModuleState& state, Device device, const std::vector<Image>& images) {
  const Call call("loading a module", state_of(device));
  std::vector<backend::Module>& parts = state.loaded[&call.device()];
  std::vector<std::string> unsuited;
  for (const Image& image : images) {
    backend::Module part = nullptr;
    std::string log;
    if (is_for_other_vendor(image, device.properties())) {
      unsuited.push_back(image.name);
      continue;
    }
    const backend::Status status = backend::load_module(image.bytes.c_str(), part, log);
    if (status.ok()) {
      parts.push_back(part);
    } else if (status.outcome == backend::Outcome::no_kernel_image) {
      unsuited.push_back(image.name);
    } else if (status.outcome == backend::Outcome::failure) {
      call.reject(image.name, ": ", status.text, log.empty() ? "" : "\n", log);
    } else {
      call.fail(status);
    }
  }
  if (parts.empty())
    call.fail(ErrorKind::unsupported, text::concat("there is no code for ", device.properties().architecture,
                                                   " in ", text::join(unsuited, ", ")));
}

std::shared_ptr<ModuleState> load_onto(const DeviceGroup& group, const std::vector<Image>& images) {
  auto state = std::make_shared<ModuleState>();
  for (const Device device : group) load_onto(*state, device, images);
  return state;
}

Image compile_for(Device device, const std::string& source, const CompileOptions& options) {
  const Call call("compiling", state_of(device));
  Image image{options.name, "", std::nullopt};
  std::string log;
  const backend::Status status =
      backend::compile({source, options.name, options.flags}, device.properties(), image.bytes, log);
  if (status.outcome == backend::Outcome::unsupported)
    call.fail(ErrorKind::unsupported, text::concat(backend::compiler_name(), " is needed, but ", status.text,
                                                   log.empty() ? "" : ": ", log));
  if (!status.ok()) call.reject(options.name, " does not compile:\n", log);
  return image;
}

void check_kernel_arguments(const Operation& operation, const KernelState& kernel,
                            std::span<const RawArgument> arguments) {
  if (!kernel.parameter_sizes) return;
  const std::vector<std::size_t>& sizes = *kernel.parameter_sizes;
  if (sizes.size() != arguments.size())
    operation.reject(kernel.name, " takes ", sizes.size(), " arguments, not ", arguments.size());
  for (std::size_t i = 0; i < sizes.size(); ++i) {
    if (sizes[i] != arguments[i].bytes)
      operation.reject("argument ", i + 1, " of ", kernel.name, " must have ", sizes[i], " bytes, not ",
                       arguments[i].bytes);
  }
}

}  // namespace

void launch(const StreamAt& stream, const LaunchShape& shape, const ModuleKernel& kernel,
            std::span<const RawArgument> arguments) {
  const Call call("launch", stream);
  state_of(stream.stream).require_recorded_if_due(call);
  if (!Access::state(kernel)) call.reject("the kernel was moved from");
  const KernelState& state = *Access::state(kernel);
  const auto function = state.functions.find(&call.device());
  if (function == state.functions.end())
    call.reject(state.name, " was loaded for a group without this device");
  check_kernel_arguments(call, state, arguments);
  if (!check_shape(call, shape)) return;

  StreamState& queue = state_of(stream.stream);
  {
    const std::scoped_lock lock(state.module->mutex);
    state.module->users.insert(&queue);
    if (queue.is_capturing()) state.module->is_in_a_graph = true;
  }
  std::vector<void*> values;
  for (const RawArgument& argument : arguments) values.push_back(const_cast<void*>(argument.value));
  const trace::Work traced(queue, [&] { return trace::Label{Trace::Kind::compute, state.name}; });
  call.check(backend::launch(function->second, shape, values.data(), queue.handle));
}

}  // namespace detail

Module Module::load(const DeviceGroup& group, const std::string& path) {
  return Module(load_onto(group, detail::read_images(path)));
}

Module Module::from_image(const DeviceGroup& group, std::span<const std::byte> image) {
  return Module(detail::load_onto(
      group,
      {detail::checked_image("the image", {reinterpret_cast<const char*>(image.data()), image.size()})}));
}

Module Module::compile(const DeviceGroup& group, const std::string& source, const CompileOptions& options) {
  auto state = std::make_shared<detail::ModuleState>();
  std::map<std::string, std::vector<detail::Image>> by_architecture;
  for (const Device device : group) {
    auto& images = by_architecture[device.properties().architecture];
    if (images.empty()) images.push_back(detail::compile_for(device, source, options));
    load_onto(*state, device, images);
  }
  return Module(std::move(state));
}

ModuleKernel Module::kernel(const std::string& name) const {
  if (!state_) detail::reject("the module was moved from");
  detail::KernelState kernel{state_, name};
  for (const auto& [device, parts] : state_->loaded) {
    // HIP aborts unless the module's own device is current.
    const detail::Call call("finding a kernel", *device);
    backend::Function& function = kernel.functions[device];
    for (backend::Module part : parts) {
      function = backend::find_function(part, name.c_str());
      if (function != nullptr) break;
    }
    if (function == nullptr)
      call.reject("the module has no kernel '", name, "'; is it declared extern \"C\"?");
    kernel.parameter_sizes = backend::parameter_sizes(function);
  }
  return detail::Access::make<ModuleKernel>(std::make_shared<const detail::KernelState>(std::move(kernel)));
}

}  // namespace polygpu
