#include <dlpack/dlpack.h>

#include <polygpu/native.hpp>

#include "kernels.hpp"
#include "support.hpp"

namespace {

int* allocate_natively(std::size_t bytes) {
  void* memory = nullptr;
  REQUIRE(POLYGPU_VENDOR(Malloc)(&memory, bytes) == POLYGPU_VENDOR(Success));
  return static_cast<int*>(memory);
}

/// Counts its calls.
std::function<void()> freeing(void* memory, int& calls) {
  return [memory, &calls] { calls += POLYGPU_VENDOR(Free)(memory) == POLYGPU_VENDOR(Success) ? 1 : 100; };
}

}  // namespace

TEST_CASE("vendor calls work on our streams, events and memory", "[interop][device]") {
  NEEDS_DEVICES(1);
  const pg::Stream stream(test::last_device());
  const pg::Stream other(test::first_device());
  const pg::Event done(stream.device());
  pg::DeviceBuffer<unsigned char> buffer(stream, 3);
  const pg::DeviceGuard guard(stream);
  CHECK(POLYGPU_VENDOR(MemsetAsync)(buffer.data(), 5, 3, pg::native_handle(stream)) ==
        POLYGPU_VENDOR(Success));
  CHECK(POLYGPU_VENDOR(EventRecord)(pg::native_handle(done), pg::native_handle(stream)) ==
        POLYGPU_VENDOR(Success));
  other.wait(done);
  CHECK(test::download(other, pg::DeviceSpan<unsigned char>::borrow(stream.device(), buffer.data(), 3)) ==
        std::vector<unsigned char>{5, 5, 5});
}

TEST_CASE("adopted memory is released once, after every stream that used it", "[interop][device]") {
  NEEDS_DEVICES(1);
  NEEDS_KERNELS();
  const pg::Stream stream(test::first_device()), other(test::first_device());
  const pg::DeviceGuard guard(stream.device());
  int releases = 0;
  int* memory = allocate_natively(sizeof(int));
  pg::DeviceBuffer<int> copied(other, 1);
  auto adopted =
      std::make_optional(pg::DeviceBuffer<int>::adopt(stream, memory, 1, freeing(memory, releases)));
  pg::fill(stream, *adopted, 7);
  stream.synchronize();
  test::Gate gate(other);
  pg::copy(other, *adopted, copied);
  adopted.reset();
  pg::DeviceBuffer<int>::adopt(stream, nullptr, 0, {});
  CHECK(releases == 0);
  gate.open();
  stream.device().synchronize();
  CHECK(releases == 1);
  CHECK(test::download(other, copied) == std::vector{7});
}

TEST_CASE("a pool can take its memory from the user's allocator", "[interop][device]") {
  NEEDS_DEVICES(1);
  const pg::Stream stream(test::last_device());
  const pg::MemoryPool pool = stream.device().memory_pool();
  const std::uint64_t own_allocations = pool.statistics().allocations;
  int releases = 0;
  pool.set_allocator([&](std::size_t bytes, const pg::Stream& on) {
    CHECK(on == stream);
    int* memory = bytes < 1000 ? allocate_natively(bytes) : nullptr;
    return pg::ForeignMemory{memory, freeing(memory, releases)};
  });
  CHECK(test::download(stream, test::upload(stream, std::vector{1, 2})) == std::vector{1, 2});
  CHECK(releases == 1);
  CHECK_FAILS(out_of_memory, "the allocator has no memory", pg::DeviceBuffer<int>(stream, 1000));
  CHECK(pool.statistics().allocations == own_allocations);
  pool.set_allocator({});
  CHECK(pg::DeviceBuffer<int>(stream, 1000).size() == 1000);
}

TEST_CASE("adopted streams and events are destroyed with their owners", "[interop]") {
  ON_SIMULATED("");
  pg::NativeStream stream = nullptr;
  pg::NativeEvent event = nullptr;
  REQUIRE(POLYGPU_VENDOR(StreamCreate)(&stream) == POLYGPU_VENDOR(Success));
  REQUIRE(POLYGPU_VENDOR(EventCreate)(&event) == POLYGPU_VENDOR(Success));
  const pg::Device device = pg::device_of_ordinal(0);
  pg::adopt(device, event).record(pg::adopt(device, stream));
  CHECK(POLYGPU_VENDOR(StreamQuery)(stream) == POLYGPU_VENDOR(ErrorInvalidResourceHandle));
  CHECK(POLYGPU_VENDOR(EventQuery)(event) == POLYGPU_VENDOR(ErrorInvalidResourceHandle));
  CHECK_FAILS(invalid_argument, "default stream", pg::adopt(device, pg::NativeStream{}));
  CHECK_FAILS(invalid_argument, "no GPU 9", pg::device_of_ordinal(9));
}

TEST_CASE("a tensor goes out through DLPack and back with no copy", "[interop][device]") {
  NEEDS_DEVICES(1);
  const pg::Stream stream(test::last_device());
  const std::size_t used = stream.device().memory_pool().statistics().used_bytes;
  {
    DLManagedTensor* exported =
        pg::to_dlpack(pg::Tensor<int>{test::upload(stream, std::vector{0, 1, 2, 3, 4, 5}), {2, 3}});
    DLTensor& raw = exported->dl_tensor;
    CHECK(raw.device.device_id == pg::native_ordinal(stream.device()));
    CHECK(std::vector<int>{raw.dtype.code, raw.dtype.bits, raw.ndim} == std::vector<int>{kDLInt, 32, 2});
    CHECK(std::vector(raw.strides, raw.strides + 2) == std::vector<std::int64_t>{3, 1});
    CHECK_FAILS(invalid_argument, "holds int32, not float32", pg::from_dlpack<float>(stream, exported));
    ++raw.device.device_id;
    CHECK_FAILS(invalid_argument, "but the stream is on", pg::from_dlpack<int>(stream, exported));
    --raw.device.device_id;
    raw.strides[0] = -1;
    CHECK_FAILS(invalid_argument, "negative", pg::from_dlpack<int>(stream, exported));

    // The transpose of the last two columns.
    raw.byte_offset = sizeof(int);
    raw.shape[1] = 2;
    raw.strides[0] = 1;
    raw.strides[1] = 3;
    pg::Tensor<int> back = pg::from_dlpack<int>(stream, exported);
    CHECK(back.buffer.data() == static_cast<int*>(raw.data) + 1);
    CHECK(!back.is_contiguous());
    std::vector<int> host(4);
    pg::copy(stream, back.matrix(), pg::MatrixView(host, 2, 2, pg::Layout::column_major));
    CHECK(host == std::vector{1, 2, 4, 5});
    back.shape[1] = 3;
    CHECK_FAILS(invalid_argument, "reaches over 8 elements", pg::to_dlpack(std::move(back)));
  }
  stream.device().synchronize();
  CHECK(stream.device().memory_pool().statistics().used_bytes == used);
}
