// Finding the devices, and choosing among them.
#include <polygpu/device.hpp>
#include <polygpu/version.hpp>

#include <algorithm>
#include <deque>

#include "runtime/device/device_state.hpp"
#include "runtime/trace/trace.hpp"
#include "support/log.hpp"
#include "support/process.hpp"

namespace polygpu {
namespace detail {
namespace {

/// Such as "CUDA_VISIBLE_DEVICES='1'". Empty if none of the vendor's variables is set.
std::string visibility_assignments() {
  std::vector<std::string> assignments;
  for (const char* variable : backend::visibility_variables()) {
    if (const auto value = text::environment(variable))
      assignments.push_back(text::concat(variable, "='", *value, '\''));
  }
  return text::join(assignments, " and ");
}

std::string explain_missing_devices(backend::Status status) {
  if (!status.ok() && status.outcome != backend::Outcome::no_device) return explain(status);
  const std::string variables = visibility_assignments();
  if (!variables.empty())
    return text::concat("the ", backend::name(), " runtime shows no GPU; they may be hidden by ", variables);
  return text::concat("the ", backend::name(),
                      " runtime found no GPU; check that there is one, that its driver is "
                      "loaded, and that you may open its files in /dev");
}

std::string describe_device_indices(const std::vector<Device>& devices) {
  return devices.size() == 1 ? "the only device is 0"
                             : text::concat("the devices are 0 to ", devices.size() - 1);
}

std::vector<Device> select_devices(const std::vector<Device>& devices, std::string_view list) {
  std::vector<Device> chosen;
  for (const auto entry : text::split(list, ',')) {
    const auto ends = text::split(entry, '-');
    const auto first = text::to_number<std::size_t>(ends.front());
    const auto last = text::to_number<std::size_t>(ends.back());
    if (ends.size() > 2 || !first || !last || *first > *last) {
      reject('\'', list, "' is not a list of device indices and rising ranges, such as 0,2-3");
    }
    if (*last >= devices.size()) reject("there is no device ", *last, ": ", describe_device_indices(devices));
    for (std::size_t index = *first; index <= *last; ++index) {
      if (std::ranges::count(chosen, devices[index]) != 0)
        reject("device ", index, " is listed twice in '", list, '\'');
      chosen.push_back(devices[index]);
    }
  }
  return chosen;
}

/// Owns the process's settings, GPUs and devices. The first thread to need it makes it, under the guard of a
/// static variable. Its lists never change after that, so it has no lock.
struct Registry {
  Settings settings;
  std::deque<Gpu> gpus;
  std::deque<DeviceState> states;
  Discovery found;

  Registry() noexcept {
    try {
      settings = Settings::from_environment();
      set_log_level(settings.log_level);
      enumerate();
      apply_selection();
    } catch (const std::exception& error) {
      found.problem = error.what();
    }
    watch_process();
    start_tracing();
  }

  // Last, so that at exit the timeline is finished while the vendor may still be called.
  void start_tracing() noexcept {
    try {
      trace::start_if_asked();
    } catch (const std::exception& error) {
      found = {{}, {}, error.what()};
    }
  }

  void enumerate() {
    int count = 0;
    const backend::Status status = backend::count_devices(count);
    if (!status.ok() || count == 0) throw Error(ErrorKind::no_device, explain_missing_devices(status));
    for (int ordinal = 0; ordinal < count; ++ordinal) {
      Gpu& gpu = gpus.emplace_back(backend::Ordinal{ordinal}, settings.partitions);
      // A GPU that cannot be described keeps its index, and will say what is wrong when it is started.
      DeviceProperties properties;
      if (!backend::read_properties(gpu.ordinal, properties).ok()) properties.name = "unreadable GPU";
      log(LogLevel::debug, "found GPU ", ordinal, ": ", properties.name, ", ", properties.architecture);
      for (int part = 0; part < settings.partitions; ++part) {
        const auto index = static_cast<int>(states.size());
        DeviceState& device = states.emplace_back(index, gpu, part, properties);
        found.devices.push_back(device.handle());
      }
    }
  }

  void apply_selection() {
    const auto list = text::environment("POLYGPU_DEVICES");
    if (list && text::trim(*list).empty())
      reject("POLYGPU_DEVICES is empty, which hides every device; unset it to use them all");
    try {
      found.selected = list ? select_devices(found.devices, *list) : found.devices;
    } catch (const Error& error) {
      reject("POLYGPU_DEVICES: ", error.what());
    }
  }
};

const Registry& registry() noexcept {
  static const Registry& made = *new Registry;  // NOLINT(bugprone-unhandled-exception-at-new)
  return made;
}

const std::vector<Device>& existing_devices() {
  const Discovery& found = discover();
  if (found.devices.empty()) throw Error(ErrorKind::no_device, "no device: " + found.problem);
  return found.devices;
}

}  // namespace

const Settings& settings() noexcept { return registry().settings; }

}  // namespace detail

const Discovery& discover() noexcept { return detail::registry().found; }

std::vector<Device> parse_devices(std::string_view list) {
  return detail::select_devices(detail::existing_devices(), list);
}

Device Device::at(int index) {
  const std::vector<Device>& devices = detail::existing_devices();
  if (index < 0 || index >= std::ssize(devices))
    detail::reject("there is no device ", index, ": ", detail::describe_device_indices(devices));
  return devices[static_cast<std::size_t>(index)];
}

std::string_view version() noexcept { return POLYGPU_VERSION; }

std::string_view backend_name() noexcept { return backend::name(); }

}  // namespace polygpu
