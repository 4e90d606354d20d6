/* The C names that programs may rely on. This stops building when one disappears or a constant changes. */
#include <polygpu/polygpu.h>
#include <string.h>

#define FUNCTION(name) (void (*)(void)) polygpu_##name
#define FIELD(type, name) offsetof(polygpu_##type, name)

void (*const functions[])(void) = {FUNCTION(init),
                                   FUNCTION(shutdown),
                                   FUNCTION(last_error),
                                   FUNCTION(version),
                                   FUNCTION(backend),
                                   FUNCTION(device_count),
                                   FUNCTION(device_get_info),
                                   FUNCTION(device_memory),
                                   FUNCTION(device_utilization),
                                   FUNCTION(device_synchronize),
                                   FUNCTION(device_trim),
                                   FUNCTION(group_create),
                                   FUNCTION(group_size),
                                   FUNCTION(group_device),
                                   FUNCTION(group_best_device),
                                   FUNCTION(group_destroy),
                                   FUNCTION(stream_create),
                                   FUNCTION(stream_query),
                                   FUNCTION(stream_synchronize),
                                   FUNCTION(stream_wait),
                                   FUNCTION(stream_destroy),
                                   FUNCTION(event_create),
                                   FUNCTION(event_record),
                                   FUNCTION(event_query),
                                   FUNCTION(event_synchronize),
                                   FUNCTION(event_elapsed),
                                   FUNCTION(event_destroy),
                                   FUNCTION(allocate),
                                   FUNCTION(allocate_pinned),
                                   FUNCTION(buffer_address),
                                   FUNCTION(free),
                                   FUNCTION(upload),
                                   FUNCTION(download),
                                   FUNCTION(copy),
                                   FUNCTION(fill),
                                   FUNCTION(distribution_create),
                                   FUNCTION(distribution_create_weighted),
                                   FUNCTION(distribution_split),
                                   FUNCTION(distribution_destroy),
                                   FUNCTION(batch_submit),
                                   FUNCTION(batch_wait),
                                   FUNCTION(batch_destroy),
                                   FUNCTION(module_load),
                                   FUNCTION(module_compile),
                                   FUNCTION(module_destroy),
                                   FUNCTION(kernel_create),
                                   FUNCTION(kernel_destroy),
                                   FUNCTION(launch),
                                   FUNCTION(communicator_create),
                                   FUNCTION(all_reduce),
                                   FUNCTION(communicator_synchronize),
                                   FUNCTION(communicator_destroy),
                                   FUNCTION(matmul)};

const size_t types[] = {sizeof(polygpu_group),        sizeof(polygpu_stream),
                        sizeof(polygpu_event),        sizeof(polygpu_buffer),
                        sizeof(polygpu_distribution), sizeof(polygpu_batch),
                        sizeof(polygpu_module),       sizeof(polygpu_kernel),
                        sizeof(polygpu_communicator), sizeof(polygpu_task_function)};

const size_t fields[] = {FIELD(argument, buffer),
                         FIELD(argument, value),
                         FIELD(argument, bytes),
                         FIELD(device_info, name),
                         FIELD(device_info, architecture),
                         FIELD(device_info, uuid),
                         FIELD(device_info, pci_address),
                         FIELD(device_info, memory_bytes),
                         FIELD(device_info, compute_capability_major),
                         FIELD(device_info, compute_capability_minor),
                         FIELD(device_info, compute_units),
                         FIELD(device_info, warp_size),
                         FIELD(launch_shape, grid),
                         FIELD(launch_shape, block),
                         FIELD(launch_shape, shared_bytes),
                         FIELD(matrix, data),
                         FIELD(matrix, rows),
                         FIELD(matrix, columns),
                         FIELD(matrix, leading_dimension),
                         FIELD(matrix, is_column_major),
                         FIELD(range, begin),
                         FIELD(range, end),
                         FIELD(task, function),
                         FIELD(task, user),
                         FIELD(task, input),
                         FIELD(task, input_bytes),
                         FIELD(task, output),
                         FIELD(task, output_bytes),
                         FIELD(task, device),
                         FIELD(task, stream)};

extern const char constants_are_unchanged
    [POLYGPU_OK == 0 && POLYGPU_ERROR_INVALID_ARGUMENT == -1 && POLYGPU_ERROR_NO_DEVICE == -2 &&
             POLYGPU_ERROR_DEVICE_UNAVAILABLE == -3 && POLYGPU_ERROR_DEVICE_LOST == -4 &&
             POLYGPU_ERROR_OUT_OF_MEMORY == -5 && POLYGPU_ERROR_TIMEOUT == -6 &&
             POLYGPU_ERROR_UNSUPPORTED == -7 && POLYGPU_ERROR_BAD_STATE == -8 && POLYGPU_ERROR_IO == -9 &&
             POLYGPU_ERROR_VENDOR == -10 && POLYGPU_ERROR_INVALID_HANDLE == -11 &&
             POLYGPU_ERROR_TASK == -12 && POLYGPU_ERROR_INTERNAL == -13 && POLYGPU_PRIORITY_LOW == -1 &&
             POLYGPU_PRIORITY_NORMAL == 0 && POLYGPU_PRIORITY_HIGH == 1 && POLYGPU_INT8 == 0 &&
             POLYGPU_INT16 == 1 && POLYGPU_INT32 == 2 && POLYGPU_INT64 == 3 && POLYGPU_UINT8 == 4 &&
             POLYGPU_UINT16 == 5 && POLYGPU_UINT32 == 6 && POLYGPU_UINT64 == 7 && POLYGPU_FLOAT16 == 8 &&
             POLYGPU_BFLOAT16 == 9 && POLYGPU_FLOAT32 == 10 && POLYGPU_FLOAT64 == 11 && POLYGPU_SUM == 0 &&
             POLYGPU_PRODUCT == 1 && POLYGPU_MIN == 2 && POLYGPU_MAX == 3 && POLYGPU_AVERAGE == 4 &&
             POLYGPU_PRECISION_PLAIN == 0 && POLYGPU_PRECISION_SPLIT == 1 && POLYGPU_ANY_DEVICE == -1
         ? 1
         : -1];

int main(void) { return POLYGPU_FOREVER < 0 && strlen(polygpu_version()) != 0 ? 0 : 1; }
