// The overloads and templates that CUDA and HIP both have. It is included inside each dialect's namespace, where
// PG_NAME adds the prefix and polygpu_call() wraps a call of the target.

// With CUDA's value. Not constexpr, since an older HIP's enum has no room for it.
inline const auto PG_NAME(MemLocationTypeHost) = static_cast<MemLocationType>(2);

static inline Error_t polygpu_invalid_value() {
  return polygpu_call([] { return PG_NAME(ErrorInvalidValue); });
}

static inline const char* PG_NAME(GetErrorString)(Error_t error) { return POLYGPU_PORT_NAME(GetErrorString)(error); }

static inline Error_t PG_NAME(GetDeviceProperties)(PG_PROPERTIES* properties, int device) {
  return polygpu_call([&] {
    if (properties == nullptr) return PG_NAME(ErrorInvalidValue);
    return read_properties(*properties, device);
  });
}

/// The first of the devices that meet the most of the minimums in `wanted`.
static inline Error_t PG_NAME(ChooseDevice)(int* best, const PG_PROPERTIES* wanted) {
  if (best == nullptr || wanted == nullptr) return polygpu_invalid_value();
  int count = 0, most_met = -1;
  Error_t error = PG_NAME(GetDeviceCount)(&count);
  for (int device = 0; error == 0 && device < count; ++device) {
    PG_PROPERTIES its{};
    error = PG_NAME(GetDeviceProperties)(&its, device);
    const auto count_met = [&](auto... fields) { return (static_cast<int>(its.*fields >= wanted->*fields) + ...); };
    const bool is_new_enough = its.major != wanted->major ? its.major > wanted->major : its.minor >= wanted->minor;
    const int met = static_cast<int>(is_new_enough) +
        count_met(&Properties::totalGlobalMem, &Properties::totalConstMem, &Properties::sharedMemPerBlock,
                  &Properties::multiProcessorCount, &Properties::maxThreadsPerBlock, &Properties::regsPerBlock,
                  &Properties::maxThreadsPerMultiProcessor, &Properties::warpSize, &Properties::l2CacheSize,
                  &Properties::memoryClockRate, &Properties::memoryBusWidth);
    if (error != 0 || met <= most_met) continue;
    most_met = met;
    *best = device;
  }
  return error;
}

static inline Error_t PG_NAME(EventCreate)(Event_t* event, unsigned flags) {
  return PG_NAME(EventCreateWithFlags)(event, flags);
}

// ---- Typed pointers

template <class T>
static inline Error_t PG_NAME(Malloc)(T** memory, std::size_t bytes) {
  return PG_NAME(Malloc)(port::untyped(memory), bytes);
}

template <class T>
static inline Error_t PG_NAME(MallocPitch)(T** memory, std::size_t* pitch, std::size_t row_bytes, std::size_t rows) {
  return PG_NAME(MallocPitch)(port::untyped(memory), pitch, row_bytes, rows);
}

template <class T>
static inline Error_t PG_NAME(HostAlloc)(T** memory, std::size_t bytes, unsigned flags = 0) {
  return PG_NAME(HostAlloc)(port::untyped(memory), bytes, flags);
}

template <class T>
static inline Error_t PG_NAME(MallocHost)(T** memory, std::size_t bytes, unsigned flags = 0) {
  return PG_NAME(HostAlloc)(port::untyped(memory), bytes, flags);
}

template <class T>
static inline Error_t PG_NAME(HostGetDevicePointer)(T** on_device, void* memory, unsigned flags) {
  return PG_NAME(HostGetDevicePointer)(port::untyped(on_device), memory, flags);
}

template <class T>
static inline Error_t PG_NAME(MallocManaged)(T** memory, std::size_t bytes, unsigned flags = PG_NAME(MemAttachGlobal)) {
  return PG_NAME(MallocManaged)(port::untyped(memory), bytes, flags);
}

template <class T>
static inline Error_t PG_NAME(MallocAsync)(T** memory, std::size_t bytes, Stream_t stream) {
  return PG_NAME(MallocAsync)(port::untyped(memory), bytes, stream);
}

template <class T>
static inline Error_t PG_NAME(MallocAsync)(T** memory, std::size_t bytes, MemPool_t pool, Stream_t stream) {
  return PG_NAME(MallocFromPoolAsync)(port::untyped(memory), bytes, pool, stream);
}

template <class T>
static inline Error_t PG_NAME(MallocFromPoolAsync)(T** memory, std::size_t bytes, MemPool_t pool, Stream_t stream) {
  return PG_NAME(MallocFromPoolAsync)(port::untyped(memory), bytes, pool, stream);
}

// ---- CUDA 13's forms

static inline Error_t PG_NAME(MemPrefetchAsync)(const void* memory, std::size_t bytes, MemLocation location, unsigned /*flags*/, Stream_t stream = nullptr) {
  return PG_NAME(MemPrefetchAsync)(memory, bytes, port::device_at(location), stream);
}

static inline Error_t PG_NAME(MemAdvise)(const void* memory, std::size_t bytes, MemoryAdvise advice, MemLocation location) {
  return PG_NAME(MemAdvise)(memory, bytes, advice, port::device_at(location));
}

// ---- Symbols

template <class T>
static inline Error_t PG_NAME(GetSymbolAddress)(void** memory, const T& symbol) {
  return PG_NAME(GetSymbolAddress)(memory, port::address_of(symbol));
}

template <class T>
static inline Error_t PG_NAME(GetSymbolSize)(std::size_t* bytes, const T& symbol) {
  return PG_NAME(GetSymbolSize)(bytes, port::address_of(symbol));
}

template <class T>
static inline Error_t PG_NAME(MemcpyToSymbol)(const T& symbol, const void* from, std::size_t bytes, std::size_t offset = 0, MemcpyKind kind = PG_NAME(MemcpyHostToDevice)) {
  return PG_NAME(MemcpyToSymbol)(port::address_of(symbol), from, bytes, offset, kind);
}

template <class T>
static inline Error_t PG_NAME(MemcpyToSymbolAsync)(const T& symbol, const void* from, std::size_t bytes, std::size_t offset = 0, MemcpyKind kind = PG_NAME(MemcpyHostToDevice), Stream_t stream = nullptr) {
  return PG_NAME(MemcpyToSymbolAsync)(port::address_of(symbol), from, bytes, offset, kind, stream);
}

template <class T>
static inline Error_t PG_NAME(MemcpyFromSymbol)(void* to, const T& symbol, std::size_t bytes, std::size_t offset = 0, MemcpyKind kind = PG_NAME(MemcpyDeviceToHost)) {
  return PG_NAME(MemcpyFromSymbol)(to, port::address_of(symbol), bytes, offset, kind);
}

template <class T>
static inline Error_t PG_NAME(MemcpyFromSymbolAsync)(void* to, const T& symbol, std::size_t bytes, std::size_t offset = 0, MemcpyKind kind = PG_NAME(MemcpyDeviceToHost), Stream_t stream = nullptr) {
  return PG_NAME(MemcpyFromSymbolAsync)(to, port::address_of(symbol), bytes, offset, kind, stream);
}

// ---- Kernels

template <class... P>
static inline Error_t PG_NAME(LaunchKernel)(void (*kernel)(P...), dim3 grid, dim3 block, void** arguments, std::size_t shared_bytes = 0, Stream_t stream = nullptr) {
  return PG_NAME(LaunchKernel)(port::handle_of(kernel), grid, block, arguments, shared_bytes, stream);
}

template <class... P>
static inline Error_t PG_NAME(LaunchCooperativeKernel)(void (*kernel)(P...), dim3 grid, dim3 block, void** arguments, std::size_t shared_bytes = 0, Stream_t stream = nullptr) {
  return PG_NAME(LaunchCooperativeKernel)(port::handle_of(kernel), grid, block, arguments, shared_bytes, stream);
}

template <class Kernel>
static inline Error_t PG_NAME(FuncGetAttributes)(FuncAttributes* attributes, Kernel* kernel) {
  return PG_NAME(FuncGetAttributes)(attributes, port::handle_of(kernel));
}

template <class Kernel>
static inline Error_t PG_NAME(FuncSetAttribute)(Kernel* kernel, FuncAttribute attribute, int value) {
  return PG_NAME(FuncSetAttribute)(port::handle_of(kernel), attribute, value);
}

template <class Kernel>
static inline Error_t PG_NAME(FuncSetCacheConfig)(Kernel* kernel, FuncCache preference) {
  return PG_NAME(FuncSetCacheConfig)(port::handle_of(kernel), preference);
}

template <class Kernel>
static inline Error_t PG_NAME(FuncSetSharedMemConfig)(Kernel* kernel, SharedMemConfig banks) {
  return PG_NAME(FuncSetSharedMemConfig)(port::handle_of(kernel), banks);
}

template <class Kernel>
static inline Error_t PG_NAME(OccupancyMaxActiveBlocksPerMultiprocessor)(int* blocks, Kernel kernel, int threads, std::size_t shared_bytes) {
  return PG_NAME(OccupancyMaxActiveBlocksPerMultiprocessor)(blocks, port::handle_of(kernel), threads, shared_bytes);
}

template <class Kernel>
static inline Error_t PG_NAME(OccupancyMaxActiveBlocksPerMultiprocessorWithFlags)(int* blocks, Kernel kernel, int threads, std::size_t shared_bytes, unsigned flags) {
  return PG_NAME(OccupancyMaxActiveBlocksPerMultiprocessorWithFlags)(blocks, port::handle_of(kernel), threads, shared_bytes, flags);
}

/// The largest block, in whole warps, of those that put the most threads on a multiprocessor.
template <class SharedBytesFor, class Kernel>
static inline Error_t PG_NAME(OccupancyMaxPotentialBlockSizeVariableSMem)(int* least_grid, int* best_threads, Kernel kernel, SharedBytesFor shared_bytes_for, int thread_limit = 0) {
  int device = 0, warp = 0, units = 0, best_blocks = 0;
  FuncAttributes attributes{};
  Error_t error = PG_NAME(GetDevice)(&device);
  if (error == 0) error = PG_NAME(DeviceGetAttribute)(&warp, PG_WARP_SIZE, device);
  if (error == 0) error = PG_NAME(DeviceGetAttribute)(&units, PG_MULTIPROCESSORS, device);
  if (error == 0) error = PG_NAME(FuncGetAttributes)(&attributes, port::handle_of(kernel));
  *best_threads = 0;
  int threads = thread_limit > 0 ? std::min(thread_limit, attributes.maxThreadsPerBlock) : attributes.maxThreadsPerBlock;
  for (; error == 0 && threads > 0; threads = (threads - 1) / warp * warp) {
    int blocks = 0;
    error = PG_NAME(OccupancyMaxActiveBlocksPerMultiprocessor)(&blocks, port::handle_of(kernel), threads, shared_bytes_for(threads));
    if (blocks * threads <= best_blocks * *best_threads) continue;
    best_blocks = blocks;
    *best_threads = threads;
  }
  *least_grid = best_blocks * units;
  return error;
}

template <class Kernel>
static inline Error_t PG_NAME(OccupancyMaxPotentialBlockSize)(int* least_grid, int* best_threads, Kernel kernel, std::size_t shared_bytes = 0, int thread_limit = 0) {
  return PG_NAME(OccupancyMaxPotentialBlockSizeVariableSMem)(least_grid, best_threads, kernel, [=](int) { return shared_bytes; }, thread_limit);
}

// The one flag concerns a cache that changes no GPU's occupancy since Maxwell's.
template <class SharedBytesFor, class Kernel>
static inline Error_t PG_NAME(OccupancyMaxPotentialBlockSizeVariableSMemWithFlags)(int* least_grid, int* best_threads, Kernel kernel, SharedBytesFor shared_bytes_for, int thread_limit = 0, unsigned flags = 0) {
  if (flags > PG_NAME(OccupancyDisableCachingOverride)) return polygpu_invalid_value();
  return PG_NAME(OccupancyMaxPotentialBlockSizeVariableSMem)(least_grid, best_threads, kernel, shared_bytes_for, thread_limit);
}

template <class Kernel>
static inline Error_t PG_NAME(OccupancyMaxPotentialBlockSizeWithFlags)(int* least_grid, int* best_threads, Kernel kernel, std::size_t shared_bytes = 0, int thread_limit = 0, unsigned flags = 0) {
  return PG_NAME(OccupancyMaxPotentialBlockSizeVariableSMemWithFlags)(least_grid, best_threads, kernel, [=](int) { return shared_bytes; }, thread_limit, flags);
}

/// The most dynamic shared memory with which that many blocks still fit on a multiprocessor.
template <class Kernel>
static inline Error_t PG_NAME(OccupancyAvailableDynamicSMemPerBlock)(std::size_t* shared_bytes, Kernel kernel, int blocks, int threads) {
  if (shared_bytes == nullptr || blocks <= 0 || threads <= 0) return polygpu_invalid_value();
  FuncAttributes attributes{};
  Error_t error = PG_NAME(FuncGetAttributes)(&attributes, port::handle_of(kernel));
  int fitting = -1, too_many = attributes.maxDynamicSharedSizeBytes + 1;
  while (error == 0 && too_many - fitting > 1) {
    const int tried = fitting + (too_many - fitting) / 2;
    int resident = 0;
    error = PG_NAME(OccupancyMaxActiveBlocksPerMultiprocessor)(&resident, port::handle_of(kernel), threads, static_cast<std::size_t>(tried));
    if (resident >= blocks) {
      fitting = tried;
    } else {
      too_many = tried;
    }
  }
  if (error != 0) return error;
  if (fitting < 0) return polygpu_invalid_value();
  *shared_bytes = static_cast<std::size_t>(fitting);
  return error;
}

#include <polygpu/port/graph_calls.inc>
#include <polygpu/port/peer_boxes.inc>

inline Extent PG_MAKE(Extent)(std::size_t width, std::size_t height, std::size_t depth) { return {width, height, depth}; }
inline Pos PG_MAKE(Pos)(std::size_t x, std::size_t y, std::size_t z) { return {x, y, z}; }
inline PitchedPtr PG_MAKE(PitchedPtr)(void* memory, std::size_t pitch, std::size_t width, std::size_t height) {
  return {memory, pitch, width, height};
}

#undef PG_NAME
#undef PG_MAKE
#undef PG_PROPERTIES
#undef PG_WARP_SIZE
#undef PG_MULTIPROCESSORS
