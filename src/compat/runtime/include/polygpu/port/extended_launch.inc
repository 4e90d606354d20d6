// cudaLaunchKernelEx, on the plain launches. It is included inside the CUDA dialect's namespace.

struct cudaLaunchAttribute {
  cudaLaunchAttributeID id;
  cudaLaunchAttributeValue val;
};

struct cudaLaunchConfig_t {
  dim3 gridDim;
  dim3 blockDim;
  std::size_t dynamicSmemBytes;
  Stream_t stream;
  cudaLaunchAttribute* attrs;
  unsigned numAttrs;
};

/// A priority, a window in the cache and an early start are only wishes. The event is recorded when the kernel has ended.
static inline Error_t cudaLaunchKernelExC(const cudaLaunchConfig_t* config, const void* kernel, void** arguments) {
  const auto refuse = [](Error_t error) { return polygpu_call([=] { return error; }); };
  if (config == nullptr || (config->attrs == nullptr && config->numAttrs != 0)) return refuse(cudaErrorInvalidValue);
  const dim3 grid = config->gridDim;
  bool is_cooperative = false;
  Event_t event = nullptr;
  for (unsigned i = 0; i < config->numAttrs; ++i) {
    const cudaLaunchAttributeID id = config->attrs[i].id;
    const cudaLaunchAttributeValue& value = config->attrs[i].val;
    if (id == cudaLaunchAttributeCooperative) is_cooperative = value.cooperative != 0;
    if (id == cudaLaunchAttributeProgrammaticEvent) event = value.programmaticEvent.event;
    if (id != cudaLaunchAttributeClusterDimension) continue;
    const auto divides = [](unsigned part, unsigned whole) { return part != 0 && whole % part == 0; };
    if (!divides(value.clusterDim.x, grid.x) || !divides(value.clusterDim.y, grid.y) || !divides(value.clusterDim.z, grid.z))
      return refuse(cudaErrorInvalidClusterSize);
  }
  const Error_t error =
      is_cooperative ? cudaLaunchCooperativeKernel(kernel, grid, config->blockDim, arguments, config->dynamicSmemBytes, config->stream)
                     : cudaLaunchKernel(kernel, grid, config->blockDim, arguments, config->dynamicSmemBytes, config->stream);
  return error == cudaSuccess && event != nullptr ? cudaEventRecord(event, config->stream) : error;
}

template <class... Parameters, class... Arguments>
static inline Error_t cudaLaunchKernelEx(const cudaLaunchConfig_t* config, void (*kernel)(Parameters...), Arguments&&... arguments) {
  const auto launch_converted = [&](Parameters... converted) {
    void* addresses[] = {const_cast<void*>(port::address_of(converted))..., nullptr};
    return cudaLaunchKernelExC(config, port::handle_of(kernel), addresses);
  };
  return launch_converted(std::forward<Arguments>(arguments)...);
}
