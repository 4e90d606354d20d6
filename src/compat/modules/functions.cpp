// A function's attributes, and its occupancy.
#include "compat/modules/modules.hpp"
#include "compat/modules/platform.hpp"

using namespace polygpu::port::driver;

namespace {

int current_device_attribute(cudaDeviceAttr attribute) {
  int value = 0;
  check(cudaDeviceGetAttribute(&value, attribute, device_of(current_context())));
  return value;
}

bool is_about_clusters(CUfunction_attribute attribute) {
  return attribute >= CU_FUNC_ATTRIBUTE_CLUSTER_SIZE_MUST_BE_SET && attribute < CU_FUNC_ATTRIBUTE_MAX;
}

}  // namespace

CUresult cuFuncGetAttribute(int* value, CUfunction_attribute attribute, CUfunction function) {
  return run([&] {
    function = on_current_device(function);
    require(static_cast<unsigned>(attribute) < CU_FUNC_ATTRIBUTE_MAX);
    output(value) = is_about_clusters(attribute) ? 0 : platform::attribute_of(function, attribute);
  });
}

// All but the first are wishes, which change nothing here.
CUresult cuFuncSetAttribute(CUfunction function, CUfunction_attribute attribute, int value) {
  return run([&] {
    function = on_current_device(function);
    if (attribute == CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES) {
      require(value >= 0);
      platform::allow_dynamic_shared_bytes(function, value);
    } else if (attribute == CU_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT) {
      require(value >= CU_SHAREDMEM_CARVEOUT_DEFAULT && value <= CU_SHAREDMEM_CARVEOUT_MAX_SHARED);
    } else {
      require(is_about_clusters(attribute) && attribute != CU_FUNC_ATTRIBUTE_CLUSTER_SIZE_MUST_BE_SET);
    }
  });
}

CUresult cuFuncSetCacheConfig(CUfunction function, CUfunc_cache preference) {
  return run([&] {
    on_current_device(function);
    require(static_cast<unsigned>(preference) <= CU_FUNC_CACHE_PREFER_EQUAL);
  });
}

CUresult cuFuncGetModule(CUmodule* module, CUfunction function) {
  return run([&] {
    output(module) = facts_of<Functions>(function).module;
    require(*module != nullptr, CUDA_ERROR_NOT_FOUND);
  });
}

CUresult cuFuncGetParamInfo(CUfunction function, size_t index, size_t* offset, size_t* bytes) {
  return run([&] {
    const std::vector<platform::Parameter> parameters = platform::parameters_of(on_current_device(function));
    require(index < parameters.size());
    output(offset) = parameters[index].offset;
    if (bytes != nullptr) *bytes = parameters[index].bytes;
  });
}

CUresult cuOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks, CUfunction function, int threads,
                                                     size_t shared_bytes) {
  return cuOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(blocks, function, threads, shared_bytes, 0);
}

CUresult cuOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(int* blocks, CUfunction function, int threads,
                                                              size_t shared_bytes, unsigned flags) {
  return run([&] {
    function = on_current_device(function);
    require(threads > 0 && flags <= CU_OCCUPANCY_DISABLE_CACHING_OVERRIDE);
    output(blocks) = platform::resident_blocks(function, threads, shared_bytes);
  });
}

CUresult cuOccupancyMaxPotentialBlockSize(int* least_grid, int* best_threads, CUfunction function,
                                          CUoccupancyB2DSize shared_bytes_for, size_t shared_bytes,
                                          int thread_limit) {
  return cuOccupancyMaxPotentialBlockSizeWithFlags(least_grid, best_threads, function, shared_bytes_for,
                                                   shared_bytes, thread_limit, 0);
}

// The largest block of those that put the most threads on a multiprocessor.
CUresult cuOccupancyMaxPotentialBlockSizeWithFlags(int* least_grid, int* best_threads, CUfunction function,
                                                   CUoccupancyB2DSize shared_bytes_for, size_t shared_bytes,
                                                   int thread_limit, unsigned flags) {
  return run([&] {
    function = on_current_device(function);
    require(thread_limit >= 0 && flags <= CU_OCCUPANCY_DISABLE_CACHING_OVERRIDE);
    const int warp = current_device_attribute(cudaDevAttrWarpSize);
    int most = platform::attribute_of(function, CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK);
    if (thread_limit != 0) most = std::min(most, thread_limit);
    int best = 0, best_blocks = 0;
    for (int threads = most; threads > 0; threads = (threads - 1) / warp * warp) {
      const size_t bytes = shared_bytes_for != nullptr ? shared_bytes_for(threads) : shared_bytes;
      const int blocks = platform::resident_blocks(function, threads, bytes);
      if (blocks * threads <= best_blocks * best) continue;
      best = threads;
      best_blocks = blocks;
    }
    output(best_threads) = best;
    output(least_grid) = best_blocks * current_device_attribute(cudaDevAttrMultiProcessorCount);
  });
}

CUresult cuOccupancyAvailableDynamicSMemPerBlock(size_t* shared_bytes, CUfunction function, int blocks,
                                                 int threads) {
  return run([&] {
    function = on_current_device(function);
    require(blocks > 0 && threads > 0);
    const auto do_fit = [&](size_t bytes) {
      return platform::resident_blocks(function, threads, bytes) >= blocks;
    };
    require(do_fit(0));
    size_t enough = 0;
    auto most = static_cast<size_t>(
        platform::attribute_of(function, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES));
    while (enough < most) {
      const size_t middle = (enough + most + 1) / 2;
      if (do_fit(middle)) {
        enough = middle;
      } else {
        most = middle - 1;
      }
    }
    output(shared_bytes) = enough;
  });
}
