#include <fcntl.h>
#include <unistd.h>

#include <csignal>

#include "running.hpp"

namespace {

constexpr int status_base_for_signals = 128;

/// The variables that make a program get `signal` just before its file would be complete. LD_PRELOAD cannot
/// hold a path with spaces, so the library is found through its folder.
std::string with_interruption(const std::string& setting, int signal) {
  return "ASAN_OPTIONS=verify_asan_link_order=0 LD_PRELOAD=interrupted-write.so${LD_PRELOAD:+:$LD_PRELOAD} "
         "LD_LIBRARY_PATH=" +
         test::program("") +
         "${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH} POLYGPU_TEST_SIGNAL=" + std::to_string(signal) + " " +
         setting + " ";
}

std::string writing(const std::string& name, const std::string& path) {
  return test::program(name) + " --size 8 --gpu-devices 0 --out " + test::quoted_for_shell(path);
}

void check_interrupted_writes(const std::string& setting, int signal) {
  for (const auto& [name, file] : {std::pair{"matmul", "c.npy"}, std::pair{"heat", "plate.png"}}) {
    const test::TemporaryFolder folder;
    // The shell that started the tests may have left the signal ignored.
    const std::string command = with_interruption(setting, signal) + "env --default-signal " +
                                writing(name, folder.write(file, "earlier"));
    CAPTURE(command);
    CHECK(test::run(command + "; exit $?").status == status_base_for_signals + signal);
    CHECK(folder.read(file) == "earlier");
    CHECK(folder.entries() == 1);
  }
}

bool has_unnamed_files() {
  const int file = open(std::filesystem::temp_directory_path().c_str(), O_WRONLY | O_TMPFILE, S_IRUSR);
  return file >= 0 && close(file) == 0;
}

}  // namespace

TEST_CASE("a program that is killed while it writes leaves nothing behind", "[tools]") {
  NEEDS_DEVICES(1);
  NEEDS_KERNELS();
  SKIP_UNLESS(has_unnamed_files(), "it needs a file system with O_TMPFILE");
  for (const int signal : {SIGINT, SIGKILL}) check_interrupted_writes("", signal);
}

TEST_CASE("where every file needs a name, an interrupted program removes its own", "[tools]") {
  NEEDS_DEVICES(1);
  NEEDS_KERNELS();
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) check_interrupted_writes("POLYGPU_TEST_NFS=1", signal);
}

TEST_CASE("a signal that the caller ignores does not stop a write", "[tools]") {
  NEEDS_DEVICES(1);
  NEEDS_KERNELS();
  const test::TemporaryFolder folder;
  const test::Finished finished =
      test::run("trap '' HUP; " + with_interruption("POLYGPU_TEST_NFS=1", SIGHUP) +
                writing("matmul", folder / "c.npy"));
  CHECK(finished.status == 0);
  CHECK(pg::NpyReader(folder / "c.npy").rows() == 8);
  CHECK(folder.entries() == 1);
}
