// Test data, and its way to and from the devices.
#pragma once

#include <polygpu/polygpu.hpp>

#include <functional>
#include <span>
#include <vector>

namespace test {

namespace pg = polygpu;

inline pg::Device first_device() { return pg::Device::at(0); }
/// The first, where there is only one.
inline pg::Device last_device() { return pg::discover().devices.back(); }

/// The same for the same seed, and below 2^24.
std::vector<int> random_ints(std::size_t count, unsigned seed = 1);
/// Below 1000, so that sums and products of them are exact.
std::vector<int> small_ints(std::size_t count, unsigned seed);

template <class T>
pg::DeviceBuffer<T> upload(const pg::Stream& stream, const std::vector<T>& values) {
  pg::DeviceBuffer<T> buffer(stream, values.size());
  pg::copy(stream, values, buffer);
  return buffer;
}

template <class Memory>
auto download(const pg::Stream& stream, const Memory& memory) {
  std::vector<std::remove_const_t<pg::detail::ElementOf<const Memory>>> values(memory.size());
  pg::copy(stream, memory, values);
  return values;
}

template <class T>
std::vector<T> gathered(const pg::DistributedArray<T>& array) {
  std::vector<T> values(array.size());
  array.gather(values);
  return values;
}

/// Whether data gets to a new buffer on the device and back.
bool round_trip_works(pg::Device device);
/// Whether data gets from one device to another, on new streams.
bool arrives_intact(pg::Device from, pg::Device to);

/// Like ==, but a failure does not print a million elements.
template <class One, class Other>
bool same(const One& one, const Other& other) {
  return one == other;
}

/// Owns ints in host, pinned or device memory, whichever was chosen at run time. For one thread.
class Anywhere {
 public:
  Anywhere(pg::MemorySpace space, const pg::Stream& stream, const std::vector<int>& values);

  /// Calls `use` with a span of the right type.
  template <class Use>
  void visit(Use use) {
    if (space_ == pg::MemorySpace::host) return use(std::span(host_));
    if (space_ == pg::MemorySpace::pinned) return use(pinned_.span());
    use(on_device_.span());
  }
  std::vector<int> read();

 private:
  pg::MemorySpace space_;
  std::vector<int> host_;
  pg::PinnedBuffer<int> pinned_;
  pg::DeviceBuffer<int> on_device_;
};

/// Calls `check` for every pair of spaces, with streams of the first and the last device in every role.
void for_each_direction(
    const std::function<void(const pg::Stream& stream, pg::MemorySpace from, const pg::Stream& from_stream,
                             pg::MemorySpace to, const pg::Stream& to_stream)>& check);

}  // namespace test
