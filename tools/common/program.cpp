#include "common/program.hpp"

#include <polygpu/error.hpp>
#include <polygpu/version.hpp>

#include <CLI/CLI.hpp>

#include <charconv>
#include <cstdio>
#include <new>
#include <system_error>

#include "common/json.hpp"
#include "common/memory_limits.hpp"
#include "common/output_file.hpp"

namespace {

// Exit statuses.
constexpr int failure_status = 1;
constexpr int usage_status = 2;

template <class Number>
Number parse_number(std::string_view text, const char* expected) {
  Number number{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc{} || end != text.data() + text.size())
    throw UsageError("'" + std::string(text) + "' is not " + expected);
  return number;
}

}  // namespace

struct Program::State {
  CLI::App app;
  bool json = false;
  std::string devices;

  /// Returns `status`.
  int print_error(const char* message, int status) const {
    std::fprintf(stderr, "%s: %s\n%s", app.get_name().c_str(), message,
                 status == usage_status ? "Try --help.\n" : "");
    if (status == failure_status) mention_memory_limits(app.get_name().c_str());
    return status;
  }
};

Program::Program(const std::string& name, const std::string& description)
    : state_(std::make_unique<State>()) {
  state_->app.name(name);
  state_->app.description(description);
  state_->app.set_version_flag("--version", name + " " + std::string(polygpu::version()) + " (" +
                                                std::string(polygpu::backend_name()) + ")");
  flag("--json", state_->json, "Print the result as JSON");
  state_->app
      .add_option("--gpu-devices", state_->devices,
                  "The devices to use, such as 0,2-3 (default: POLYGPU_DEVICES, or all)")
      ->type_name("LIST");
}

Program::~Program() = default;

void Program::operand(const std::string& placeholder, std::string& value, const std::string& help) {
  state_->app.add_option(placeholder, value, help);
}

void Program::flag(const std::string& name, bool& value, const std::string& help) {
  state_->app.add_flag(name, value, help);
}

void Program::option(const std::string& name, std::string& value, const std::string& help) {
  state_->app.add_option(name, value, help);
}

void Program::option(const std::string& name, std::size_t& value, const std::string& help) {
  option(
      name, "N",
      [&value](const std::string& text) {
        value = parse_number<std::size_t>(text, "a whole number from 0 up");
      },
      help);
}

void Program::option(const std::string& name, const std::string& placeholder,
                     const std::function<void(const std::string&)>& parse, const std::string& help) {
  const auto parse_or_refuse = [name, parse](const std::string& text) {
    try {
      parse(text);
    } catch (const std::runtime_error& error) {
      throw UsageError(name + ": " + error.what());
    }
  };
  state_->app.add_option_function<std::string>(name, parse_or_refuse, help)->type_name(placeholder);
}

void Program::scheduling_option(polygpu::SchedulingPolicy& policy) {
  option(
      "--gpu-scheduling-policy", "NAME",
      [&policy](const std::string& name) { policy = polygpu::parse_scheduling_policy(name); },
      "round-robin, least-loaded, memory or work-stealing (default)");
}

void Program::report(const std::vector<Figure>& figures, std::FILE* to) const {
  Json json{{"version", 1}};
  for (const Figure& figure : figures) {
    std::visit([&](const auto& value) { json[figure.name] = value; }, figure.value);
    if (!wants_json())
      std::fprintf(to, "%s: %s\n", figure.name.c_str(), json_line(json[figure.name]).c_str());
  }
  if (wants_json()) print_json(json, to);
}

int Program::run(int argc, char** argv, const std::function<int()>& work) {
  remove_unfinished_output_on_signals();
  exit_on_uncaught_bad_alloc(state_->app.get_name());
  try {
    state_->app.parse(argc, argv);
    const int status = work();
    if (status == failure_status) mention_memory_limits(state_->app.get_name().c_str());
    if (std::fflush(stdout) != 0 || std::ferror(stdout) != 0)
      return state_->print_error("cannot write to standard output", failure_status);
    return status;
  } catch (const CLI::Success& request) {
    return state_->app.exit(request);
  } catch (const CLI::ParseError& error) {
    return state_->print_error(error.what(), usage_status);
  } catch (const UsageError& error) {
    return state_->print_error(error.what(), usage_status);
  } catch (const std::bad_alloc&) {
    return state_->print_error("out of host memory", failure_status);
  } catch (const std::system_error& error) {
    // This is how std::thread fails, with a message that does not say so.
    const bool lacks_thread = error.code() == std::errc::resource_unavailable_try_again;
    return state_->print_error(
        lacks_thread ? "cannot start a thread: out of host memory, or too many threads" : error.what(),
        failure_status);
  } catch (const std::exception& error) {
    return state_->print_error(error.what(), failure_status);
  }
}

bool Program::was_given(const std::string& name) const { return state_->app.count(name) != 0; }

bool Program::wants_json() const { return state_->json; }

const std::string& Program::device_list() const { return state_->devices; }

std::vector<polygpu::Device> Program::chosen_devices() const {
  if (!was_given("--gpu-devices") || polygpu::discover().devices.empty()) return polygpu::discover().selected;
  try {
    return polygpu::parse_devices(state_->devices);
  } catch (const polygpu::Error& error) {
    throw UsageError(std::string("--gpu-devices: ") + error.what());
  }
}

polygpu::DeviceGroup Program::group() const {
  const bool is_explicit = was_given("--gpu-devices") && !polygpu::discover().devices.empty();
  return is_explicit ? polygpu::DeviceGroup(chosen_devices()) : polygpu::DeviceGroup::all();
}

std::vector<double> parse_numbers(const std::string& list) {
  std::vector<double> numbers;
  for (std::size_t start = 0; start <= list.size();) {
    const std::size_t end = std::min(list.find(',', start), list.size());
    numbers.push_back(
        parse_number<double>(CLI::detail::trim_copy(list.substr(start, end - start)), "a number"));
    start = end + 1;
  }
  return numbers;
}

std::vector<std::size_t> tasks_per_device(const polygpu::Scheduler& scheduler) {
  std::vector<std::size_t> tasks;
  for (const polygpu::DeviceActivity& activity : scheduler.activity()) tasks.push_back(activity.tasks);
  return tasks;
}
