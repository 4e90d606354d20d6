# What later releases must keep. The flags and the JSON fields are in interface_test.cpp.
enable_language(C)
add_executable(public-names c_names.c)
set_target_properties(public-names PROPERTIES C_STANDARD 99 C_EXTENSIONS OFF CUDA_SEPARABLE_COMPILATION OFF)
polygpu_add_sources(public-names cpp_names.cpp)
set_property(SOURCE c_names.c PROPERTY COMPILE_OPTIONS -Wall -pedantic-errors)
add_test(NAME public-names COMMAND public-names)
