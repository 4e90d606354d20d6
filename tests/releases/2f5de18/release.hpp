// The parts of the program, and the little that they share.
#pragma once

#include <polygpu/polygpu.hpp>

#include <atomic>
#include <chrono>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace pg = polygpu;
using namespace std::chrono_literals;

#define EXPECT(...) release::expect(static_cast<bool>(__VA_ARGS__), #__VA_ARGS__, __FILE__, __LINE__)
/// Expects the statement to throw a pg::Error of that kind.
#define EXPECT_ERROR(kind, ...) \
  EXPECT(release::error_kind_of([&] { static_cast<void>(__VA_ARGS__); }) == pg::ErrorKind::kind)

namespace release {

using Ints = std::vector<int>;
using Sizes = std::vector<std::size_t>;

// Each group has one or two devices. `scratch` is a folder to write in.
void use_values(const std::filesystem::path& scratch);
void use_stored_timeline(const std::filesystem::path& file);
void use_devices(const pg::DeviceGroup& group);
void use_streams(const pg::DeviceGroup& group);
void use_memory(const pg::DeviceGroup& group);
void use_vendor_handles(const pg::DeviceGroup& group);
void use_modules(const pg::DeviceGroup& group, const std::filesystem::path& scratch);
void use_kernels(const pg::DeviceGroup& group);
void use_arrays(const pg::DeviceGroup& group);
void use_collectives(const pg::DeviceGroup& group);
void use_products(const pg::DeviceGroup& group);
void use_patterns(const pg::DeviceGroup& group);

void expect(bool holds, const char* text, const char* file, int line);
std::optional<pg::ErrorKind> error_kind_of(const std::function<void()>& action);

/// Holds a stream up for as long as it lives.
class Gate {
 public:
  explicit Gate(const pg::Stream& stream);
  Gate(const Gate&) = delete;
  Gate& operator=(const Gate&) = delete;
  ~Gate() { *is_open_ = true; }

 private:
  std::shared_ptr<std::atomic<bool>> is_open_ = std::make_shared<std::atomic<bool>>(false);
};

/// The first, where there is only one.
inline pg::Device last_of(const pg::DeviceGroup& group) { return group[group.size() - 1]; }

template <class T>
pg::DeviceBuffer<T> upload(const pg::Stream& stream, const std::vector<T>& values) {
  pg::DeviceBuffer<T> buffer(stream, values.size());
  pg::copy(stream, values, buffer);
  return buffer;
}

template <class T>
std::vector<T> download(const pg::DeviceBuffer<T>& buffer) {
  std::vector<T> values(buffer.size());
  pg::copy(buffer.stream(), buffer, values);
  return values;
}

template <class T>
std::vector<T> gathered(const pg::DistributedArray<T>& array) {
  std::vector<T> values(array.size());
  array.gather(values);
  return values;
}

}  // namespace release
