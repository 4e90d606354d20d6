include_directories(common)

polygpu_add_launch_code(polygpu_ranks common/ranks)

polygpu_add_program_for_ranks(matmul polygpu_ranks matmul/main.cpp matmul/report.cpp matmul/process_group.cpp)
set_source_files_properties(matmul/report.cpp PROPERTIES COMPILE_OPTIONS -O0) # The JSON library is slow to optimize.
foreach(name IN ITEMS particles poisson training)
  polygpu_add_program_for_ranks(${name} polygpu_ranks DEVICE ${name}/main.cpp)
endforeach()

polygpu_find_stb()
add_library(polygpu_picture STATIC common/picture.cpp)
target_link_libraries(polygpu_picture PRIVATE polygpu_program stb::stb)
target_compile_features(polygpu_picture PRIVATE cxx_std_20)
target_compile_options(polygpu_picture PRIVATE -O1)

foreach(name IN ITEMS heat images monte_carlo tempering video)
  polygpu_add_program(${name} DEVICE ${name}/main.cpp)
  target_link_libraries(${name} PRIVATE polygpu_picture)
endforeach()
target_sources(video PRIVATE video/y4m.cpp)

add_subdirectory(ported-cuda)
add_subdirectory(ported-hip)
