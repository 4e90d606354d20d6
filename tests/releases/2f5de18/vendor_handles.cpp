// polygpu mixed with the vendor's own calls.
#include <polygpu/native.hpp>

#include "release.hpp"

#define EXPECT_SUCCESS(name, ...) EXPECT(POLYGPU_VENDOR(name)(__VA_ARGS__) == POLYGPU_VENDOR(Success))

namespace release {
namespace {

#if defined(POLYGPU_BACKEND_CUDA)
constexpr std::string_view compiled_for = "cuda";
#elif defined(POLYGPU_BACKEND_HIP)
constexpr std::string_view compiled_for = "hip";
#elif defined(POLYGPU_BACKEND_SIM)
constexpr std::string_view compiled_for = "sim";
#endif

int current_ordinal() {
  int ordinal = -1;
  EXPECT_SUCCESS(GetDevice, &ordinal);
  return ordinal;
}

void use_guards(pg::Device first, pg::Device last) {
  const pg::Stream stream(last);
  const pg::DeviceGuard outer(first);
  {
    const pg::DeviceGuard of_stream(stream);
    const pg::DeviceGuard of_nothing;
    EXPECT(current_ordinal() == pg::native_ordinal(last));
    const pg::DeviceGuard of_optional{std::optional(first)};
    EXPECT(current_ordinal() == pg::native_ordinal(first));
  }
  stream.synchronize();
  EXPECT(current_ordinal() == pg::native_ordinal(first));
}

void use_native_streams_and_events(pg::Device device) {
  pg::NativeStream stream = nullptr;
  pg::NativeEvent start = nullptr, stop = nullptr;
  EXPECT_SUCCESS(StreamCreate, &stream);
  EXPECT_SUCCESS(EventCreate, &start);
  EXPECT_SUCCESS(EventCreate, &stop);
  EXPECT(pg::native_handle(pg::borrow(device, stream)) == stream);
  EXPECT(pg::native_handle(pg::borrow(device, start)) == start);
  {
    pg::Event borrowed = pg::borrow(device, start, pg::Timing::on);
    pg::Event adopted = pg::adopt(device, stop, pg::Timing::on);
    const pg::Stream owner = pg::adopt(device, stream);
    borrowed.record(owner);
    adopted.record(owner);
    EXPECT(pg::elapsed(borrowed, adopted) >= 0s);
  }
  EXPECT(pg::adopt(device, start).is_reached());
  pg::borrow(device, pg::NativeStream{}).synchronize();
}

void use_native_memory(const pg::Stream& stream) {
  int releases = 0;
  const pg::Allocator allocator = [&](std::size_t bytes, const pg::Stream&) {
    void* data = nullptr;
    EXPECT_SUCCESS(Malloc, &data, bytes);
    return pg::ForeignMemory{data, [data, &releases] {
                               EXPECT_SUCCESS(Free, data);
                               ++releases;
                             }};
  };
  {
    const pg::ForeignMemory memory = allocator(2 * sizeof(int), stream);
    auto* const values = static_cast<int*>(memory.data);
    pg::fill(stream, pg::DeviceSpan<int>::borrow(stream.device(), values, 2), 7);
    EXPECT(download(pg::DeviceBuffer<int>::adopt(stream, values, 2, memory.release)) == Ints{7, 7});
  }
  stream.device().synchronize();
  EXPECT(releases == 1);

  stream.device().memory_pool().set_allocator(allocator);
  EXPECT(download(upload(stream, Ints{1, 2})) == Ints{1, 2});
  stream.device().memory_pool().set_allocator({});
  stream.device().synchronize();
  EXPECT(releases == 2);
}

}  // namespace

void use_vendor_handles(const pg::DeviceGroup& group) {
  EXPECT(pg::backend_name() == compiled_for);
  use_guards(group[0], last_of(group));
  const int ordinal = pg::native_ordinal(group[0]);
  const pg::Device device = pg::device_of_ordinal(ordinal);
  EXPECT(pg::native_ordinal(device) == ordinal);
  const pg::DeviceGuard guard(device);
  use_native_streams_and_events(device);
  use_native_memory(pg::Stream(device));
}

}  // namespace release
