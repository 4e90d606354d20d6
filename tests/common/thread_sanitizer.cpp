// An exception's count of owners is in the C++ library, where the thread sanitizer cannot see it. So it
// reports a race when one thread reads an exception from a future, and another is the last to release it.
extern "C" const char* __tsan_default_suppressions() { return "race:exception_ptr::_M_release\n"; }
