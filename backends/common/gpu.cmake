# What the backends for real GPUs share.
target_sources(polygpu PRIVATE backends/common/gpu_blas.cpp backends/common/gpu_blas_lt.cpp backends/common/gpu_collectives.cpp backends/common/gpu_runtime.cpp)
