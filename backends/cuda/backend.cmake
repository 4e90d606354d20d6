set_property(GLOBAL PROPERTY POLYGPU_PLATFORM cuda)
include(backends/common/gpu.cmake)
include(backends/cuda/nvidia.cmake)

# The fused kernel needs instructions that only sm_90a has, and is used on that architecture alone.
add_library(polygpu_hopper OBJECT backends/cuda/split_product.cu)
set_target_properties(polygpu_hopper PROPERTIES CUDA_ARCHITECTURES OFF CUDA_STANDARD 20 POSITION_INDEPENDENT_CODE ON)
target_compile_options(polygpu_hopper PRIVATE -gencode=arch=compute_90a,code=sm_90a --expt-relaxed-constexpr)
target_include_directories(polygpu_hopper PRIVATE $<TARGET_PROPERTY:polygpu,INCLUDE_DIRECTORIES>)
polygpu_enable_warnings(polygpu_hopper)
target_sources(polygpu PRIVATE $<TARGET_OBJECTS:polygpu_hopper>)
