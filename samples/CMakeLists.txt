include_directories(common)

set(launches alone)
if(TARGET polygpu::mpi)
  list(APPEND launches mpi)
endif()
foreach(launch IN LISTS launches)
  add_library(polygpu_ranks_${launch} OBJECT common/ranks_${launch}.cpp)
  target_link_libraries(polygpu_ranks_${launch} PUBLIC polygpu_program $<$<STREQUAL:${launch},mpi>:polygpu::mpi>)
  polygpu_enable_warnings(polygpu_ranks_${launch})
endforeach()

# The same for a program that also runs under mpiexec. common/ranks.hpp says why it is linked twice.
function(polygpu_add_program_for_ranks name)
  add_library(${name}_code OBJECT)
  polygpu_give_program_sources(${name}_code ${ARGN})
  foreach(launch IN LISTS launches)
    string(REPLACE -alone "" program ${name}-${launch})
    add_executable(${program})
    target_link_libraries(${program} PRIVATE ${name}_code polygpu_ranks_${launch})
  endforeach()
  if(TARGET ${name}-mpi)
    add_dependencies(${name} ${name}-mpi)
  endif()
endfunction()

polygpu_add_program_for_ranks(matmul matmul/main.cpp matmul/report.cpp matmul/process_group.cpp)
set_source_files_properties(matmul/report.cpp PROPERTIES COMPILE_OPTIONS -O0) # The JSON library is slow to optimize.
polygpu_add_program_for_ranks(training DEVICE training/main.cpp)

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
