// Preloaded into a program, to end it when a file has been written but is not yet in its place.
#include <fcntl.h>

#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <string>

// The labels give these the C library's names, without clashing with its declarations.
int sync_with_signal(int descriptor) __asm__("fsync");
int open_as_on_nfs(const char* path, int flags, mode_t mode) __asm__("open");

/// Raises the signal whose number is in POLYGPU_TEST_SIGNAL.
int sync_with_signal(int /*descriptor*/) {
  const char* number = std::getenv("POLYGPU_TEST_SIGNAL");
  return number != nullptr ? std::raise(std::stoi(number)) : 0;
}

/// With POLYGPU_TEST_NFS set, there are no files without a name.
int open_as_on_nfs(const char* path, int flags, mode_t mode) {
  if ((flags & O_TMPFILE) == O_TMPFILE && std::getenv("POLYGPU_TEST_NFS") != nullptr) {
    errno = EOPNOTSUPP;
    return -1;
  }
  return openat(AT_FDCWD, path, flags, mode);
}
