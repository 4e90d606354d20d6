// What a program says when the host's memory runs out.
#pragma once

#include <string>

/// Names on stderr any ulimit on this process's memory. Such a limit shows as all sorts of failures, so it is
/// worth a mention after any. It allocates nothing.
void mention_memory_limits(const char* program);

/// Makes a std::bad_alloc that cannot be caught, as in a destructor, end the program with a message and
/// status 1 instead of an abort.
void exit_on_uncaught_bad_alloc(const std::string& program);
