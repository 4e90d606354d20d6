#include "device_data.hpp"

#include <array>

#include "catch.hpp"

namespace test {

std::vector<int> random_ints(std::size_t count, unsigned seed) {
  // A linear congruential generator, written out and walked by pointer: the tests are not optimized, and fill
  // millions of elements. Its low bits are poor, and are dropped.
  constexpr unsigned multiplier = 1664525, increment = 1013904223, dropped_bits = 8;
  std::vector<int> values(count);
  unsigned state = seed;
  for (int *value = values.data(), *end = value + count; value != end; ++value) {
    state = state * multiplier + increment;
    *value = static_cast<int>(state >> dropped_bits);
  }
  return values;
}

std::vector<int> small_ints(std::size_t count, unsigned seed) {
  std::vector<int> values = test::random_ints(count, seed);
  for (int& value : values) value %= 1000;
  return values;
}

bool round_trip_works(pg::Device device) {
  const pg::Stream stream(device);
  const std::vector<int> values = random_ints(300000);
  return download(stream, upload(stream, values)) == values;
}

bool arrives_intact(pg::Device from, pg::Device to) {
  const pg::Stream here(from);
  const pg::Stream there(to);
  const std::vector<int> values = random_ints(1 << 18);
  pg::DeviceBuffer<int> target(there, values.size());
  pg::copy(here, upload(here, values), target);
  there.wait(here);
  return download(there, target) == values;
}

Anywhere::Anywhere(pg::MemorySpace space, const pg::Stream& stream, const std::vector<int>& values)
    : space_(space),
      host_(values.size()),
      pinned_(stream, space == pg::MemorySpace::pinned ? values.size() : 0),
      on_device_(stream, space == pg::MemorySpace::device ? values.size() : 0) {
  visit([&](auto span) { pg::copy(stream, values, span); });
  stream.synchronize();
}

std::vector<int> Anywhere::read() {
  std::vector<int> values(host_.size());
  visit([&](auto span) { pg::copy(pinned_.stream(), span, values); });
  return values;
}

void for_each_direction(const std::function<void(const pg::Stream&, pg::MemorySpace, const pg::Stream&,
                                                 pg::MemorySpace, const pg::Stream&)>& check) {
  using enum pg::MemorySpace;
  const pg::Stream here(first_device());
  const pg::Stream there(last_device());
  const pg::Stream between(pg::discover().devices[pg::discover().devices.size() / 2]);
  struct Streams {
    pg::Stream of_copy, of_source, of_target;
  };
  const std::array<Streams, 4> placements{
      {{here, here, here}, {here, here, there}, {there, here, there}, {between, there, here}}};
  for (std::size_t placement = 0; placement < placements.size(); ++placement) {
    const Streams& streams = placements.at(placement);
    for (const pg::MemorySpace from : {host, pinned, device}) {
      for (const pg::MemorySpace to : {host, pinned, device}) {
        CAPTURE(placement, from, to);
        check(streams.of_copy, from, streams.of_source, to, streams.of_target);
      }
    }
  }
}

}  // namespace test
