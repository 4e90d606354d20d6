// The routines that cuBLAS and hipBLAS share. Each takes a handle before the parameters given here.
//
// A row has a family, which is the simulator's function for all its names; the names, for float, double, complex and
// double complex, or for the two that are real or complex; the parameters; and the same as arguments. `Number` is a
// name's type of element, and `RealPart` the real type that goes with it.
//
// Define PG_ROUTINE(types, family, name, parameters, arguments) and include this file, which undefines it again.
// `types` is the namespace that has those two types. In it, PG_IF_CLASSIC keeps its text only for the routines that
// cuBLAS also spells with _v2, and PG_IF_PRODUCT tells the matrix products from the rest.
#define PG_REAL(family, s, d, parameters, arguments) \
  PG_ROUTINE(in_float, family, s, parameters, arguments) PG_ROUTINE(in_double, family, d, parameters, arguments)
#define PG_COMPLEX(family, c, z, parameters, arguments) \
  PG_ROUTINE(in_complex, family, c, parameters, arguments) PG_ROUTINE(in_double_complex, family, z, parameters, arguments)
#define PG_ALL(family, s, d, c, z, parameters, arguments) \
  PG_REAL(family, s, d, parameters, arguments) PG_COMPLEX(family, c, z, parameters, arguments)
#define PG_NARROW(family, name, parameters, arguments) PG_ROUTINE(in_half, family, name, parameters, arguments)
#define PG_UNTYPED(family, name, parameters, arguments) PG_ROUTINE(in_any_type, family, name, parameters, arguments)

#define PG_IF_CLASSIC(...) __VA_ARGS__
#define PG_IF_PRODUCT(then, otherwise) otherwise

// Level 1
PG_ALL(index_of_extreme, Isamax, Idamax, Icamax, Izamax, (int n, const Number* x, int incx, int* result), (n, x, incx, result))
PG_ALL(index_of_extreme, Isamin, Idamin, Icamin, Izamin, (int n, const Number* x, int incx, int* result), (n, x, incx, result))
PG_ALL(norm, Sasum, Dasum, Scasum, Dzasum, (int n, const Number* x, int incx, RealPart* result), (n, x, incx, result))
PG_ALL(norm, Snrm2, Dnrm2, Scnrm2, Dznrm2, (int n, const Number* x, int incx, RealPart* result), (n, x, incx, result))
PG_ALL(axpy, Saxpy, Daxpy, Caxpy, Zaxpy, (int n, const Number* alpha, const Number* x, int incx, Number* y, int incy), (n, alpha, x, incx, y, incy))
PG_ALL(copy, Scopy, Dcopy, Ccopy, Zcopy, (int n, const Number* x, int incx, Number* y, int incy), (n, x, incx, y, incy))
PG_ALL(swap, Sswap, Dswap, Cswap, Zswap, (int n, Number* x, int incx, Number* y, int incy), (n, x, incx, y, incy))
PG_REAL(dot, Sdot, Ddot, (int n, const Number* x, int incx, const Number* y, int incy, Number* result), (n, x, incx, y, incy, result))
PG_COMPLEX(dot, Cdotu, Zdotu, (int n, const Number* x, int incx, const Number* y, int incy, Number* result), (n, x, incx, y, incy, result))
PG_COMPLEX(dot, Cdotc, Zdotc, (int n, const Number* x, int incx, const Number* y, int incy, Number* result), (n, x, incx, y, incy, result))
PG_ALL(scal, Sscal, Dscal, Cscal, Zscal, (int n, const Number* alpha, Number* x, int incx), (n, alpha, x, incx))
PG_COMPLEX(scal, Csscal, Zdscal, (int n, const RealPart* alpha, Number* x, int incx), (n, alpha, x, incx))
PG_ALL(rot, Srot, Drot, Crot, Zrot,
  (int n, Number* x, int incx, Number* y, int incy, const RealPart* c, const Number* s),
  (n, x, incx, y, incy, c, s))
PG_COMPLEX(rot, Csrot, Zdrot, (int n, Number* x, int incx, Number* y, int incy, const RealPart* c, const RealPart* s), (n, x, incx, y, incy, c, s))
PG_ALL(rotg, Srotg, Drotg, Crotg, Zrotg, (Number* a, Number* b, RealPart* c, Number* s), (a, b, c, s))
PG_REAL(rotm, Srotm, Drotm, (int n, Number* x, int incx, Number* y, int incy, const Number* param), (n, x, incx, y, incy, param))
PG_REAL(rotmg, Srotmg, Drotmg, (Number* d1, Number* d2, Number* x1, const Number* y1, Number* param), (d1, d2, x1, y1, param))

// Level 2
PG_ALL(gemv, Sgemv, Dgemv, Cgemv, Zgemv,
  (Operation op, int m, int n, const Number* alpha, const Number* a, int lda, const Number* x, int incx, const Number* beta, Number* y,
   int incy),
  (op, m, n, alpha, a, lda, x, incx, beta, y, incy))
PG_ALL(gbmv, Sgbmv, Dgbmv, Cgbmv, Zgbmv,
  (Operation op, int m, int n, int kl, int ku, const Number* alpha, const Number* a, int lda, const Number* x, int incx, const Number* beta,
   Number* y, int incy),
  (op, m, n, kl, ku, alpha, a, lda, x, incx, beta, y, incy))
PG_ALL(symv, Ssymv, Dsymv, Csymv, Zsymv,
  (Fill fill, int n, const Number* alpha, const Number* a, int lda, const Number* x, int incx, const Number* beta, Number* y, int incy),
  (fill, n, alpha, a, lda, x, incx, beta, y, incy))
PG_COMPLEX(symv, Chemv, Zhemv,
  (Fill fill, int n, const Number* alpha, const Number* a, int lda, const Number* x, int incx, const Number* beta, Number* y, int incy),
  (fill, n, alpha, a, lda, x, incx, beta, y, incy))
PG_REAL(sbmv, Ssbmv, Dsbmv,
  (Fill fill, int n, int k, const Number* alpha, const Number* a, int lda, const Number* x, int incx, const Number* beta, Number* y,
   int incy),
  (fill, n, k, alpha, a, lda, x, incx, beta, y, incy))
PG_COMPLEX(sbmv, Chbmv, Zhbmv,
  (Fill fill, int n, int k, const Number* alpha, const Number* a, int lda, const Number* x, int incx, const Number* beta, Number* y,
   int incy),
  (fill, n, k, alpha, a, lda, x, incx, beta, y, incy))
PG_REAL(spmv, Sspmv, Dspmv,
  (Fill fill, int n, const Number* alpha, const Number* a, const Number* x, int incx, const Number* beta, Number* y, int incy),
  (fill, n, alpha, a, x, incx, beta, y, incy))
PG_COMPLEX(spmv, Chpmv, Zhpmv,
  (Fill fill, int n, const Number* alpha, const Number* a, const Number* x, int incx, const Number* beta, Number* y, int incy),
  (fill, n, alpha, a, x, incx, beta, y, incy))
PG_ALL(trmv, Strmv, Dtrmv, Ctrmv, Ztrmv,
  (Fill fill, Operation op, Diagonal diagonal, int n, const Number* a, int lda, Number* x, int incx),
  (fill, op, diagonal, n, a, lda, x, incx))
PG_ALL(trmv, Strsv, Dtrsv, Ctrsv, Ztrsv,
  (Fill fill, Operation op, Diagonal diagonal, int n, const Number* a, int lda, Number* x, int incx),
  (fill, op, diagonal, n, a, lda, x, incx))
PG_ALL(tbmv, Stbmv, Dtbmv, Ctbmv, Ztbmv,
  (Fill fill, Operation op, Diagonal diagonal, int n, int k, const Number* a, int lda, Number* x, int incx),
  (fill, op, diagonal, n, k, a, lda, x, incx))
PG_ALL(tbmv, Stbsv, Dtbsv, Ctbsv, Ztbsv,
  (Fill fill, Operation op, Diagonal diagonal, int n, int k, const Number* a, int lda, Number* x, int incx),
  (fill, op, diagonal, n, k, a, lda, x, incx))
PG_ALL(tpmv, Stpmv, Dtpmv, Ctpmv, Ztpmv,
  (Fill fill, Operation op, Diagonal diagonal, int n, const Number* a, Number* x, int incx),
  (fill, op, diagonal, n, a, x, incx))
PG_ALL(tpmv, Stpsv, Dtpsv, Ctpsv, Ztpsv,
  (Fill fill, Operation op, Diagonal diagonal, int n, const Number* a, Number* x, int incx),
  (fill, op, diagonal, n, a, x, incx))
PG_REAL(ger, Sger, Dger,
  (int m, int n, const Number* alpha, const Number* x, int incx, const Number* y, int incy, Number* a, int lda),
  (m, n, alpha, x, incx, y, incy, a, lda))
PG_COMPLEX(ger, Cgeru, Zgeru,
  (int m, int n, const Number* alpha, const Number* x, int incx, const Number* y, int incy, Number* a, int lda),
  (m, n, alpha, x, incx, y, incy, a, lda))
PG_COMPLEX(ger, Cgerc, Zgerc,
  (int m, int n, const Number* alpha, const Number* x, int incx, const Number* y, int incy, Number* a, int lda),
  (m, n, alpha, x, incx, y, incy, a, lda))
PG_ALL(syr, Ssyr, Dsyr, Csyr, Zsyr,
  (Fill fill, int n, const Number* alpha, const Number* x, int incx, Number* a, int lda),
  (fill, n, alpha, x, incx, a, lda))
PG_COMPLEX(syr, Cher, Zher,
  (Fill fill, int n, const RealPart* alpha, const Number* x, int incx, Number* a, int lda),
  (fill, n, alpha, x, incx, a, lda))
PG_REAL(spr, Sspr, Dspr, (Fill fill, int n, const Number* alpha, const Number* x, int incx, Number* a), (fill, n, alpha, x, incx, a))
PG_COMPLEX(spr, Chpr, Zhpr, (Fill fill, int n, const RealPart* alpha, const Number* x, int incx, Number* a), (fill, n, alpha, x, incx, a))
PG_REAL(syr2, Ssyr2, Dsyr2,
  (Fill fill, int n, const Number* alpha, const Number* x, int incx, const Number* y, int incy, Number* a, int lda),
  (fill, n, alpha, x, incx, y, incy, a, lda))
PG_COMPLEX(complex_syr2, Csyr2, Zsyr2,
  (Fill fill, int n, const Number* alpha, const Number* x, int incx, const Number* y, int incy, Number* a, int lda),
  (fill, n, alpha, x, incx, y, incy, a, lda))
PG_COMPLEX(syr2, Cher2, Zher2,
  (Fill fill, int n, const Number* alpha, const Number* x, int incx, const Number* y, int incy, Number* a, int lda),
  (fill, n, alpha, x, incx, y, incy, a, lda))
PG_REAL(spr2, Sspr2, Dspr2,
  (Fill fill, int n, const Number* alpha, const Number* x, int incx, const Number* y, int incy, Number* a),
  (fill, n, alpha, x, incx, y, incy, a))
PG_COMPLEX(spr2, Chpr2, Zhpr2,
  (Fill fill, int n, const Number* alpha, const Number* x, int incx, const Number* y, int incy, Number* a),
  (fill, n, alpha, x, incx, y, incy, a))

// Level 3
PG_ALL(symm, Ssymm, Dsymm, Csymm, Zsymm,
  (Side side, Fill fill, int m, int n, const Number* alpha, const Number* a, int lda, const Number* b, int ldb, const Number* beta,
   Number* c, int ldc),
  (side, fill, m, n, alpha, a, lda, b, ldb, beta, c, ldc))
PG_COMPLEX(symm, Chemm, Zhemm,
  (Side side, Fill fill, int m, int n, const Number* alpha, const Number* a, int lda, const Number* b, int ldb, const Number* beta,
   Number* c, int ldc),
  (side, fill, m, n, alpha, a, lda, b, ldb, beta, c, ldc))
PG_ALL(syrk, Ssyrk, Dsyrk, Csyrk, Zsyrk,
  (Fill fill, Operation op, int n, int k, const Number* alpha, const Number* a, int lda, const Number* beta, Number* c, int ldc),
  (fill, op, n, k, alpha, a, lda, beta, c, ldc))
PG_COMPLEX(herk, Cherk, Zherk,
  (Fill fill, Operation op, int n, int k, const RealPart* alpha, const Number* a, int lda, const RealPart* beta, Number* c, int ldc),
  (fill, op, n, k, alpha, a, lda, beta, c, ldc))
PG_ALL(syr2k, Ssyr2k, Dsyr2k, Csyr2k, Zsyr2k,
  (Fill fill, Operation op, int n, int k, const Number* alpha, const Number* a, int lda, const Number* b, int ldb, const Number* beta,
   Number* c, int ldc),
  (fill, op, n, k, alpha, a, lda, b, ldb, beta, c, ldc))
PG_COMPLEX(her2k, Cher2k, Zher2k,
  (Fill fill, Operation op, int n, int k, const Number* alpha, const Number* a, int lda, const Number* b, int ldb, const RealPart* beta,
   Number* c, int ldc),
  (fill, op, n, k, alpha, a, lda, b, ldb, beta, c, ldc))
PG_ALL(trmm, Strmm, Dtrmm, Ctrmm, Ztrmm,
  (Side side, Fill fill, Operation op, Diagonal diagonal, int m, int n, const Number* alpha, const Number* a, int lda, const Number* b,
   int ldb, Number* c, int ldc),
  (side, fill, op, diagonal, m, n, alpha, a, lda, b, ldb, c, ldc))
PG_ALL(trsm, Strsm, Dtrsm, Ctrsm, Ztrsm,
  (Side side, Fill fill, Operation op, Diagonal diagonal, int m, int n, const Number* alpha, const Number* a, int lda, Number* b, int ldb),
  (side, fill, op, diagonal, m, n, alpha, a, lda, b, ldb))

#undef PG_IF_PRODUCT
#define PG_IF_PRODUCT(then, otherwise) then

// Matrix products
PG_ALL(gemm, Sgemm, Dgemm, Cgemm, Zgemm,
  (Operation op_a, Operation op_b, int m, int n, int k, const Number* alpha, const Number* a, int lda, const Number* b, int ldb,
   const Number* beta, Number* c, int ldc),
  (op_a, op_b, m, n, k, alpha, a, lda, b, ldb, beta, c, ldc))
#undef PG_IF_CLASSIC
#define PG_IF_CLASSIC(...)
PG_NARROW(gemm, Hgemm,
  (Operation op_a, Operation op_b, int m, int n, int k, const Number* alpha, const Number* a, int lda, const Number* b, int ldb,
   const Number* beta, Number* c, int ldc),
  (op_a, op_b, m, n, k, alpha, a, lda, b, ldb, beta, c, ldc))
PG_ALL(gemm, SgemmBatched, DgemmBatched, CgemmBatched, ZgemmBatched,
  (Operation op_a, Operation op_b, int m, int n, int k, const Number* alpha, const Number* const* a, int lda, const Number* const* b,
   int ldb, const Number* beta, Number* const* c, int ldc, int batches),
  (op_a, op_b, m, n, k, alpha, a, lda, b, ldb, beta, c, ldc, batches))
PG_NARROW(gemm, HgemmBatched,
  (Operation op_a, Operation op_b, int m, int n, int k, const Number* alpha, const Number* const* a, int lda, const Number* const* b,
   int ldb, const Number* beta, Number* const* c, int ldc, int batches),
  (op_a, op_b, m, n, k, alpha, a, lda, b, ldb, beta, c, ldc, batches))
PG_ALL(strided_gemm, SgemmStridedBatched, DgemmStridedBatched, CgemmStridedBatched, ZgemmStridedBatched,
  (Operation op_a, Operation op_b, int m, int n, int k, const Number* alpha, const Number* a, int lda, long long stride_a, const Number* b,
   int ldb, long long stride_b, const Number* beta, Number* c, int ldc, long long stride_c, int batches),
  (op_a, op_b, m, n, k, alpha, a, lda, stride_a, b, ldb, stride_b, beta, c, ldc, stride_c, batches))
PG_NARROW(strided_gemm, HgemmStridedBatched,
  (Operation op_a, Operation op_b, int m, int n, int k, const Number* alpha, const Number* a, int lda, long long stride_a, const Number* b,
   int ldb, long long stride_b, const Number* beta, Number* c, int ldc, long long stride_c, int batches),
  (op_a, op_b, m, n, k, alpha, a, lda, stride_a, b, ldb, stride_b, beta, c, ldc, stride_c, batches))
PG_UNTYPED(mixed_gemm, GemmEx,
  (Operation op_a, Operation op_b, int m, int n, int k, const void* alpha, const void* a, DataType a_type, int lda, const void* b,
   DataType b_type, int ldb, const void* beta, void* c, DataType c_type, int ldc, ComputeType compute, Algorithm algorithm),
  (op_a, op_b, m, n, k, alpha, a, a_type, lda, b, b_type, ldb, beta, c, c_type, ldc, compute, algorithm))
PG_UNTYPED(mixed_batched_gemm, GemmBatchedEx,
  (Operation op_a, Operation op_b, int m, int n, int k, const void* alpha, const void* const* a, DataType a_type, int lda,
   const void* const* b, DataType b_type, int ldb, const void* beta, void* const* c, DataType c_type, int ldc, int batches,
   ComputeType compute, Algorithm algorithm),
  (op_a, op_b, m, n, k, alpha, a, a_type, lda, b, b_type, ldb, beta, c, c_type, ldc, batches, compute, algorithm))
PG_UNTYPED(mixed_strided_gemm, GemmStridedBatchedEx,
  (Operation op_a, Operation op_b, int m, int n, int k, const void* alpha, const void* a, DataType a_type, int lda, long long stride_a,
   const void* b, DataType b_type, int ldb, long long stride_b, const void* beta, void* c, DataType c_type, int ldc, long long stride_c,
   int batches, ComputeType compute, Algorithm algorithm),
  (op_a, op_b, m, n, k, alpha, a, a_type, lda, stride_a, b, b_type, ldb, stride_b, beta, c, c_type, ldc, stride_c, batches, compute, algorithm))

#undef PG_IF_PRODUCT
#define PG_IF_PRODUCT(then, otherwise) otherwise

// Beyond the classic routines
PG_ALL(syrkx, Ssyrkx, Dsyrkx, Csyrkx, Zsyrkx,
  (Fill fill, Operation op, int n, int k, const Number* alpha, const Number* a, int lda, const Number* b, int ldb, const Number* beta,
   Number* c, int ldc),
  (fill, op, n, k, alpha, a, lda, b, ldb, beta, c, ldc))
PG_COMPLEX(herkx, Cherkx, Zherkx,
  (Fill fill, Operation op, int n, int k, const Number* alpha, const Number* a, int lda, const Number* b, int ldb, const RealPart* beta,
   Number* c, int ldc),
  (fill, op, n, k, alpha, a, lda, b, ldb, beta, c, ldc))
PG_ALL(geam, Sgeam, Dgeam, Cgeam, Zgeam,
  (Operation op_a, Operation op_b, int m, int n, const Number* alpha, const Number* a, int lda, const Number* beta, const Number* b, int ldb,
   Number* c, int ldc),
  (op_a, op_b, m, n, alpha, a, lda, beta, b, ldb, c, ldc))
PG_ALL(dgmm, Sdgmm, Ddgmm, Cdgmm, Zdgmm,
  (Side side, int m, int n, const Number* a, int lda, const Number* x, int incx, Number* c, int ldc),
  (side, m, n, a, lda, x, incx, c, ldc))

// Batches
PG_ALL(gemv, SgemvBatched, DgemvBatched, CgemvBatched, ZgemvBatched,
  (Operation op, int m, int n, const Number* alpha, const Number* const* a, int lda, const Number* const* x, int incx, const Number* beta,
   Number* const* y, int incy, int batches),
  (op, m, n, alpha, a, lda, x, incx, beta, y, incy, batches))
PG_ALL(strided_gemv, SgemvStridedBatched, DgemvStridedBatched, CgemvStridedBatched, ZgemvStridedBatched,
  (Operation op, int m, int n, const Number* alpha, const Number* a, int lda, long long stride_a, const Number* x, int incx,
   long long stride_x, const Number* beta, Number* y, int incy, long long stride_y, int batches),
  (op, m, n, alpha, a, lda, stride_a, x, incx, stride_x, beta, y, incy, stride_y, batches))
PG_ALL(trsm, StrsmBatched, DtrsmBatched, CtrsmBatched, ZtrsmBatched,
  (Side side, Fill fill, Operation op, Diagonal diagonal, int m, int n, const Number* alpha, const Number* const* a, int lda,
   Number* const* b, int ldb, int batches),
  (side, fill, op, diagonal, m, n, alpha, a, lda, b, ldb, batches))
PG_ALL(getrf, SgetrfBatched, DgetrfBatched, CgetrfBatched, ZgetrfBatched,
  (int n, Number* const* a, int lda, int* pivots, int* infos, int batches),
  (n, a, lda, pivots, infos, batches))
PG_ALL(getrs, SgetrsBatched, DgetrsBatched, CgetrsBatched, ZgetrsBatched,
  (Operation op, int n, int nrhs, const Number* const* a, int lda, const int* pivots, Number* const* b, int ldb, int* info, int batches),
  (op, n, nrhs, a, lda, pivots, b, ldb, info, batches))
PG_ALL(getri, SgetriBatched, DgetriBatched, CgetriBatched, ZgetriBatched,
  (int n, const Number* const* a, int lda, const int* pivots, Number* const* c, int ldc, int* infos, int batches),
  (n, a, lda, pivots, c, ldc, infos, batches))

// With the types as arguments
PG_UNTYPED(mixed_axpy, AxpyEx,
  (int n, const void* alpha, DataType alpha_type, const void* x, DataType x_type, int incx, void* y, DataType y_type, int incy,
   DataType execution),
  (n, alpha, alpha_type, x, x_type, incx, y, y_type, incy, execution))
PG_UNTYPED(mixed_dotu, DotEx,
  (int n, const void* x, DataType x_type, int incx, const void* y, DataType y_type, int incy, void* result, DataType result_type,
   DataType execution),
  (n, x, x_type, incx, y, y_type, incy, result, result_type, execution))
PG_UNTYPED(mixed_dotc, DotcEx,
  (int n, const void* x, DataType x_type, int incx, const void* y, DataType y_type, int incy, void* result, DataType result_type,
   DataType execution),
  (n, x, x_type, incx, y, y_type, incy, result, result_type, execution))
PG_UNTYPED(mixed_nrm2, Nrm2Ex,
  (int n, const void* x, DataType x_type, int incx, void* result, DataType result_type, DataType execution),
  (n, x, x_type, incx, result, result_type, execution))
PG_UNTYPED(mixed_rot, RotEx,
  (int n, void* x, DataType x_type, int incx, void* y, DataType y_type, int incy, const void* c, const void* s, DataType cs_type,
   DataType execution),
  (n, x, x_type, incx, y, y_type, incy, c, s, cs_type, execution))
PG_UNTYPED(mixed_scal, ScalEx,
  (int n, const void* alpha, DataType alpha_type, void* x, DataType x_type, int incx, DataType execution),
  (n, alpha, alpha_type, x, x_type, incx, execution))

#undef PG_IF_CLASSIC
#undef PG_IF_PRODUCT
#undef PG_REAL
#undef PG_COMPLEX
#undef PG_ALL
#undef PG_NARROW
#undef PG_UNTYPED
#undef PG_ROUTINE
