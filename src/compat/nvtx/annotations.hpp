// Marks, ranges and names, as NVTX and ROCTx share them. They go to the timeline and, but for names, to the
// vendor's profiler. Nothing here calls the vendor's runtime, so a program may still fork or hide devices
// afterwards.
#pragma once

#include <cstdint>
#include <string>

namespace polygpu::port::annotations {

/// A thread has a stack of ranges for each domain. A domain is known by its address.
struct Domain {
  const char* name = nullptr;  ///< Null for a library's default domain.
};

struct Annotation {
  const Domain& domain;
  const char* message;    ///< Null counts as empty.
  std::string details{};  ///< Fields for the timeline's event, each after a comma.
};

/// Whether the timeline takes annotations now. The first call starts it, if POLYGPU_TRACE asks for one.
bool is_recording() noexcept;
/// While paused, the timeline gets no new marks and ranges.
void set_paused(bool is_paused) noexcept;

void mark(const Annotation& annotation);

/// These return the range's level in its domain, counted from 0. pop() returns -1 if there is no range.
int push(const Annotation& annotation);
int pop(const Domain& domain);

/// Returns a number that is never 0. Any thread may give it to stop(), which ignores one that is not running.
std::uint64_t start(const Annotation& annotation);
void stop(std::uint64_t range);

/// `thread` is Linux's number for it.
void name_thread(int thread, const char* name);
/// `kind` is a word such as "stream".
void name_resource(const char* kind, std::uint64_t handle, const char* name);

inline const char* or_empty(const char* text) { return text != nullptr ? text : ""; }

}  // namespace polygpu::port::annotations
