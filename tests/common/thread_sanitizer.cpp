// What the thread sanitizer reports in right programs.
extern "C" const char* __tsan_default_suppressions() {
  // An exception's count of owners is in the C++ library, where the sanitizer cannot see it. So it reports a
  // race when one thread reads an exception from a future, and another is the last to release it.
  return "race:exception_ptr::_M_release\n"
         // The same, where the exception's destructor hides that call from the stack.
         "race:std::__future_base::_Result<*>::_M_destroy\n"
         // The C library notes each result's sign in a global variable, which no kernel reads.
         "race_top:lgamma\n"
         // These kernels wait for volatile flags, which orders nothing in C++.
         "race_top:tests/compat/lanes/\n";
}
