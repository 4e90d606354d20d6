#include "search/child.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <new>
#include <system_error>

namespace random_programs {
namespace {

/// Of the simulator's checker, for reports that come as the process exits, and of the thread sanitizer.
constexpr int status_after_checker_reports = 66;

void require_call(bool has_succeeded, const char* call) {
  if (!has_succeeded) throw std::system_error(errno, std::generic_category(), call);
}

[[noreturn]] void be_child(int output, Progress& progress, const std::function<void(Progress&)>& work) {
  dup2(output, STDOUT_FILENO);
  dup2(output, STDERR_FILENO);
  try {
    work(progress);
  } catch (const std::exception& error) {
    fail(Verdict::unexplained_error, error.what());
  }
  // Not _exit(), so that the library's shutdown is tested too, and the sanitizers have their say.
  std::exit(0);
}

}  // namespace

Child::Child(const std::function<void(Progress&)>& work) : output_(memfd_create("journal", 0)) {
  require_call(output_ >= 0 && fcntl(output_, F_SETFL, O_APPEND) == 0, "memfd_create");
  void* shared = mmap(nullptr, sizeof(Progress), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  require_call(shared != MAP_FAILED, "mmap");
  progress_ = new (shared) Progress;
  std::fflush(nullptr);  // or the child would print the parent's buffers again
  id_ = fork();
  require_call(id_ >= 0, "fork");
  if (id_ == 0) be_child(output_, *progress_, work);
}

Child::~Child() {
  if (id_ != 0) {
    kill(id_, SIGKILL);
    waitpid(id_, nullptr, 0);
  }
  munmap(progress_, sizeof(Progress));
  close(output_);
}

pid_t Child::wait_for_any() {
  siginfo_t ended{};
  require_call(waitid(P_ALL, 0, &ended, WEXITED | WNOWAIT) == 0, "waitid");
  return ended.si_pid;
}

Verdict Child::wait() {
  int status = 0;
  require_call(waitpid(id_, &status, 0) == id_, "waitpid");
  id_ = 0;
  if (WIFSIGNALED(status)) return WTERMSIG(status) == SIGALRM ? Verdict::hang : Verdict::crash;
  if (WEXITSTATUS(status) == status_after_checker_reports) return Verdict::checker_report;
  const auto verdict = static_cast<Verdict>(WEXITSTATUS(status));
  const bool is_ours =
      verdict == Verdict::passed || (verdict >= Verdict::wrong_value && verdict <= Verdict::checker_report);
  return is_ours ? verdict : Verdict::crash;
}

std::string Child::journal() const {
  std::string text(static_cast<std::size_t>(lseek(output_, 0, SEEK_END)), '\0');
  require_call(pread(output_, text.data(), text.size(), 0) >= 0, "pread");
  return text;
}

void begin_program(std::chrono::seconds time_limit) {
  require_call(ftruncate(STDERR_FILENO, 0) == 0, "ftruncate");
  alarm(static_cast<unsigned>(time_limit.count()));
}

}  // namespace random_programs
