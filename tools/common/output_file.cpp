#include "common/output_file.hpp"

#include <polygpu/detail/whole_file.hpp>

#include <unistd.h>

#include <csignal>

namespace {

void clean_up_and_end(int signal) {
  polygpu::detail::remove_unfinished_files();
  // Ending by the signal itself tells a calling script to stop, too.
  std::signal(signal, SIG_DFL);
  std::raise(signal);
  // A container's first process survives that, and exits with what a shell would report.
  constexpr int status_base_for_signals = 128;
  _exit(status_base_for_signals + signal);
}

}  // namespace

void write_output_file(const std::string& path, std::string_view contents) {
  polygpu::detail::write_whole_file(path,
                                    [&](const auto& append) { append(contents.data(), contents.size()); });
}

void remove_unfinished_output_on_signals() {
  for (const int signal : {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGXCPU, SIGXFSZ}) {
    struct sigaction action{};
    if (sigaction(signal, nullptr, &action) != 0 || action.sa_handler != SIG_DFL) continue;
    action.sa_handler = clean_up_and_end;
    action.sa_flags = SA_NODEFER;  // so that the handler's own raise() is not held back
    sigaction(signal, &action, nullptr);
  }
}
