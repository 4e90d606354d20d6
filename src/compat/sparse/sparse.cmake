# cuSPARSE and hipSPARSE.
set(names_without_macros
  cusparseGetProperty cusparseSpMatSetAttribute # These have adapters.
  cusparseContext cusparseMatDescr cusparseSpMatDescr cusparseDnVecDescr cusparseDnMatDescr)
list(TRANSFORM names_without_macros APPEND "=")
rename_library(sparse HEADERS include/polygpu/port/sparse.hpp include/polygpu/port/sparse_types.hpp
  PREFIXES cusparse=hipsparse CUSPARSE_=HIPSPARSE_ EXCEPT ${names_without_macros})

if(platform STREQUAL "sim")
  add_ported_sources(sparse
    conversions.cpp dense_descriptors.cpp handles.cpp matrices.cpp product.cpp product_calls.cpp sparse_descriptors.cpp)
endif()
