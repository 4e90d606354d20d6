# Reads C++ source for the rewriter and for polygpu-port.
add_library(polygpu_source OBJECT code.cpp expressions.cpp lexer.cpp outline.cpp parameters.cpp scopes.cpp statements.cpp)
set_target_properties(polygpu_source PROPERTIES POSITION_INDEPENDENT_CODE ON)
target_include_directories(polygpu_source PUBLIC ../..)
target_compile_features(polygpu_source PUBLIC cxx_std_20)
target_compile_options(polygpu_source PRIVATE -O2)
polygpu_enable_warnings(polygpu_source)
polygpu_unite_folders(polygpu_source)
