# The drivers are the same for every backend: cmake/Compilers.cmake writes down what differs. They only start other
# programs, so they are not optimized.
add_library(polygpu_driver OBJECT
  build.cpp for_amd.cpp for_nvidia.cpp for_simulator.cpp hipcc_command.cpp nvcc_command.cpp package.cpp toolchain.cpp words.cpp)
target_link_libraries(polygpu_driver PUBLIC polygpu_os)
target_compile_options(polygpu_driver PRIVATE -O0)
polygpu_enable_warnings(polygpu_driver)
polygpu_unite_folders(polygpu_driver)

foreach(compiler IN ITEMS nvcc hipcc)
  add_executable(polygpu-${compiler} ${compiler}_main.cpp)
  target_link_libraries(polygpu-${compiler} PRIVATE polygpu_driver polygpu_os)
  target_compile_options(polygpu-${compiler} PRIVATE -O0)
  polygpu_enable_warnings(polygpu-${compiler})
endforeach()
