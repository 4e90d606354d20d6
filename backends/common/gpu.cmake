# What the backends for real GPUs share.
target_include_directories(polygpu
  PUBLIC "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/backends/${POLYGPU_BACKEND}/include>"
         "$<BUILD_INTERFACE:${CMAKE_CURRENT_LIST_DIR}/include>"
  PRIVATE backends/${POLYGPU_BACKEND})
target_sources(polygpu PRIVATE backends/common/gpu_blas.cpp backends/common/gpu_runtime.cpp)
