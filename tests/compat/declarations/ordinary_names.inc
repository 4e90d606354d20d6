// Global names that a program may have for itself. Among them are those of the helpers in polygpu's headers.
// clang-format off
#define ORDINARY_NAMES \
  address_of, all_lanes, allocate, arguments, backend, barrier, blas, block, block_threads, body, bound, buffer, bytes, \
  cache, call, check, context, copy, copy_field, copy_properties, count, create, cycles, data, destroy, detail, device, \
  device_at, dialect, dynamic_shared, entry, entry_of, error, event, fault, fill, fill_elements, flags, graph, grid, \
  group, handle, handle_of, host, instance_of, is_device_side, is_in_kernel, keep, keep_error, kernel, lane, lanes, \
  last_cuda_error, last_error, launch, limit, location_of, mask, memory, multiply, name, needs, offset, plain, pool, \
  port, print, properties, read_attribute, read_pointer, read_properties, reduce, result, round_to_odd, rule, run, \
  shared, shared_variable, shuffle, sim, size, spelled_out, status, storage, stream, success, sum, target, threads, \
  tile, transposed, type, untyped, value, vote, warp, warp_size, width, with_properties, word, Block, Context, \
  DataType, Declaration, DefaultStreamRule, Device, Error, Error_t, Event, Extent, Gemm, Half, Handle, Indices, Kernel, \
  Launch, Limit, Matrix, MemcpyKind, MemoryType, Operation, PointerFacts, Pos, Properties, SourceLocation, Status, \
  Storage, Stream, Stream_t, Threads, Uuid, Warp
// clang-format on

static int ORDINARY_NAMES;

/// A name that a using-directive brings along conflicts only where it is used.
static int count_ordinary_names() {
  const auto how_many = [](auto&... variables) { return ((variables = 1) + ...); };
  return how_many(ORDINARY_NAMES);
}
