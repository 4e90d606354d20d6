#include "common/memory_limits.hpp"

#include <polygpu/detail/whole_file.hpp>

#include <sys/resource.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <exception>
#include <new>
#include <utility>

namespace {

bool is_ending_by_bad_alloc() noexcept {
  try {
    if (std::current_exception()) throw;
  } catch (const std::bad_alloc&) {
    return true;
  } catch (...) {
    return false;
  }
  return false;
}

}  // namespace

void mention_memory_limits(const char* program) {
  constexpr std::size_t bytes_per_kibibyte = 1024;  // ulimit's unit
  for (const auto& [resource, flag] : {std::pair{RLIMIT_AS, 'v'}, std::pair{RLIMIT_DATA, 'd'}}) {
    if (rlimit limit{}; getrlimit(resource, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY) {
      std::fprintf(stderr, "%s: note that this process's memory is limited by ulimit -%c %zu\n", program,
                   flag, limit.rlim_cur / bytes_per_kibibyte);
    }
  }
}

void exit_on_uncaught_bad_alloc(const std::string& program) {
  // Never destroyed, since other threads may fail while the process exits.
  static const std::string& name = *new std::string(program);
  static const std::terminate_handler usual = std::get_terminate();
  std::set_terminate([] {
    if (!is_ending_by_bad_alloc()) usual();
    polygpu::detail::remove_unfinished_files();
    std::fprintf(stderr, "%s: out of host memory\n", name.c_str());
    mention_memory_limits(name.c_str());
    _exit(EXIT_FAILURE);
  });
}
