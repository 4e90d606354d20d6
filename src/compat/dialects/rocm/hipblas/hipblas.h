// hipBLAS's own header, and then the name that hipBLAS 3 dropped.
#pragma once

#include_next <hipblas/hipblas.h>

#if defined(hipblasVersionMajor) && hipblasVersionMajor >= 3
typedef hipDataType hipblasDatatype_t;
#endif
