// The calls that HIP has and CUDA's runtime lacks, made from those that both have. hip_dialect.hpp includes this
// inside its namespace.

template <class T>
static inline Error_t hipHostMalloc(T** memory, std::size_t bytes, unsigned flags = hipHostMallocDefault) {
  return hipHostAlloc(memory, bytes, flags);
}

static inline Error_t hipInit(unsigned flags) {
  if (flags != 0) return hipErrorInvalidValue;
  int count = 0;
  return hipGetDeviceCount(&count);
}

/// Calls `read` with the device's properties, if it has them and the caller's outputs are usable.
template <class Read>
static inline Error_t polygpu_with_properties(int device, bool are_outputs_usable, Read read) {
  hipDeviceProp_t properties;
  const Error_t error = hipGetDeviceProperties(&properties, device);
  if (error != hipSuccess) return error;
  if (!are_outputs_usable) return hipErrorInvalidValue;
  read(properties);
  return hipSuccess;
}

static inline Error_t hipDeviceGet(hipDevice_t* device, int ordinal) {
  return polygpu_with_properties(ordinal, device != nullptr, [&](const Properties&) { *device = ordinal; });
}

static inline Error_t hipDeviceGetName(char* name, int length, hipDevice_t device) {
  return polygpu_with_properties(device, name != nullptr && length > 0, [&](const Properties& all) {
    const std::size_t kept = std::min(strlen(all.name), static_cast<std::size_t>(length) - 1);
    memcpy(name, all.name, kept);
    name[kept] = '\0';
  });
}

static inline Error_t hipDeviceGetUuid(hipUUID* uuid, hipDevice_t device) {
  return polygpu_with_properties(device, uuid != nullptr, [&](const Properties& all) { *uuid = all.uuid; });
}

static inline Error_t hipDeviceTotalMem(std::size_t* bytes, hipDevice_t device) {
  return polygpu_with_properties(device, bytes != nullptr, [&](const Properties& all) { *bytes = all.totalGlobalMem; });
}

static inline Error_t hipDeviceComputeCapability(int* major, int* minor, hipDevice_t device) {
  return polygpu_with_properties(device, major != nullptr && minor != nullptr, [&](const Properties& all) {
    *major = all.major;
    *minor = all.minor;
  });
}

static inline Error_t hipMemAllocPitch(hipDeviceptr_t* memory, std::size_t* pitch, std::size_t row_bytes,
                                       std::size_t rows, unsigned element_bytes) {
  const bool is_element = element_bytes == 4 || element_bytes == 8 || element_bytes == 16;
  if (row_bytes == 0 || rows == 0 || !is_element) return hipErrorInvalidValue;
  return hipMallocPitch(memory, pitch, row_bytes, rows);
}

static inline Error_t hipMemcpyWithStream(void* to, const void* from, std::size_t bytes, MemcpyKind kind,
                                          Stream_t stream) {
  const Error_t error = hipMemcpyAsync(to, from, bytes, kind, stream);
  if (error != hipSuccess) return error;
  return hipStreamSynchronize(stream);
}

#define POLYGPU_DIRECTED_COPY(name, kind)                                                             \
  static inline Error_t name(void* to, const void* from, std::size_t bytes) {                         \
    return hipMemcpy(to, from, bytes, kind);                                                          \
  }                                                                                                   \
  static inline Error_t name##Async(void* to, const void* from, std::size_t bytes, Stream_t stream) { \
    return hipMemcpyAsync(to, from, bytes, kind, stream);                                             \
  }
POLYGPU_DIRECTED_COPY(hipMemcpyHtoD, hipMemcpyHostToDevice)
POLYGPU_DIRECTED_COPY(hipMemcpyDtoH, hipMemcpyDeviceToHost)
POLYGPU_DIRECTED_COPY(hipMemcpyDtoD, hipMemcpyDeviceToDevice)
#undef POLYGPU_DIRECTED_COPY

static inline Error_t hipMemsetD8(void* memory, unsigned char value, std::size_t count) {
  return hipMemset(memory, value, count);
}

static inline Error_t hipMemsetD8Async(void* memory, unsigned char value, std::size_t count,
                                       Stream_t stream = nullptr) {
  return hipMemsetAsync(memory, value, count, stream);
}

/// Fills `count` elements with `value`. The runtime fills only bytes, so the elements are taken as the rows of a
/// matrix, and each of its columns is filled in turn. With no `stream` it returns as hipMemset does.
template <class Element>
static inline Error_t polygpu_fill_elements(void* memory, Element value, std::size_t count, const Stream_t* stream) {
  constexpr std::size_t size = sizeof value;
  unsigned char bytes[size];
  memcpy(bytes, &value, size);
  if (count > SIZE_MAX / size) return hipErrorInvalidValue;
  const bool is_one_byte_repeated = memcmp(bytes, bytes + 1, size - 1) == 0;
  if (is_one_byte_repeated || memory == nullptr) {
    if (stream != nullptr) return hipMemsetAsync(memory, bytes[0], count * size, *stream);
    return hipMemset(memory, bytes[0], count * size);
  }
  // The whole range goes first, so that one that is too long is refused before anything is written.
  const Error_t refusal = hipMemsetAsync(memory, bytes[0], count * size, stream != nullptr ? *stream : nullptr);
  if (refusal != hipSuccess) return refusal;
  for (std::size_t column = 1; column < size; ++column) {
    const Error_t error = hipMemset2DAsync(static_cast<char*>(memory) + column, size, bytes[column], 1, count,
                                           stream != nullptr ? *stream : nullptr);
    if (error != hipSuccess) return error;
  }
  // The first byte is filled again only to wait as hipMemset does.
  return stream != nullptr ? hipSuccess : hipMemset(memory, bytes[0], 1);
}

static inline Error_t hipMemsetD16(void* memory, unsigned short value, std::size_t count) {
  return polygpu_fill_elements(memory, value, count, nullptr);
}

static inline Error_t hipMemsetD16Async(void* memory, unsigned short value, std::size_t count,
                                        Stream_t stream = nullptr) {
  return polygpu_fill_elements(memory, value, count, &stream);
}

static inline Error_t hipMemsetD32(void* memory, int value, std::size_t count) {
  return polygpu_fill_elements(memory, value, count, nullptr);
}

static inline Error_t hipMemsetD32Async(void* memory, int value, std::size_t count, Stream_t stream = nullptr) {
  return polygpu_fill_elements(memory, value, count, &stream);
}

static inline Error_t hipStreamGetCaptureInfo(Stream_t stream, StreamCaptureStatus* status, unsigned long long* id) {
  return hipStreamGetCaptureInfo_v2(stream, status, id);
}
