# The complex numbers and the names of element types, which the vendors' libraries share.
rename_library(complex HEADERS include/polygpu/port/complex.hpp
  PREFIXES cuC=hipC cuFloat=hipFloat cuDouble=hipDouble make_cu=make_hip)
rename_library(data_types HEADERS include/polygpu/port/data_types.hpp
  PREFIXES cudaDataType=hipDataType CUDA_R_=HIP_R_ CUDA_C_=HIP_C_
  EXCEPT cudaDataType_t= CUDA_R_8F_E4M3= CUDA_R_8F_E5M2=)

if(platform STREQUAL "sim")
  add_ported_sources(numbers elements.cpp)
endif()
