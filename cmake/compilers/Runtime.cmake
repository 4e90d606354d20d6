# What a program gets for -lcudart or -lamdhip64. It sets `runtime_script`, a linker script that stands in compilers/lib
# under those names. Builds link them with any compiler and no options of ours, so the script alone must do.

if(NOT platform STREQUAL "sim")
  set(always "\"../../${library}\" -lstdc++ -lm -ldl -lpthread")
  if(platform STREQUAL "hip")
    string(APPEND always " \"${POLYGPU_HIP_LIBRARY}\"")
    # Device files are clang's, and so call its own OpenMP library, whatever links them.
    file(REAL_PATH "${CMAKE_HIP_COMPILER}" clang)
    cmake_path(GET clang PARENT_PATH clang_folder)
    find_library(POLYGPU_omp_LIBRARY omp PATHS "${clang_folder}/../lib" NO_DEFAULT_PATH)
  else()
    get_target_property(cudart ${cuda_runtime} IMPORTED_LOCATION)
    string(APPEND always " \"${cudart}\" -lrt")
  endif()
  get_target_property(if_called polygpu::porting INTERFACE_LINK_LIBRARIES)
  list(APPEND if_called "${POLYGPU_omp_LIBRARY}")
  list(FILTER if_called INCLUDE REGEX "^/")
  list(TRANSFORM if_called REPLACE "^.+$" "AS_NEEDED(\"\\0\")")
  list(JOIN if_called " " if_called)
  set(runtime_script "GROUP(${always} ${if_called})\n")
  return()
endif()

if(BUILD_SHARED_LIBS)
  set(runtime_script "INPUT(../../${library})\n")
  return()
endif()

# The simulator is a shared library here, so that all the libraries of a process see one machine. It has no SONAME: a
# program then keeps its path, and starts without LD_LIBRARY_PATH even if it asked for the static runtime.
set(generated "${PROJECT_BINARY_DIR}/runtime")
file(CONFIGURE OUTPUT "${generated}/exports.map" CONTENT
  "{ global: *polygpu*; __tsan_*; __ubsan_*; __wrap_*; pthread_*; sem_*; local: *; };\n")
file(CONFIGURE OUTPUT "${generated}/empty.cpp" CONTENT "// All of the shared runtime comes from the static library.\n")
add_library(polygpu_runtime SHARED "${generated}/empty.cpp")
set_target_properties(polygpu_runtime PROPERTIES OUTPUT_NAME polygpu-${flavour} NO_SONAME TRUE INSTALL_RPATH_USE_LINK_PATH TRUE)
target_link_libraries(polygpu_runtime PRIVATE -Wl,--whole-archive polygpu -Wl,--no-whole-archive)
target_link_options(polygpu_runtime PRIVATE "LINKER:--version-script=${generated}/exports.map")
add_dependencies(polygpu-compilers polygpu_runtime)
install(TARGETS polygpu_runtime DESTINATION "${compilers_dir}/lib" OPTIONAL)
set(runtime_script "INPUT(libpolygpu-${flavour}.so)\n")
if(NOT POLYGPU_CHECK)
  return()
endif()

# The checker must see calls such as memcpy and pthread_create, and a script cannot ask for --wrap. So it links an
# object of jumps to the checker's hooks, and gives those the functions' names in the program or library being linked.
string(REGEX MATCHALL "--wrap=[A-Za-z0-9_]+" wrapped "${library_link_options}")
list(TRANSFORM wrapped REPLACE "^--wrap=" "")
set(jump_to "jmp @target@\\100PLT") # \100 is an at sign
if(CMAKE_SYSTEM_PROCESSOR MATCHES "^(aarch64|arm64)$")
  set(jump_to "b @target@")
endif()
set(jumps "")
macro(add_jump name visibility function)
  set(target __wrap_${function})
  string(CONFIGURE "${jump_to}" instruction @ONLY)
  string(APPEND jumps "asm(\".text; .weak ${name}; .${visibility} ${name}; .type ${name}, %function; ${name}: ${instruction}\");\n")
endmacro()

string(PREPEND runtime_script "INPUT(checker-jumps.o)\n")
foreach(function IN LISTS wrapped)
  add_jump(polygpu_jump_to_${function} hidden ${function})
  # A program's own definition, of operator new for one, is left alone.
  string(APPEND runtime_script "PROVIDE_HIDDEN(${function} = polygpu_jump_to_${function});\n")
endforeach()
# These are exported, since they must be found before the C library's even if the runtime is loaded after it.
foreach(function IN LISTS interposed_thread_functions)
  add_jump(${function} protected ${function})
  target_link_options(polygpu_runtime PRIVATE "LINKER:--defsym=__wrap_${function}=${function}")
endforeach()
file(CONFIGURE OUTPUT "${generated}/jumps.cpp" CONTENT "@jumps@" @ONLY)
add_library(polygpu_jumps OBJECT "${generated}/jumps.cpp")
add_dependencies(polygpu-compilers polygpu_jumps)
install(FILES $<TARGET_OBJECTS:polygpu_jumps> DESTINATION "${compilers_dir}/lib" RENAME checker-jumps.o OPTIONAL)
target_link_libraries(polygpu_runtime PRIVATE gomp)
