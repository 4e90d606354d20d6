/* <polygpu/polygpu.h> from C99. Other languages copy its numbers and layouts, so those are checked too. */
#include <polygpu/polygpu.h>

#include <stdint.h>
#include <stdio.h>
#include <string.h>

#define EXPECT(condition) expect((condition), #condition, __LINE__)
#define OK(call) EXPECT((call) == POLYGPU_OK)
#define COUNT(array) (sizeof(array) / sizeof(array)[0])

enum { most_devices = 2 };

typedef struct machine {
  polygpu_group group;
  size_t size;
  int devices[most_devices];
  polygpu_stream streams[most_devices];
} machine;

static int failures = 0;

static void expect(int holds, const char* text, int line) {
  if (holds) return;
  ++failures;
  printf("c_api.c:%d: no longer true: %s (the last error: %s)\n", line, text, polygpu_last_error());
}

static int counts_by(int step, const int* values, size_t count) {
  for (size_t i = 0; i < count; ++i) {
    if (values[i] != step * (int)i) return 0;
  }
  return 1;
}

static void use_numbers(void) {
  const int codes[] = {POLYGPU_OK,
                       POLYGPU_ERROR_INVALID_ARGUMENT,
                       POLYGPU_ERROR_NO_DEVICE,
                       POLYGPU_ERROR_DEVICE_UNAVAILABLE,
                       POLYGPU_ERROR_DEVICE_LOST,
                       POLYGPU_ERROR_OUT_OF_MEMORY,
                       POLYGPU_ERROR_TIMEOUT,
                       POLYGPU_ERROR_UNSUPPORTED,
                       POLYGPU_ERROR_BAD_STATE,
                       POLYGPU_ERROR_IO,
                       POLYGPU_ERROR_VENDOR,
                       POLYGPU_ERROR_INVALID_HANDLE,
                       POLYGPU_ERROR_TASK,
                       POLYGPU_ERROR_INTERNAL};
  const int types[] = {POLYGPU_INT8,    POLYGPU_INT16,    POLYGPU_INT32,   POLYGPU_INT64,
                       POLYGPU_UINT8,   POLYGPU_UINT16,   POLYGPU_UINT32,  POLYGPU_UINT64,
                       POLYGPU_FLOAT16, POLYGPU_BFLOAT16, POLYGPU_FLOAT32, POLYGPU_FLOAT64};
  const int reductions[] = {POLYGPU_SUM, POLYGPU_PRODUCT, POLYGPU_MIN, POLYGPU_MAX, POLYGPU_AVERAGE};
  const int precisions[] = {POLYGPU_PRECISION_PLAIN, POLYGPU_PRECISION_SPLIT};
  EXPECT(counts_by(-1, codes, COUNT(codes)) && counts_by(1, types, COUNT(types)));
  EXPECT(counts_by(1, reductions, COUNT(reductions)) && counts_by(1, precisions, COUNT(precisions)));
  EXPECT(POLYGPU_PRIORITY_LOW == -1 && POLYGPU_PRIORITY_NORMAL == 0 && POLYGPU_PRIORITY_HIGH == 1);
  EXPECT(POLYGPU_FOREVER == -1.0 && POLYGPU_ANY_DEVICE == -1);
}

/* Of a 64-bit machine. */
static void use_layouts(void) {
  typedef polygpu_device_info info;
  EXPECT(offsetof(info, name) == 0 && offsetof(info, architecture) == 256 && offsetof(info, uuid) == 288);
  EXPECT(offsetof(info, pci_address) == 336 && offsetof(info, memory_bytes) == 368);
  EXPECT(offsetof(info, compute_capability_major) == 376 && offsetof(info, compute_capability_minor) == 380);
  EXPECT(offsetof(info, compute_units) == 384 && offsetof(info, warp_size) == 388 && sizeof(info) == 392);
  EXPECT(offsetof(polygpu_range, begin) == 0 && offsetof(polygpu_range, end) == 8 &&
         sizeof(polygpu_range) == 16);
  typedef polygpu_task task;
  EXPECT(offsetof(task, function) == 0 && offsetof(task, user) == 8 && offsetof(task, input) == 16);
  EXPECT(offsetof(task, input_bytes) == 24 && offsetof(task, output) == 32 &&
         offsetof(task, output_bytes) == 40);
  EXPECT(offsetof(task, device) == 48 && offsetof(task, stream) == 56 && sizeof(task) == 64);
  typedef polygpu_launch_shape shape;
  EXPECT(offsetof(shape, grid) == 0 && offsetof(shape, block) == 24 && offsetof(shape, shared_bytes) == 48);
  typedef polygpu_argument argument;
  EXPECT(offsetof(argument, buffer) == 0 && offsetof(argument, value) == 8 &&
         offsetof(argument, bytes) == 16);
  EXPECT(sizeof(shape) == 56 && sizeof(argument) == 24);
  typedef polygpu_matrix matrix;
  EXPECT(offsetof(matrix, data) == 0 && offsetof(matrix, rows) == 8 && offsetof(matrix, columns) == 16);
  EXPECT(offsetof(matrix, leading_dimension) == 24 && offsetof(matrix, is_column_major) == 32);
  EXPECT(sizeof(matrix) == 40);
}

static machine open_machine(void) {
  machine own = {0};
  polygpu_group all = NULL;
  OK(polygpu_group_create(NULL, 0, &all));
  OK(polygpu_group_size(all, &own.size));
  if (own.size > most_devices) own.size = most_devices;
  for (size_t place = 0; place < own.size; ++place) {
    OK(polygpu_group_device(all, place, &own.devices[place]));
    OK(polygpu_stream_create(own.devices[place], POLYGPU_PRIORITY_NORMAL, &own.streams[place]));
  }
  OK(polygpu_group_destroy(all));
  EXPECT(polygpu_group_destroy(all) == POLYGPU_ERROR_INVALID_HANDLE && strlen(polygpu_last_error()) > 0);
  OK(polygpu_group_create(own.devices, own.size, &own.group));
  return own;
}

static void use_devices(const machine* own) {
  int count = 0, best = -1;
  OK(polygpu_device_count(&count));
  OK(polygpu_group_best_device(own->group, &best));
  EXPECT(best >= 0 && best < count);
  polygpu_device_info info = {0};
  size_t free_bytes = 0, total_bytes = 0;
  OK(polygpu_device_get_info(best, &info));
  OK(polygpu_device_memory(best, &free_bytes, &total_bytes));
  EXPECT(strlen(info.name) > 0 && strlen(info.architecture) > 0);
  EXPECT(strlen(info.uuid) < sizeof info.uuid && strlen(info.pci_address) < sizeof info.pci_address);
  EXPECT(info.compute_capability_major > 0 && info.compute_units > 0 && info.warp_size % 32 == 0);
  EXPECT(free_bytes > 0 && free_bytes <= total_bytes && total_bytes == info.memory_bytes);
  double percent = -1;
  const int status = polygpu_device_utilization(best, &percent);
  EXPECT(status == POLYGPU_ERROR_UNSUPPORTED || (status == POLYGPU_OK && percent >= 0 && percent <= 100));
  OK(polygpu_device_synchronize(best));
  OK(polygpu_device_trim(best));
}

static void use_memory_and_events(const machine* own) {
  polygpu_stream here = own->streams[0], there = NULL;
  polygpu_event start = NULL, stop = NULL;
  polygpu_buffer on_device = NULL, pinned = NULL;
  OK(polygpu_stream_create(own->devices[own->size - 1], POLYGPU_PRIORITY_HIGH, &there));
  OK(polygpu_event_create(own->devices[0], 1, &start));
  OK(polygpu_event_create(own->devices[0], 1, &stop));
  OK(polygpu_allocate(here, 6, &on_device));
  OK(polygpu_allocate_pinned(there, 6, &pinned));

  OK(polygpu_event_record(start, here));
  OK(polygpu_upload(here, "abcd", on_device, 2, 4));
  OK(polygpu_fill(here, on_device, 0, 3, '-'));
  OK(polygpu_event_record(stop, here));
  OK(polygpu_stream_wait(there, stop));
  OK(polygpu_copy(there, on_device, 2, pinned, 1, 3));
  OK(polygpu_stream_synchronize(there, POLYGPU_FOREVER));
  void* address = NULL;
  char text[3] = "";
  OK(polygpu_buffer_address(pinned, &address));
  EXPECT(address != NULL && memcmp((const char*)address + 1, "-bc", 3) == 0);
  OK(polygpu_download(here, on_device, 4, text, 2));
  EXPECT(strcmp(text, "cd") == 0);
  EXPECT(polygpu_download(here, on_device, 5, text, 2) == POLYGPU_ERROR_INVALID_ARGUMENT);

  int is_idle = 0, is_reached = 0;
  double seconds = -1;
  OK(polygpu_event_synchronize(stop, 120.5));
  OK(polygpu_event_query(stop, &is_reached));
  OK(polygpu_stream_query(there, &is_idle));
  OK(polygpu_event_elapsed(start, stop, &seconds));
  EXPECT(is_idle && is_reached && seconds >= 0);
  OK(polygpu_free(on_device));
  OK(polygpu_free(pinned));
  OK(polygpu_event_destroy(start));
  OK(polygpu_event_destroy(stop));
  OK(polygpu_stream_destroy(there));
}

static void use_distributions_and_matmul(const machine* own) {
  polygpu_distribution cyclic = NULL, weighted = NULL;
  const double weights[most_devices] = {3, 1};
  size_t counts[most_devices] = {0};
  polygpu_range ranges[most_devices] = {{0, 0}};
  OK(polygpu_distribution_create("cyclic", &cyclic));
  OK(polygpu_distribution_split(cyclic, own->group, 8, counts, NULL, 0));
  EXPECT(counts[0] == (own->size == 1 ? 1 : 4));
  OK(polygpu_distribution_create_weighted(weights, own->size, &weighted));
  OK(polygpu_distribution_split(weighted, own->group, 8, counts, ranges, COUNT(ranges)));
  EXPECT(counts[0] == 1 && ranges[0].begin == 0 && ranges[0].end == (own->size == 1 ? 8 : 6));

  float a_values[] = {1, 2, 0, 3, 4}, b_values[] = {1, 3, 2, 4}, c_values[] = {1, 1, 1, 1};
  const polygpu_matrix a = {a_values, 2, 2, 3, 0}, b = {b_values, 2, 2, 0, 1}, c = {c_values, 2, 2, 0, 0};
  OK(polygpu_matmul(own->group, cyclic, POLYGPU_FLOAT32, POLYGPU_PRECISION_PLAIN, 2, &a, &b, 3, &c));
  EXPECT(c_values[0] == 17 && c_values[1] == 23 && c_values[2] == 33 && c_values[3] == 47);
  OK(polygpu_matmul(own->group, NULL, POLYGPU_FLOAT32, POLYGPU_PRECISION_SPLIT, 1, &a, &b, 0, &c));
  EXPECT(c_values[0] == 7 && c_values[3] == 22);
  OK(polygpu_distribution_destroy(cyclic));
  OK(polygpu_distribution_destroy(weighted));
}

static int pass_on(polygpu_stream stream, polygpu_buffer input, polygpu_buffer output, void* user) {
  return user != NULL ? 1 : polygpu_copy(stream, input, 0, output, 0, sizeof(int));
}

static void use_batches(const machine* own) {
  const polygpu_task_function function = pass_on;
  const int inputs[] = {1, 2};
  int outputs[] = {0, 0, 0}, results[] = {1, 1, 1}, makes_it_fail = 0;
  const polygpu_task tasks[] = {
      {function, NULL, &inputs[0], sizeof(int), &outputs[0], sizeof(int), POLYGPU_ANY_DEVICE, NULL},
      {function, NULL, &inputs[1], sizeof(int), &outputs[1], sizeof(int), own->devices[0], own->streams[0]},
      {function, &makes_it_fail, &inputs[1], sizeof(int), &outputs[2], sizeof(int), own->devices[0], NULL}};
  polygpu_batch batch = NULL;
  OK(polygpu_batch_submit(own->group, tasks, COUNT(tasks), &batch));
  EXPECT(polygpu_batch_wait(batch, results) == POLYGPU_ERROR_TASK);
  EXPECT(outputs[0] == 1 && outputs[1] == 2);
  EXPECT(results[0] == POLYGPU_OK && results[1] == POLYGPU_OK && results[2] == POLYGPU_ERROR_TASK);
  OK(polygpu_batch_destroy(batch));
}

/* Launches the module's kernel on the second of two ints, and destroys the module. */
static void expect_it_stores(const machine* own, polygpu_module module, int factor) {
  polygpu_stream stream = own->streams[0];
  polygpu_kernel kernel = NULL;
  polygpu_buffer places = NULL;
  const int value = 7;
  int stored = 0;
  OK(polygpu_kernel_create(module, "store", &kernel));
  OK(polygpu_allocate(stream, 2 * sizeof(int), &places));
  const polygpu_launch_shape shape = {{1, 1, 1}, {1, 1, 1}, 0};
  const polygpu_argument arguments[] = {{places, NULL, sizeof(int)}, {NULL, &value, sizeof value}};
  OK(polygpu_launch(stream, kernel, &shape, arguments, COUNT(arguments)));
  OK(polygpu_download(stream, places, sizeof(int), &stored, sizeof stored));
  EXPECT(stored == value * factor);
  OK(polygpu_free(places));
  OK(polygpu_kernel_destroy(kernel));
  OK(polygpu_module_destroy(module));
}

static void use_modules(const machine* own, const char* ptx_file) {
  polygpu_module module = NULL;
  int status = polygpu_module_load(own->group, ptx_file, &module);
  if (status == POLYGPU_OK) expect_it_stores(own, module, 1);
  EXPECT(status == POLYGPU_OK ||
         (status == POLYGPU_ERROR_UNSUPPORTED && strcmp(polygpu_backend(), "cuda") != 0));

  const char* const flags[] = {"-DFACTOR=6", NULL};
  status = polygpu_module_compile(
      own->group, "extern \"C\" __global__ void store(int* place, int value) { *place = value * FACTOR; }",
      flags, &module);
  if (status == POLYGPU_ERROR_UNSUPPORTED) {
    puts("skipped: release 2f5de18, polygpu_module_compile: it needs the run-time compiler");
    return;
  }
  OK(status);
  expect_it_stores(own, module, 6);
}

static void use_all_reduce(const machine* own) {
  polygpu_communicator communicator = NULL;
  polygpu_buffer buffers[most_devices] = {NULL};
  int32_t value = 5;
  OK(polygpu_communicator_create(own->group, &communicator));
  for (size_t place = 0; place < own->size; ++place) {
    OK(polygpu_allocate(own->streams[place], sizeof value, &buffers[place]));
    OK(polygpu_upload(own->streams[place], &value, buffers[place], 0, sizeof value));
  }
  OK(polygpu_all_reduce(communicator, own->streams, buffers, buffers, 1, POLYGPU_INT32, POLYGPU_SUM));
  OK(polygpu_communicator_synchronize(communicator, 120.5));
  OK(polygpu_download(own->streams[0], buffers[0], 0, &value, sizeof value));
  EXPECT(value == 5 * (int32_t)own->size);
  OK(polygpu_communicator_destroy(communicator));
}

int use_c_api(const char* ptx_file) {
  use_numbers();
  use_layouts();
  EXPECT(strchr(polygpu_version(), '.') != NULL);
  OK(polygpu_init());
  OK(polygpu_init());
  const machine own = open_machine();
  OK(polygpu_shutdown());
  if (own.size == 0) return failures;
  use_devices(&own);
  use_memory_and_events(&own);
  use_distributions_and_matmul(&own);
  use_batches(&own);
  use_modules(&own, ptx_file);
  use_all_reduce(&own);
  OK(polygpu_shutdown());

  OK(polygpu_init());
  EXPECT(polygpu_stream_destroy(own.streams[0]) == POLYGPU_ERROR_INVALID_HANDLE);
  OK(polygpu_shutdown());
  return failures;
}
