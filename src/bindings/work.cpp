// Tasks and kernels.
#include <polygpu/copy.hpp>
#include <polygpu/module.hpp>
#include <polygpu/scheduler.hpp>

#include <algorithm>

#include "bindings/boundary.hpp"

namespace polygpu::capi {

/// What a polygpu_batch owns: a scheduler of its own, and a result for each task. Neither member changes
/// after polygpu_batch_submit(), and the scheduler has its own lock, so any thread may wait for it.
struct Batch {
  std::unique_ptr<Scheduler> scheduler;
  std::vector<std::shared_future<void>> results{};
};

POLYGPU_HANDLE(batch, Batch);
POLYGPU_HANDLE(module, Module);
POLYGPU_HANDLE(kernel, ModuleKernel);

namespace {

/// Owns a handle for the time of a task's function. If the function has destroyed it, destroying it again is
/// harmless.
template <class Handle>
struct ScopedHandle {
  explicit ScopedHandle(typename HandleTraits<Handle>::Object object)
      : handle(add<Handle>(std::move(object))) {}
  ScopedHandle(const ScopedHandle&) = delete;
  ScopedHandle& operator=(const ScopedHandle&) = delete;
  ~ScopedHandle() { destroy(handle); }

  Handle handle;
};

/// On a worker thread: uploads the task's input, calls its function, and downloads its output.
void run_c_task(const polygpu_task& task, std::size_t number, const Stream& stream) {
  const auto input = Buffer::make<MemorySpace::device>(stream, task.input_bytes);
  const auto output = Buffer::make<MemorySpace::device>(stream, task.output_bytes);
  detail::copy({stream, {}}, {static_cast<std::byte*>(const_cast<void*>(task.input)), task.input_bytes},
               input.memory);
  const int code =
      task.function(ScopedHandle<polygpu_stream>(stream).handle, ScopedHandle<polygpu_buffer>(input).handle,
                    ScopedHandle<polygpu_buffer>(output).handle, task.user);
  // A negative code is one of the library's, which has left its message on this thread.
  if (code < 0)
    throw CodedError(POLYGPU_ERROR_TASK,
                     text::concat("task ", number, " returned ", code, ": ", polygpu_last_error()));
  if (code > 0) throw CodedError(POLYGPU_ERROR_TASK, text::concat("task ", number, " returned ", code));
  detail::copy({stream, {}}, output.memory, {static_cast<std::byte*>(task.output), task.output_bytes});
  stream.synchronize(SourceLocation{});
}

struct TaskPlacement {
  std::optional<Device> device;
  std::shared_ptr<Stream> stream;
};

TaskPlacement check_task(const polygpu_task& task, const DeviceGroup& group) {
  if (task.function == nullptr) detail::reject("a task's function is NULL");
  if (task.input_bytes != 0) required(static_cast<const std::byte*>(task.input), "input");
  if (task.output_bytes != 0) required(static_cast<const std::byte*>(task.output), "output");
  TaskPlacement place;
  if (task.device != POLYGPU_ANY_DEVICE) place.device = Device::at(task.device);
  if (task.stream != nullptr) {
    place.stream = get(task.stream);
    require_same_device(
        "a task", {{"device", place.device.value_or(place.stream->device())}, {"stream", *place.stream}});
    place.device = place.stream->device();
  }
  if (place.device && std::ranges::count(group, *place.device) == 0)
    detail::reject("a task is for device ", place.device->index(), ", which is not in the group");
  return place;
}

}  // namespace
}  // namespace polygpu::capi

using namespace polygpu;
using namespace polygpu::capi;

int polygpu_batch_submit(polygpu_group group, const polygpu_task* tasks, size_t count, polygpu_batch* batch) {
  return create(batch, [&] {
    const auto devices = get(group);
    std::vector<TaskPlacement> places;
    for (const polygpu_task& task : array_of(tasks, count, "tasks"))
      places.push_back(check_task(task, *devices));
    // With two workers, one task's copies overlap another's kernels. There is room for all, so submit() never
    // waits.
    const SchedulerOptions options{.workers_per_device = 2, .max_unfinished = count + 1};
    Batch made{std::make_unique<Scheduler>(*devices, options)};
    for (std::size_t number = 0; number < count; ++number) {
      const auto work = [task = tasks[number], number, own = places[number].stream](const Stream& stream) {
        run_c_task(task, number, own ? *own : stream);
      };
      made.results.push_back(made.scheduler->submit(work, {.device = places[number].device}).share());
    }
    return made;
  });
}

int polygpu_batch_wait(polygpu_batch batch, int* results) {
  return guarded([&] {
    const auto waited = get(batch);
    waited->scheduler->wait_all();
    if (results != nullptr) {
      for (std::size_t number = 0; number < waited->results.size(); ++number)
        results[number] = guarded([&] { waited->results[number].get(); });
    }
    for (const auto& result : waited->results) result.get();  // throws the first failure
  });
}

int polygpu_batch_destroy(polygpu_batch batch) { return destroy(batch); }

int polygpu_module_load(polygpu_group group, const char* path, polygpu_module* module) {
  return create(module, [&] { return Module::load(*get(group), &required(path, "path")); });
}

int polygpu_module_compile(polygpu_group group, const char* source, const char* const* flags,
                           polygpu_module* module) {
  return create(module, [&] {
    CompileOptions options;
    for (; flags != nullptr && *flags != nullptr; ++flags) options.flags.emplace_back(*flags);
    return Module::compile(*get(group), &required(source, "source"), options);
  });
}

int polygpu_module_destroy(polygpu_module module) { return destroy(module); }

int polygpu_kernel_create(polygpu_module module, const char* name, polygpu_kernel* kernel) {
  return create(kernel, [&] { return get(module)->kernel(&required(name, "name")); });
}

int polygpu_kernel_destroy(polygpu_kernel kernel) { return destroy(kernel); }

int polygpu_launch(polygpu_stream stream, polygpu_kernel kernel, const polygpu_launch_shape* shape,
                   const polygpu_argument* arguments, size_t count) {
  return guarded([&] {
    const auto queue = get(stream);
    const auto& [grid, block, shared_bytes] = required(shape, "shape");
    const auto given = array_of(arguments, count, "arguments");
    std::vector<std::shared_ptr<Buffer>> buffers;
    std::vector<std::byte*> addresses(count);
    std::vector<detail::RawArgument> raw;
    for (auto [buffer, value, bytes] : given) {
      if ((buffer == nullptr) == (value == nullptr))
        detail::reject("argument ", raw.size() + 1, " needs either a buffer or a value");
      if (buffer == nullptr) {
        raw.push_back({value, bytes});
        continue;
      }
      // With a buffer, `bytes` is an offset into it, and the kernel gets the address there.
      buffers.push_back(get(buffer));
      const detail::Region memory = buffers.back()->part(bytes, 0);
      detail::use_in_kernel({*queue, {}}, memory.space, memory.origin, true);
      std::byte*& address = addresses[raw.size()];
      address = memory.data;
      raw.push_back({&address, sizeof address});
    }
    detail::launch({*queue, {}}, {{grid[0], grid[1], grid[2]}, {block[0], block[1], block[2]}, shared_bytes},
                   *get(kernel), raw);
  });
}
