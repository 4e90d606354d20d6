// The driver API's launches.
#include "compat/modules/modules.hpp"
#include "compat/modules/platform.hpp"

using namespace polygpu::port::driver;

namespace {

/// `extra` has keys, each followed by its value.
std::span<std::byte> argument_buffer_in(void** extra) {
  void* buffer = nullptr;
  std::size_t bytes = 0;
  for (; extra != nullptr && extra[0] != CU_LAUNCH_PARAM_END; extra += 2) {
    if (extra[0] == CU_LAUNCH_PARAM_BUFFER_POINTER) {
      buffer = extra[1];
    } else {
      require(extra[0] == CU_LAUNCH_PARAM_BUFFER_SIZE);
      bytes = output(static_cast<std::size_t*>(extra[1]));
    }
  }
  require(buffer != nullptr || bytes == 0);
  return {static_cast<std::byte*>(buffer), bytes};
}

void require_whole_clusters(const CUlaunchAttributeValue& value, dim3 grid) {
  for (const auto& [part, whole] :
       {std::pair(value.clusterDim.x, grid.x), std::pair(value.clusterDim.y, grid.y),
        std::pair(value.clusterDim.z, grid.z)})
    require(part != 0 && whole % part == 0, CUDA_ERROR_INVALID_CLUSTER_SIZE);
}

}  // namespace

// As in cudaLaunchKernelEx, the other attributes are only wishes, and the event is recorded when the kernel
// has ended.
CUresult cuLaunchKernelEx(const CUlaunchConfig* config, CUfunction function, void** arguments, void** extra) {
  return run([&] {
    require(config != nullptr && (config->attrs != nullptr || config->numAttrs == 0));
    function = on_current_device(function);
    platform::Launch launch{.grid = {config->gridDimX, config->gridDimY, config->gridDimZ},
                            .block = {config->blockDimX, config->blockDimY, config->blockDimZ},
                            .shared_bytes = config->sharedMemBytes,
                            .stream = runtime_stream(config->hStream),
                            .arguments = arguments,
                            .buffer = argument_buffer_in(extra)};
    require(arguments == nullptr || launch.buffer.empty());
    CUevent event = nullptr;
    for (const CUlaunchAttribute& attribute : std::span(config->attrs, config->numAttrs)) {
      const CUlaunchAttributeID id = attribute.id;
      require(static_cast<unsigned>(id) <= CU_LAUNCH_ATTRIBUTE_PRIORITY);
      if (id == CU_LAUNCH_ATTRIBUTE_COOPERATIVE) launch.is_cooperative = attribute.value.cooperative != 0;
      if (id == CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_EVENT) event = attribute.value.programmaticEvent.event;
      if (id == CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION) require_whole_clusters(attribute.value, launch.grid);
    }
    platform::launch(function, launch);
    if (event != nullptr) check(cudaEventRecord(event, launch.stream));
  });
}

CUresult cuLaunchKernel(CUfunction function, unsigned grid_x, unsigned grid_y, unsigned grid_z,
                        unsigned block_x, unsigned block_y, unsigned block_z, unsigned shared_bytes,
                        CUstream stream, void** arguments, void** extra) {
  const CUlaunchConfig config{grid_x,  grid_y,       grid_z, block_x, block_y,
                              block_z, shared_bytes, stream, nullptr, 0};
  return cuLaunchKernelEx(&config, function, arguments, extra);
}

CUresult cuLaunchCooperativeKernel(CUfunction function, unsigned grid_x, unsigned grid_y, unsigned grid_z,
                                   unsigned block_x, unsigned block_y, unsigned block_z,
                                   unsigned shared_bytes, CUstream stream, void** arguments) {
  CUlaunchAttribute together{};
  together.id = CU_LAUNCH_ATTRIBUTE_COOPERATIVE;
  together.value.cooperative = 1;
  const CUlaunchConfig config{grid_x,  grid_y,       grid_z, block_x,   block_y,
                              block_z, shared_bytes, stream, &together, 1};
  return cuLaunchKernelEx(&config, function, arguments, nullptr);
}
