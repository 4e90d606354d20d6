// Tasks and kernels.
#include <polygpu/copy.hpp>
#include <polygpu/module.hpp>
#include <polygpu/scheduler.hpp>

#include <algorithm>

#include "bindings/boundary.hpp"

namespace polygpu::capi {

struct Batch {
  std::unique_ptr<Scheduler> scheduler;
  std::vector<std::shared_future<void>> results{};
};

POLYGPU_HANDLE(batch, Batch);
POLYGPU_HANDLE(module, Module);
POLYGPU_HANDLE(kernel, ModuleKernel);

namespace {

/// A handle for the time of a task's function, which may have destroyed it.
template <class Handle>
struct Lent {
  explicit Lent(typename Kind<Handle>::Object object) : handle(add<Handle>(std::move(object))) {}
  Lent(const Lent&) = delete;
  Lent& operator=(const Lent&) = delete;
  ~Lent() { destroy(handle); }

  Handle handle;
};

void run(const polygpu_task& task, std::size_t number, const Stream& stream) {
  const auto input = Buffer::make<MemorySpace::device>(stream, task.input_bytes);
  const auto output = Buffer::make<MemorySpace::device>(stream, task.output_bytes);
  detail::copy({stream, {}}, {static_cast<std::byte*>(const_cast<void*>(task.input)), task.input_bytes},
               input.memory);
  const int code = task.function(Lent<polygpu_stream>(stream).handle, Lent<polygpu_buffer>(input).handle,
                                 Lent<polygpu_buffer>(output).handle, task.user);
  if (code != 0)
    throw Failure(POLYGPU_ERROR_TASK, text::concat("task ", number, " returned ", code, code < 0 ? ": " : "",
                                                   code < 0 ? polygpu_last_error() : ""));
  detail::copy({stream, {}}, output.memory, {static_cast<std::byte*>(task.output), task.output_bytes});
  stream.synchronize(SourceLocation{});
}

struct Placement {
  std::optional<Device> device;
  std::shared_ptr<Stream> stream;
};

Placement check_task(const polygpu_task& task, const DeviceGroup& group) {
  if (task.function == nullptr) detail::reject("a task's function is NULL");
  array_of(static_cast<const std::byte*>(task.input), task.input_bytes, "input");
  array_of(static_cast<const std::byte*>(task.output), task.output_bytes, "output");
  Placement place;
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
    std::vector<Placement> places;
    for (const polygpu_task& task : array_of(tasks, count, "tasks"))
      places.push_back(check_task(task, *devices));
    Batch made{std::make_unique<Scheduler>(
        *devices, SchedulerOptions{.workers_per_device = 2, .max_unfinished = count + 1})};
    for (std::size_t number = 0; number < count; ++number) {
      const auto work = [task = tasks[number], number, own = places[number].stream](const Stream& stream) {
        run(task, number, own ? *own : stream);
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
    for (std::size_t number = 0; results != nullptr && number < waited->results.size(); ++number)
      results[number] = guarded([&] { waited->results[number].get(); });
    for (const auto& result : waited->results) result.get();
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
      const detail::Region memory = buffers.emplace_back(get(buffer))->part(bytes, 0);
      detail::use_in_kernel({*queue, {}}, memory.space, memory.origin, true);
      raw.push_back({&(addresses[raw.size()] = memory.data), sizeof memory.data});
    }
    detail::launch({*queue, {}}, {{grid[0], grid[1], grid[2]}, {block[0], block[1], block[2]}, shared_bytes},
                   *get(kernel), raw);
  });
}
