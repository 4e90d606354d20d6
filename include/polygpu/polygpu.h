/* polygpu for C99, and for the languages that call C.
 *
 * Every function returns POLYGPU_OK or a negative code, and then polygpu_last_error() says what went wrong.
 * Any thread may call. A handle that is null, of another kind, destroyed or from before polygpu_shutdown() is
 * an error. Work on a stream is queued, and handles may be destroyed while it still runs.
 */
#ifndef POLYGPU_POLYGPU_H
#define POLYGPU_POLYGPU_H

/* NOLINTBEGIN(modernize-use-using) */
#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

enum {
  POLYGPU_OK = 0,
  POLYGPU_ERROR_INVALID_ARGUMENT = -1,
  POLYGPU_ERROR_NO_DEVICE = -2,
  POLYGPU_ERROR_DEVICE_UNAVAILABLE = -3,
  POLYGPU_ERROR_DEVICE_LOST = -4,
  POLYGPU_ERROR_OUT_OF_MEMORY = -5,
  POLYGPU_ERROR_TIMEOUT = -6,
  POLYGPU_ERROR_UNSUPPORTED = -7,
  POLYGPU_ERROR_BAD_STATE = -8,
  POLYGPU_ERROR_IO = -9,
  POLYGPU_ERROR_VENDOR = -10,
  POLYGPU_ERROR_INVALID_HANDLE = -11,
  POLYGPU_ERROR_TASK = -12, /**< A task's function returned other than 0. */
  POLYGPU_ERROR_INTERNAL = -13
};

typedef struct polygpu_group_s* polygpu_group;
typedef struct polygpu_stream_s* polygpu_stream;
typedef struct polygpu_event_s* polygpu_event;
typedef struct polygpu_buffer_s* polygpu_buffer;
typedef struct polygpu_distribution_s* polygpu_distribution;
typedef struct polygpu_batch_s* polygpu_batch;
typedef struct polygpu_module_s* polygpu_module;
typedef struct polygpu_kernel_s* polygpu_kernel;
typedef struct polygpu_communicator_s* polygpu_communicator;

/* ---- The library */

/** Call this first. It fails, with the reason, if there is no device. Calls may be nested. */
int polygpu_init(void);
/** Ends one polygpu_init(). The call that ends the outermost one destroys every handle. */
int polygpu_shutdown(void);
/** The message of the calling thread's last failure. It is valid until that thread's next failure. */
const char* polygpu_last_error(void);
const char* polygpu_version(void);
/** "cuda", "hip" or "sim". */
const char* polygpu_backend(void);

/* ---- Devices */

typedef struct polygpu_device_info {
  char name[256];
  char architecture[32];
  char uuid[48];
  char pci_address[32];
  size_t memory_bytes;
  int compute_capability_major; /**< On AMD, the gfx version. */
  int compute_capability_minor;
  int compute_units;
  int warp_size;
} polygpu_device_info;

int polygpu_device_count(int* count);
int polygpu_device_get_info(int device, polygpu_device_info* info);
int polygpu_device_memory(int device, size_t* free_bytes, size_t* total_bytes);
/** How busy the GPU is. Returns POLYGPU_ERROR_UNSUPPORTED if the card does not report it. */
int polygpu_device_utilization(int device, double* percent);
int polygpu_device_synchronize(int device);
/** Gives the memory that the device's pools have cached back to the driver. */
int polygpu_device_trim(int device);

/** Makes a group of those devices. With NULL and 0 it takes all that start, or those of POLYGPU_DEVICES. */
int polygpu_group_create(const int* devices, size_t count, polygpu_group* group);
int polygpu_group_size(polygpu_group group, size_t* size);
int polygpu_group_device(polygpu_group group, size_t place, int* device);
/** The group's device with the most free memory. */
int polygpu_group_best_device(polygpu_group group, int* device);
int polygpu_group_destroy(polygpu_group group);

/* ---- Streams and events */

enum { POLYGPU_PRIORITY_LOW = -1, POLYGPU_PRIORITY_NORMAL = 0, POLYGPU_PRIORITY_HIGH = 1 };
/** Pass it as a timeout to wait without limit. */
#define POLYGPU_FOREVER (-1.0)

int polygpu_stream_create(int device, int priority, polygpu_stream* stream);
int polygpu_stream_query(polygpu_stream stream, int* is_idle);
/** Waits for the stream's work. After the timeout it returns POLYGPU_ERROR_TIMEOUT; the work goes on, and you
 * may wait again. */
int polygpu_stream_synchronize(polygpu_stream stream, double timeout_seconds);
/** Makes later work wait for an event of any device. */
int polygpu_stream_wait(polygpu_stream stream, polygpu_event event);
int polygpu_stream_destroy(polygpu_stream stream);

int polygpu_event_create(int device, int is_timed, polygpu_event* event);
int polygpu_event_record(polygpu_event event, polygpu_stream stream);
int polygpu_event_query(polygpu_event event, int* is_reached);
/** Waits until the event is reached. After the timeout it returns POLYGPU_ERROR_TIMEOUT; the work goes on,
 * and you may wait again. */
int polygpu_event_synchronize(polygpu_event event, double timeout_seconds);
int polygpu_event_elapsed(polygpu_event start, polygpu_event stop, double* seconds);
int polygpu_event_destroy(polygpu_event event);

/* ---- Memory. Offsets and sizes are in bytes. */

/** Allocates device memory from the pool of the stream's device. After polygpu_free(), the memory is reused
 * only when the streams that used it are done with it. */
int polygpu_allocate(polygpu_stream stream, size_t bytes, polygpu_buffer* buffer);
/** The same for pinned host memory. */
int polygpu_allocate_pinned(polygpu_stream stream, size_t bytes, polygpu_buffer* buffer);
/** The buffer's address. The host may read and write through it only if the buffer is pinned. */
int polygpu_buffer_address(polygpu_buffer buffer, void** address);
int polygpu_free(polygpu_buffer buffer);

/** Copies from host memory to a buffer, and returns when the host's bytes have been read. */
int polygpu_upload(polygpu_stream stream, const void* from, polygpu_buffer to, size_t to_offset,
                   size_t bytes);
/** Copies from a buffer to host memory, and returns when the host's bytes have been filled. */
int polygpu_download(polygpu_stream stream, polygpu_buffer from, size_t from_offset, void* to, size_t bytes);
/** Queues a copy between any two buffers, pinned or on any device. */
int polygpu_copy(polygpu_stream stream, polygpu_buffer from, size_t from_offset, polygpu_buffer to,
                 size_t to_offset, size_t bytes);
int polygpu_fill(polygpu_stream stream, polygpu_buffer buffer, size_t offset, size_t bytes,
                 unsigned char value);

/* ---- Distributions */

typedef struct polygpu_range {
  size_t begin;
  size_t end;
} polygpu_range;

/** `name` is "block", "cyclic", "block-cyclic:SIZE", "memory" or "speed". */
int polygpu_distribution_create(const char* name, polygpu_distribution* distribution);
int polygpu_distribution_create_weighted(const double* weights, size_t count,
                                         polygpu_distribution* distribution);
/** Which of `size` indices each device gets. counts[place] becomes its number of ranges, and all of these
 * follow one another in `ranges`, which may be NULL to learn the counts alone. */
int polygpu_distribution_split(polygpu_distribution distribution, polygpu_group group, size_t size,
                               size_t* counts, polygpu_range* ranges, size_t room);
int polygpu_distribution_destroy(polygpu_distribution distribution);

/* ---- Batches of tasks */

#define POLYGPU_ANY_DEVICE (-1)

/** Queues work on `stream` that makes `output` from `input`, and returns 0. It runs on a thread of the
 * library's, and its handles last until it returns. */
typedef int (*polygpu_task_function)(polygpu_stream stream, polygpu_buffer input, polygpu_buffer output,
                                     void* user);

/** The host's input is uploaded before the function's work, and its output filled after it. */
typedef struct polygpu_task {
  polygpu_task_function function;
  void* user;
  const void* input;
  size_t input_bytes;
  void* output;
  size_t output_bytes;
  int device;            /**< Or POLYGPU_ANY_DEVICE. */
  polygpu_stream stream; /**< Or NULL for one of the library's. */
} polygpu_task;

/** The inputs and outputs must last until the batch has been waited for. */
int polygpu_batch_submit(polygpu_group group, const polygpu_task* tasks, size_t count, polygpu_batch* batch);
/** Waits for all tasks, and returns the first failure. `results` is NULL, or gets each task's code. */
int polygpu_batch_wait(polygpu_batch batch, int* results);
/** Waits for all tasks, and then destroys the batch. */
int polygpu_batch_destroy(polygpu_batch batch);

/* ---- Kernels at run time */

typedef struct polygpu_launch_shape {
  size_t grid[3];
  size_t block[3];
  size_t shared_bytes;
} polygpu_launch_shape;

/** An argument of a kernel. If `buffer` is set, the kernel gets its address plus an offset of `bytes`.
 * Otherwise it gets a copy of the `bytes` bytes at `value`. */
typedef struct polygpu_argument {
  polygpu_buffer buffer;
  const void* value;
  size_t bytes;
} polygpu_argument;

/** Loads a file of PTX, a cubin, a fatbin or an AMD code object, or a folder of such files. */
int polygpu_module_load(polygpu_group group, const char* path, polygpu_module* module);
/** `flags` is NULL, or ends with NULL. If the source does not compile, the last error has the log. */
int polygpu_module_compile(polygpu_group group, const char* source, const char* const* flags,
                           polygpu_module* module);
int polygpu_module_destroy(polygpu_module module);
/** Finds a module's extern "C" kernel by its name. */
int polygpu_kernel_create(polygpu_module module, const char* name, polygpu_kernel* kernel);
int polygpu_kernel_destroy(polygpu_kernel kernel);
int polygpu_launch(polygpu_stream stream, polygpu_kernel kernel, const polygpu_launch_shape* shape,
                   const polygpu_argument* arguments, size_t count);

/* ---- All-reduce */

enum {
  POLYGPU_INT8,
  POLYGPU_INT16,
  POLYGPU_INT32,
  POLYGPU_INT64,
  POLYGPU_UINT8,
  POLYGPU_UINT16,
  POLYGPU_UINT32,
  POLYGPU_UINT64,
  POLYGPU_FLOAT16,
  POLYGPU_BFLOAT16,
  POLYGPU_FLOAT32,
  POLYGPU_FLOAT64
};
enum { POLYGPU_SUM, POLYGPU_PRODUCT, POLYGPU_MIN, POLYGPU_MAX, POLYGPU_AVERAGE };

int polygpu_communicator_create(polygpu_group group, polygpu_communicator* communicator);
/** Reduces the first `count` elements of the inputs into every output. `streams`, `inputs` and `outputs` each
 * have one entry for each device, in the group's order; an output may be its input. The work is ordered on
 * those streams. */
int polygpu_all_reduce(polygpu_communicator communicator, const polygpu_stream* streams,
                       const polygpu_buffer* inputs, const polygpu_buffer* outputs, size_t count, int type,
                       int reduction);
/** Waits for the queued all-reduces. After the timeout it gives them up and returns POLYGPU_ERROR_TIMEOUT, as
 * does every later all-reduce or wait of this communicator. To wait without that risk, call
 * polygpu_stream_synchronize() on the streams that you gave to polygpu_all_reduce(). */
int polygpu_communicator_synchronize(polygpu_communicator communicator, double timeout_seconds);
int polygpu_communicator_destroy(polygpu_communicator communicator);

/* ---- Matrix products */

/** A matrix in host memory. For its transpose, exchange `rows` and `columns`, and flip is_column_major. */
typedef struct polygpu_matrix {
  void* data;
  size_t rows;
  size_t columns;
  size_t leading_dimension; /**< In elements; 0 for no gaps. */
  int is_column_major;
} polygpu_matrix;

enum { POLYGPU_PRECISION_PLAIN, POLYGPU_PRECISION_SPLIT };

/** C = alpha A B + beta C over a group. A and B hold `type`, which is a floating one. C holds float64 for
 * float64, and otherwise float32. `distribution` may be NULL. */
int polygpu_matmul(polygpu_group group, polygpu_distribution distribution, int type, int precision,
                   double alpha, const polygpu_matrix* a, const polygpu_matrix* b, double beta,
                   const polygpu_matrix* c);

#ifdef __cplusplus
}
#endif
/* NOLINTEND(modernize-use-using) */

#endif
