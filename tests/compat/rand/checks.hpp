#pragma once

#include <cmath>
#include <cstdint>
#include <cstdio>
#include <cstring>
#include <string>
#include <vector>

#include "../cuda/show.hpp"

// On AMD GPUs the generators are hipRAND's, whose numbers and orders are its own.
#ifdef POLYGPU_PORT_ON_HIP
inline constexpr bool has_nvidias_numbers = false;
#else
inline constexpr bool has_nvidias_numbers = true;
#endif

inline void succeed_at(int status, const char* file, int line) {
  if (status == 0) return;
  std::printf("%s:%d: status %d\n", file, line, status);
  std::exit(1);
}
#define SUCCEED(...) succeed_at((__VA_ARGS__), __FILE__, __LINE__)

template <class T>
std::vector<T> download(const T* on_device, std::size_t count) {
  std::vector<T> values(count);
  CHECK(cudaGetLastError());
  CHECK(cudaMemcpy(values.data(), on_device, count * sizeof(T), cudaMemcpyDeviceToHost));
  return values;
}

/// It changes with any bit of any value.
template <class T>
std::string digest(const std::vector<T>& values) {
  std::uint64_t hash = 0;
  for (const T& value : values) {
    std::uint64_t bits = 0;
    std::memcpy(&bits, &value, sizeof value);
    hash = (hash ^ hash >> 29 ^ bits) * 0x9e3779b97f4a7c15;
  }
  return std::to_string(hash >> 32);
}

/// For values that went through a sine or a logarithm. It changes with their order, but not with their last
/// bits.
template <class T>
long rough_digest(const std::vector<T>& values) {
  double sum = 0;
  for (std::size_t i = 0; i < values.size(); ++i) sum += values[i] * (static_cast<double>(i % 7) - 3);
  return std::lround(100 * sum / std::sqrt(values.size()));
}

/// Whether the sample's mean and variance are within five standard errors of these, for a kurtosis up to 9.
template <class T>
bool has_moments(const std::vector<T>& values, double mean, double variance) {
  double sum = 0, squares = 0;
  for (const T& value : values) {
    const double deviation = static_cast<double>(value) - mean;
    sum += deviation;
    squares += deviation * deviation;
  }
  const auto count = static_cast<double>(values.size());
  return std::abs(sum / count) < 5 * std::sqrt(variance / count) &&
         std::abs(squares / count / variance - 1) < 5 * std::sqrt(8 / count);
}

/// Whether 2^n words fall one into each of as many equal intervals, as any dimension of Sobol's must.
template <class Word>
bool is_stratified(const Word* words, int log2_count) {
  std::vector<bool> is_taken(std::size_t{1} << log2_count);
  for (std::size_t i = 0; i < is_taken.size(); ++i) {
    const auto interval = static_cast<std::size_t>(words[i] >> (8 * sizeof(Word) - log2_count));
    if (is_taken[interval]) return false;
    is_taken[interval] = true;
  }
  return true;
}

/// The lines that start so are left out of expected.txt for AMD GPUs.
template <class... Values>
void show_nvidias(const std::string& title, const Values&... values) {
  if (has_nvidias_numbers) show(("NVIDIA's " + title).c_str(), values...);
}

void show_device_api();
void show_hip_dialect();
