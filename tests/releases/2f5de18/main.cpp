// Usage: release-2f5de18 TIMELINE, which is stored/timeline.json.
//
// Exits with 0 if all is as it was, 1 if not, and 77 if there is no GPU.
#include <unistd.h>

#include <cstdio>
#include <thread>

#include "release.hpp"

/// From c_api.c. Returns the number of its failures.
extern "C" int use_c_api(const char* ptx_file);

namespace release {

namespace {
std::atomic<int> failures = 0;
}  // namespace

void expect(bool holds, const char* text, const char* file, int line) {
  if (holds) return;
  ++failures;
  std::printf("%s:%d: no longer true: %s\n", file, line, text);
}

std::optional<pg::ErrorKind> error_kind_of(const std::function<void()>& action) {
  try {
    action();
    return std::nullopt;
  } catch (const pg::Error& error) {
    return error.kind();
  }
}

Gate::Gate(const pg::Stream& stream) {
  stream.add_callback([is_open = is_open_] {
    // A wrong wait then fails, and does not hang.
    const auto deadline = std::chrono::steady_clock::now() + 30s;
    while (!*is_open && std::chrono::steady_clock::now() < deadline) std::this_thread::sleep_for(1ms);
  });
}

namespace {

void use_all_that_needs_a_device(const std::filesystem::path& scratch) {
  const pg::DeviceGroup all = pg::DeviceGroup::all();
  const pg::DeviceGroup group = all.size() == 1 ? all : pg::DeviceGroup{all.primary(), last_of(all)};
  use_devices(group);
  use_streams(group);
  use_memory(group);
  use_vendor_handles(group);
  use_modules(group, scratch);
  use_kernels(group);
  use_arrays(group);
  use_products(group);
  use_patterns(group);
  use_collectives(group);
  failures += use_c_api((scratch / "store.ptx").c_str());
}

}  // namespace
}  // namespace release

int main(int argc, char** argv) {
  if (argc != 2) {
    std::puts("Usage: release-2f5de18 TIMELINE");
    return 2;
  }
  const auto scratch =
      std::filesystem::temp_directory_path() / ("polygpu-release-" + std::to_string(getpid()));
  const bool has_device = !pg::discover().selected.empty();
  try {
    std::filesystem::create_directory(scratch);
    release::use_values(scratch);
    release::use_stored_timeline(argv[1]);
    if (has_device) release::use_all_that_needs_a_device(scratch);
  } catch (const std::exception& error) {
    ++release::failures;
    std::printf("it threw: %s\n", error.what());
  }
  std::filesystem::remove_all(scratch);
  if (release::failures != 0) return 1;
  if (has_device) return 0;
  std::printf("%s\nskipped: release 2f5de18: it needs a device\n", pg::discover().problem.c_str());
  return 77;
}
