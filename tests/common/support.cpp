#include "support.hpp"

#include <dlfcn.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <sstream>

// An exception's count of owners is in the C++ library, where the thread sanitizer cannot see it.
extern "C" const char* __tsan_default_suppressions() { return "race:exception_ptr::_M_release\n"; }

namespace test {
namespace {

std::string for_shell(const std::string& text) {
  std::string safe = "'";
  for (const char letter : text) safe += letter == '\'' ? std::string("'\\''") : std::string(1, letter);
  return safe + "'";
}

std::string test_name() { return Catch::getResultCapture().getCurrentTestName(); }

}  // namespace

void report_skip(const std::string& need) {
  std::printf("skipped: %s: %s\n", test_name().c_str(), need.c_str());
}

bool is_child() { return std::getenv("POLYGPU_TEST_CHILD") != nullptr; }

std::string run_in_child(const std::string& environment) {
  std::string filter;
  for (const char letter : test_name()) filter += letter == ',' ? std::string("\\,") : std::string(1, letter);
  const Finished child =
      run("POLYGPU_TEST_CHILD=1 " + environment + " " + program("polygpu-tests") + " " + for_shell(filter));
  INFO(environment << "\n" << child.out << child.err);
  CHECK(child.status == 0);
  CHECK(contains(child.out, "All tests passed"));
  return child.out;
}

void run_in_children(const std::vector<std::string>& environments) {
  for (const std::string& environment : environments) run_in_child(environment);
}

std::string mismatch(pg::ErrorKind kind, const std::string& fragment, const std::function<void()>& action) {
  try {
    action();
    return "nothing was thrown";
  } catch (const pg::Error& error) {
    if (error.kind() != kind) return std::string("another kind of error: ") + error.what();
    return contains(error.what(), fragment) ? "" : error.what();
  }
}

bool contains(const std::string& text, const std::string& fragment) {
  return text.find(fragment) != std::string::npos;
}

Finished run(const std::string& command, bool inherit) {
  const TemporaryFolder folder;
  std::string reset =
      "unset POLYGPU_SIM POLYGPU_DEVICES POLYGPU_PARTITIONS POLYGPU_PEER POLYGPU_LOG POLYGPU_TRACE; ";
  if (pg::backend_name() == "sim")
    reset += "unset CUDA_VISIBLE_DEVICES HIP_VISIBLE_DEVICES ROCR_VISIBLE_DEVICES; ";
  const std::string line = (inherit ? "(" : "(" + reset) + command + ") >" + for_shell(folder / "out") +
                           " 2>" + for_shell(folder / "err");
  const int status = std::system(line.c_str());
  return {WIFEXITED(status) ? WEXITSTATUS(status) : -1, folder.read("out"), folder.read("err")};
}

std::string program(const std::string& name) {
  return for_shell(std::filesystem::canonical("/proc/self/exe").parent_path() / name);
}

TemporaryFolder::TemporaryFolder() {
  std::string pattern = std::filesystem::temp_directory_path() / "polygpu test XXXXXX";
  if (mkdtemp(pattern.data()) == nullptr) throw std::runtime_error("cannot make " + pattern);
  path_ = pattern;
}

TemporaryFolder::~TemporaryFolder() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

std::string TemporaryFolder::write(const std::string& name, const std::string& content) const {
  std::ofstream(path_ / name, std::ios::binary) << content;
  return path_ / name;
}

std::string TemporaryFolder::read(const std::string& name) const {
  std::ostringstream content;
  content << std::ifstream(path_ / name, std::ios::binary).rdbuf();
  return content.str();
}

std::ptrdiff_t TemporaryFolder::entries() const {
  return std::distance(std::filesystem::directory_iterator(path_), {});
}

Gate::Gate(const pg::Stream& stream) {
  stream.add_callback([is_open = is_open_] {
    const auto deadline = std::chrono::steady_clock::now() + 10s;
    while (!*is_open) {
      if (std::chrono::steady_clock::now() > deadline) throw std::runtime_error("a gate was never opened");
      std::this_thread::sleep_for(200us);
    }
  });
}

std::size_t peak_memory_bytes() {
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  return static_cast<std::size_t>(usage.ru_maxrss) << 10;
}

bool memory_stayed_flat(std::size_t earlier_peak) {
  const bool is_sanitized = dlsym(RTLD_DEFAULT, "__sanitizer_get_heap_size") != nullptr;
  if (is_sanitized) report_skip("the sanitizer hides how much memory is in use");
  return is_sanitized || peak_memory_bytes() < earlier_peak + (std::size_t{8} << 20);
}

std::vector<int> random_ints(std::size_t count, unsigned seed) {
  std::vector<int> values(count);
  unsigned state = seed;
  for (int *value = values.data(), *end = value + count; value != end; ++value)
    *value = static_cast<int>((state = state * 1664525 + 1013904223) >> 8);
  return values;
}

std::vector<int> small_ints(std::size_t count, unsigned seed) {
  std::vector<int> values = test::random_ints(count, seed);
  for (int& value : values) value %= 1000;
  return values;
}

Anywhere::Anywhere(pg::MemorySpace space, const pg::Stream& stream, const std::vector<int>& values)
    : space_(space),
      host_(values.size()),
      pinned_(stream, space == pg::MemorySpace::pinned ? values.size() : 0),
      on_device_(stream, space == pg::MemorySpace::device ? values.size() : 0) {
  visit([&](auto span) { pg::copy(stream, values, span); });
  stream.synchronize();
}

std::vector<int> Anywhere::read() {
  std::vector<int> values(host_.size());
  visit([&](auto span) { pg::copy(pinned_.stream(), span, values); });
  return values;
}

void for_each_direction(const std::function<void(const pg::Stream&, pg::MemorySpace, const pg::Stream&,
                                                 pg::MemorySpace, const pg::Stream&)>& check) {
  using enum pg::MemorySpace;
  const pg::Stream here(first_device());
  const pg::Stream there(last_device());
  const pg::Stream between(pg::discover().devices[pg::discover().devices.size() / 2]);
  const std::vector<std::array<pg::Stream, 3>> casts{
      {here, here, here}, {here, here, there}, {there, here, there}, {between, there, here}};
  for (std::size_t cast = 0; cast < casts.size(); ++cast) {
    for (const pg::MemorySpace from : {host, pinned, device}) {
      for (const pg::MemorySpace to : {host, pinned, device}) {
        CAPTURE(cast, from, to);
        check(casts[cast][0], from, casts[cast][1], to, casts[cast][2]);
      }
    }
  }
}

}  // namespace test
