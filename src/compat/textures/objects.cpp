// Texture and surface objects: each is the address of its descriptor in device memory.
#include "compat/textures/arrays.hpp"
#include "compat/textures/calls.hpp"
#include "compat/textures/descriptors.hpp"
#include "compat/textures/handles.hpp"

namespace polygpu::port::textures {
namespace {

// What each was made from.
struct TextureObject {
  int device;
  cudaResourceDesc resource;
  cudaTextureDesc sampling;
  cudaResourceViewDesc view;
};

struct SurfaceObject {
  int device;
  cudaResourceDesc resource;
};

template <class Object>
using Objects = HandleMap<unsigned long long, Object>;

/// On a stream of its own, so that it waits for none of the program's work.
cudaError_t upload(void* on_device, const Descriptor& descriptor) {
  cudaStream_t stream = nullptr;
  cudaError_t error = POLYGPU_PORT_NAME(StreamCreateWithFlags)(&stream, cudaStreamNonBlocking);
  if (error != cudaSuccess) return error;
  error = POLYGPU_PORT_NAME(MemcpyAsync)(on_device, &descriptor, sizeof descriptor, cudaMemcpyHostToDevice,
                                         stream);
  if (error == cudaSuccess) error = POLYGPU_PORT_NAME(StreamSynchronize)(stream);
  static_cast<void>(POLYGPU_PORT_NAME(StreamDestroy)(stream));
  return error;
}

template <class Object>
unsigned long long create_object(const Descriptor& descriptor, const Object& object) {
  void* on_device = nullptr;
  check(POLYGPU_PORT_NAME(Malloc)(&on_device, sizeof descriptor));
  const cudaError_t error = upload(on_device, descriptor);
  if (error != cudaSuccess) static_cast<void>(POLYGPU_PORT_NAME(Free)(on_device));
  check(error);
  const auto handle = reinterpret_cast<std::uintptr_t>(on_device);
  Objects<Object>::instance().add(handle, object);
  return handle;
}

/// As in CUDA, a handle that is no object is no error.
template <class Object>
void destroy_object(unsigned long long handle) {
  // It leaves the table first, since another thread's next object may get its address.
  if (!Objects<Object>::instance().remove(handle)) return;
  check(POLYGPU_PORT_NAME(Free)(reinterpret_cast<void*>(handle)));  // NOLINT(performance-no-int-to-ptr)
}

template <class Object>
Object object_of(unsigned long long handle) {
  if (const auto found = Objects<Object>::instance().find(handle)) return *found;
  throw Failure{cudaErrorInvalidValue, "the object is null, or has been destroyed"};
}

}  // namespace

void forget_current_device() noexcept {
  int device = 0;
  if (POLYGPU_PORT_NAME(GetDevice)(&device) != cudaSuccess) return;
  forget_arrays_of(device);
  Objects<TextureObject>::instance().remove_all_of(device);
  Objects<SurfaceObject>::instance().remove_all_of(device);
}

}  // namespace polygpu::port::textures

namespace polygpu::port::cuda_dialect {

Error_t cudaCreateTextureObject(cudaTextureObject_t* texture, const cudaResourceDesc* resource,
                                const cudaTextureDesc* sampling, const cudaResourceViewDesc* view) {
  using namespace textures;
  return run(__func__, [&] {
    require(texture != nullptr && resource != nullptr);
    require(sampling != nullptr, "the cudaTextureDesc is null", cudaErrorInvalidResourceHandle);
    const TextureObject object{current_device(), *resource, *sampling,
                               view != nullptr ? *view : cudaResourceViewDesc{}};
    *texture = create_object(texture_descriptor(*resource, *sampling, view), object);
  });
}

Error_t cudaDestroyTextureObject(cudaTextureObject_t texture) {
  using namespace textures;
  return run(__func__, [&] { destroy_object<TextureObject>(texture); });
}

Error_t cudaGetTextureObjectResourceDesc(cudaResourceDesc* resource, cudaTextureObject_t texture) {
  using namespace textures;
  return run(__func__, [&] { required(resource) = object_of<TextureObject>(texture).resource; });
}

Error_t cudaGetTextureObjectTextureDesc(cudaTextureDesc* sampling, cudaTextureObject_t texture) {
  using namespace textures;
  return run(__func__, [&] { required(sampling) = object_of<TextureObject>(texture).sampling; });
}

Error_t cudaGetTextureObjectResourceViewDesc(cudaResourceViewDesc* view, cudaTextureObject_t texture) {
  using namespace textures;
  return run(__func__, [&] { required(view) = object_of<TextureObject>(texture).view; });
}

Error_t cudaCreateSurfaceObject(cudaSurfaceObject_t* surface, const cudaResourceDesc* resource) {
  using namespace textures;
  return run(__func__, [&] {
    require(surface != nullptr && resource != nullptr);
    *surface = create_object(surface_descriptor(*resource), SurfaceObject{current_device(), *resource});
  });
}

Error_t cudaDestroySurfaceObject(cudaSurfaceObject_t surface) {
  using namespace textures;
  return run(__func__, [&] { destroy_object<SurfaceObject>(surface); });
}

Error_t cudaGetSurfaceObjectResourceDesc(cudaResourceDesc* resource, cudaSurfaceObject_t surface) {
  using namespace textures;
  return run(__func__, [&] { required(resource) = object_of<SurfaceObject>(surface).resource; });
}

Error_t cudaDeviceGetTexture1DLinearMaxWidth(std::size_t* texels, const cudaChannelFormatDesc* channels,
                                             int device) {
  using namespace textures;
  return run(__func__, [&] {
    require_device(device);
    required(texels) = max_linear_texels(format_of(required(channels)));
  });
}

}  // namespace polygpu::port::cuda_dialect
