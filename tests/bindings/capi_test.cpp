#include <polygpu/polygpu.h>

#include "seam/modules.hpp"
#include "support.hpp"

#define OK(call) REQUIRE(outcome(call) == "ok")
#define FAILS(code, fragment, call) \
  CHECK(((call) == POLYGPU_ERROR_##code && test::contains(polygpu_last_error(), fragment)))

namespace {

using Ints = std::vector<int>;

std::string outcome(int code) { return code == POLYGPU_OK ? "ok" : polygpu_last_error(); }

/// The library, with all devices and a stream on each.
struct Session {
  Session() {
    OK(polygpu_init());
    OK(polygpu_group_create(nullptr, 0, &group));
    OK(polygpu_group_size(group, &size));
    for (int device = 0; streams.size() < size;) {
      OK(polygpu_group_device(group, streams.size(), &device));
      OK(polygpu_stream_create(device, POLYGPU_PRIORITY_NORMAL, &streams.emplace_back()));
    }
  }
  Session(const Session&) = delete;
  Session& operator=(const Session&) = delete;
  ~Session() { polygpu_shutdown(); }

  polygpu_group group = nullptr;
  std::size_t size = 0;
  std::vector<polygpu_stream> streams;
};

polygpu_buffer upload_ints(polygpu_stream stream, const Ints& values) {
  polygpu_buffer buffer = nullptr;
  OK(polygpu_allocate(stream, values.size() * sizeof(int), &buffer));
  OK(polygpu_upload(stream, values.data(), buffer, 0, values.size() * sizeof(int)));
  return buffer;
}

Ints download_ints(polygpu_stream stream, polygpu_buffer buffer, std::size_t count) {
  Ints values(count);
  OK(polygpu_download(stream, buffer, 0, values.data(), count * sizeof(int)));
  return values;
}

}  // namespace

TEST_CASE("C: bad handles and arguments are errors, with a message for each thread", "[bindings]") {
  NEEDS_DEVICES(1);
  int count = 0;
  FAILS(BAD_STATE, "polygpu_init", polygpu_device_count(&count));
  polygpu_stream earlier = Session().streams[0];
  const Session session;
  polygpu_buffer buffer = upload_ints(session.streams[0], {1});
  FAILS(INVALID_HANDLE, "the stream has been destroyed", polygpu_stream_query(earlier, &count));
  FAILS(INVALID_HANDLE, "the event is NULL", polygpu_event_destroy(nullptr));
  FAILS(INVALID_HANDLE, "is not one", polygpu_stream_destroy(reinterpret_cast<polygpu_stream>(buffer)));
  FAILS(INVALID_ARGUMENT, "'count' is NULL", polygpu_device_count(nullptr));
  FAILS(INVALID_ARGUMENT, "no device -1", polygpu_device_synchronize(-1));
  FAILS(INVALID_ARGUMENT, "do not lie inside", polygpu_fill(session.streams[0], buffer, SIZE_MAX, 2, 0));
  FAILS(INVALID_ARGUMENT, "timeout", polygpu_stream_synchronize(session.streams[0], NAN));
  OK(polygpu_free(buffer));
  upload_ints(session.streams[0], {1});
  FAILS(INVALID_HANDLE, "the buffer has been destroyed", polygpu_free(buffer));
  CHECK(std::async(std::launch::async, [] { return std::string(polygpu_last_error()); }).get().empty());
  FAILS(OUT_OF_MEMORY, "requested", polygpu_allocate(session.streams[0], std::size_t{1} << 50, &buffer));
  CHECK(buffer == nullptr);
}

TEST_CASE("C: with no device, init says why", "[bindings]") {
  ON_SIMULATED("POLYGPU_SIM=driver=old");
  FAILS(NO_DEVICE, "too old", polygpu_init());
  FAILS(BAD_STATE, "polygpu_init", polygpu_shutdown());
}

TEST_CASE("C: devices are described, and the roomiest is the best", "[bindings]") {
  ON_SIMULATED("POLYGPU_SIM=devices=3,memory=1M/3M/2M,mig=2");
  const Session session;
  polygpu_device_info info{};
  OK(polygpu_device_get_info(1, &info));
  CHECK(std::string(info.name) == "Simulated NVIDIA GPU 1");
  CHECK(info.compute_capability_major == 9);
  std::size_t free = 0, total = 0;
  OK(polygpu_device_memory(1, &free, &total));
  CHECK((free == 3 << 20 && total == info.memory_bytes));
  int best = 0;
  OK(polygpu_group_best_device(session.group, &best));
  CHECK(best == 1);
  double percent = -1;
  OK(polygpu_device_synchronize(0));
  OK(polygpu_device_utilization(0, &percent));
  CHECK(percent == 0);
  FAILS(UNSUPPORTED, "does not report", polygpu_device_utilization(2, &percent));
}

TEST_CASE("C: data goes between the host, devices and pinned memory in the order of events",
          "[bindings][device]") {
  NEEDS_DEVICES(1);
  const Session session;
  polygpu_stream here = session.streams[0], there = session.streams.back();
  polygpu_buffer source = upload_ints(here, {1, 2, 3}), target = upload_ints(there, {0, 0, 0}),
                 pinned = nullptr;
  polygpu_event filled = nullptr;
  OK(polygpu_event_create(0, 1, &filled));
  OK(polygpu_fill(here, source, 8, 4, 0xff));
  OK(polygpu_event_record(filled, here));
  OK(polygpu_stream_wait(there, filled));
  OK(polygpu_copy(there, source, 4, target, 0, 8));
  OK(polygpu_free(source));
  OK(polygpu_allocate_pinned(there, 12, &pinned));
  OK(polygpu_copy(there, target, 0, pinned, 0, 12));
  OK(polygpu_stream_synchronize(there, 60));
  void* address = nullptr;
  OK(polygpu_buffer_address(pinned, &address));
  CHECK(Ints(static_cast<int*>(address), static_cast<int*>(address) + 3) == Ints{2, -1, 0});
  double seconds = -1;
  OK(polygpu_event_elapsed(filled, filled, &seconds));
  CHECK(seconds == 0);
}

TEST_CASE("C: a group splits, reduces and multiplies", "[bindings][device]") {
  NEEDS_DEVICES(1);
  NEEDS_KERNELS();
  const Session session;
  polygpu_distribution cyclic = nullptr;
  OK(polygpu_distribution_create("cyclic", &cyclic));
  std::vector<std::size_t> counts(session.size);
  std::vector<polygpu_range> ranges(session.size);
  FAILS(INVALID_ARGUMENT, "room for 0",
        polygpu_distribution_split(cyclic, session.group, 1, counts.data(), ranges.data(), 0));
  OK(polygpu_distribution_split(cyclic, session.group, session.size, counts.data(), ranges.data(),
                                ranges.size()));
  CHECK((counts.back() == 1 && ranges.back().end == session.size));

  polygpu_communicator ranks = nullptr;
  OK(polygpu_communicator_create(session.group, &ranks));
  std::vector<polygpu_buffer> buffers;
  for (polygpu_stream stream : session.streams) buffers.push_back(upload_ints(stream, {3, 5}));
  OK(polygpu_all_reduce(ranks, session.streams.data(), buffers.data(), buffers.data(), 1, POLYGPU_INT32,
                        POLYGPU_SUM));
  CHECK(download_ints(session.streams.back(), buffers.back(), 2) ==
        Ints{3 * static_cast<int>(session.size), 5});
  FAILS(INVALID_ARGUMENT, "'type' is 99",
        polygpu_all_reduce(ranks, session.streams.data(), buffers.data(), buffers.data(), 1, 99, 0));
  OK(polygpu_communicator_synchronize(ranks, POLYGPU_FOREVER));

  std::vector<double> a{1, 2, 0, 3, 4}, c{1, 1, 1, 1};
  const polygpu_matrix left{a.data(), 2, 2, 3, 0}, right{a.data(), 2, 2, 3, 1}, product{c.data(), 2, 2, 0, 0};
  OK(polygpu_matmul(session.group, cyclic, POLYGPU_FLOAT64, POLYGPU_PRECISION_PLAIN, 2, &left, &right, 1,
                    &product));
  CHECK(c == std::vector<double>{11, 23, 23, 51});
  const polygpu_matrix huge{a.data(), SIZE_MAX / 2, 9, 0, 0};
  CHECK(polygpu_matmul(session.group, nullptr, POLYGPU_FLOAT64, 0, 1, &huge, &right, 0, &product) ==
        POLYGPU_ERROR_INVALID_ARGUMENT);
}

TEST_CASE("C: a batch of tasks launches a kernel from source", "[bindings]") {
  NEEDS_DEVICES(1);
  NEEDS_KERNELS();
  SKIP_UNLESS(pg::backend::has_compiler(), "it needs the run-time compiler");
  const Session session;
  polygpu_module module = nullptr;
  polygpu_kernel kernel = nullptr;
  const char* source =
      R"(extern "C" __global__ void scale(const int* in, int* out, int by) { *out = *in * by; })";
  OK(polygpu_module_compile(session.group, source, nullptr, &module));
  OK(polygpu_kernel_create(module, "scale", &kernel));
  OK(polygpu_module_destroy(module));

  const auto scale = [](polygpu_stream stream, polygpu_buffer input, polygpu_buffer output, void* user) {
    const int by = 3;
    const polygpu_launch_shape shape{{1, 1, 1}, {1, 1, 1}, 0};
    const polygpu_argument arguments[] = {
        {input, nullptr, 0}, {output, nullptr, 0}, {nullptr, &by, sizeof by}};
    return polygpu_launch(stream, static_cast<polygpu_kernel>(user), &shape, arguments, 3);
  };
  Ints inputs{1, 2, 3, 4}, outputs(4), results(4);
  std::vector<polygpu_task> tasks;
  for (std::size_t i = 0; i < 4; ++i)
    tasks.push_back({scale, kernel, &inputs[i], 4, &outputs[i], 4, POLYGPU_ANY_DEVICE, nullptr});
  tasks[0].device = 0;
  tasks[1].stream = session.streams.back();
  tasks[2].user = nullptr;
  polygpu_batch batch = nullptr;
  OK(polygpu_batch_submit(session.group, tasks.data(), tasks.size(), &batch));
  FAILS(TASK, "task 2 returned -11: the kernel is NULL", polygpu_batch_wait(batch, results.data()));
  CHECK(outputs == Ints{3, 6, 0, 12});
  CHECK(results == Ints{0, 0, POLYGPU_ERROR_TASK, 0});

  // Shutting down waits for a batch.
  outputs[0] = 0;
  OK(polygpu_batch_submit(session.group, tasks.data(), 1, &batch));
  OK(polygpu_shutdown());
  CHECK(outputs[0] == 3);
}
