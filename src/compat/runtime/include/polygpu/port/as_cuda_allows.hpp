// Arguments that CUDA accepts and HIP refuses, as does the simulator when it stands for AMD. In CUDA code, a
// function here takes the place of the target's.
#pragma once

#include <polygpu/port/target.hpp>

namespace polygpu::port::as_cuda_allows {

inline Error_t POLYGPU_PORT_NAME(StreamGetFlags)(Stream_t stream, unsigned* flags) {
  if (stream != nullptr || flags == nullptr) return ::POLYGPU_PORT_NAME(StreamGetFlags)(stream, flags);
  *flags = POLYGPU_PORT_NAME(StreamDefault);
  return POLYGPU_PORT_NAME(Success);
}

inline Error_t POLYGPU_PORT_NAME(MallocManaged)(void** memory, std::size_t bytes, unsigned flags) {
  if (bytes == 0) return ::POLYGPU_PORT_NAME(Malloc)(memory, 0);
  return ::POLYGPU_PORT_NAME(MallocManaged)(memory, bytes, flags);
}

inline Error_t POLYGPU_PORT_NAME(FreeAsync)(void* memory, Stream_t stream) {
  if (memory == nullptr) return POLYGPU_PORT_NAME(Success);
  return ::POLYGPU_PORT_NAME(FreeAsync)(memory, stream);
}

/// Names the direction of a copy between a symbol and `other_end`, if `kind` leaves that to the pointers.
inline MemcpyKind spelled_out(MemcpyKind kind, const void* other_end, MemcpyKind with_host) {
  if (kind != POLYGPU_PORT_NAME(MemcpyDefault)) return kind;
  PointerFacts facts{};
  const bool is_on_device =
      read_pointer(facts, other_end) == 0 && facts.type == POLYGPU_PORT_NAME(MemoryTypeDevice);
  return is_on_device ? POLYGPU_PORT_NAME(MemcpyDeviceToDevice) : with_host;
}

inline Error_t POLYGPU_PORT_NAME(MemcpyToSymbol)(const void* symbol, const void* from, std::size_t bytes,
                                                 std::size_t offset, MemcpyKind kind) {
  kind = spelled_out(kind, from, POLYGPU_PORT_NAME(MemcpyHostToDevice));
  return ::POLYGPU_PORT_NAME(MemcpyToSymbol)(symbol, from, bytes, offset, kind);
}

inline Error_t POLYGPU_PORT_NAME(MemcpyToSymbolAsync)(const void* symbol, const void* from, std::size_t bytes,
                                                      std::size_t offset, MemcpyKind kind, Stream_t stream) {
  kind = spelled_out(kind, from, POLYGPU_PORT_NAME(MemcpyHostToDevice));
  return ::POLYGPU_PORT_NAME(MemcpyToSymbolAsync)(symbol, from, bytes, offset, kind, stream);
}

inline Error_t POLYGPU_PORT_NAME(MemcpyFromSymbol)(void* to, const void* symbol, std::size_t bytes,
                                                   std::size_t offset, MemcpyKind kind) {
  kind = spelled_out(kind, to, POLYGPU_PORT_NAME(MemcpyDeviceToHost));
  return ::POLYGPU_PORT_NAME(MemcpyFromSymbol)(to, symbol, bytes, offset, kind);
}

inline Error_t POLYGPU_PORT_NAME(MemcpyFromSymbolAsync)(void* to, const void* symbol, std::size_t bytes,
                                                        std::size_t offset, MemcpyKind kind,
                                                        Stream_t stream) {
  kind = spelled_out(kind, to, POLYGPU_PORT_NAME(MemcpyDeviceToHost));
  return ::POLYGPU_PORT_NAME(MemcpyFromSymbolAsync)(to, symbol, bytes, offset, kind, stream);
}

}  // namespace polygpu::port::as_cuda_allows
