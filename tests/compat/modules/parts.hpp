#pragma once

#include <map>
#include <string>
#include <vector>

#include "../cuda/show.hpp"

/// Ends the program unless the call's result is 0, which is success in each of these APIs.
#define SUCCEED(...) succeed_at(static_cast<int>(__VA_ARGS__), #__VA_ARGS__)

inline void succeed_at(int result, const char* call) {
  if (result == 0) return;
  show("failed", call, result);
  std::exit(1);
}

struct Compiled {
  std::string ptx;  ///< As a C string, so without anything after a NUL.
  std::vector<char> cubin;
  std::map<std::string, std::string> lowered_names;
};

/// `architecture` is one such as sm_90.
Compiled compile_kernels(const std::string& architecture);
Compiled compile_one_kernel(const char* source);
void show_compiler_errors();

std::vector<char> compile_hip_kernels(bool has_device);
void show_hip_module(const std::vector<char>& code);
