// The attributes of cuBLASLt's and hipBLASLt's descriptors. Define the kinds of row that you want and include this
// file, which undefines them again.
//
// A row is (name, cuBLASLt's number, hipBLASLt's, type, field, initial value). hipBLASLt's may be `not_passed`, for a
// hint or for what a descriptor is created with, or `not_in_hip`.
#ifndef PG_LAYOUT
#define PG_LAYOUT(...)
#endif
#ifndef PG_MATMUL
#define PG_MATMUL(...)
#endif
#ifndef PG_PREFERENCE
#define PG_PREFERENCE(...)
#endif

PG_LAYOUT(TYPE, 0, not_passed, std::uint32_t, type, 0)
PG_LAYOUT(ORDER, 1, 3, Order, order, by_columns)
PG_LAYOUT(ROWS, 2, not_passed, std::uint64_t, rows, 0)
PG_LAYOUT(COLS, 3, not_passed, std::uint64_t, columns, 0)
PG_LAYOUT(LD, 4, not_passed, std::int64_t, leading_dimension, 0)
PG_LAYOUT(BATCH_COUNT, 5, 0, std::int32_t, batches, 1)
PG_LAYOUT(STRIDED_BATCH_OFFSET, 6, 1, std::int64_t, batch_stride, 0)

PG_MATMUL(COMPUTE_TYPE, 0, not_passed, ComputeType, compute, compute_32f)
PG_MATMUL(SCALE_TYPE, 1, not_passed, std::int32_t, scale_type, 0)
PG_MATMUL(POINTER_MODE, 2, 13, Factors, factors, factors_on_host)
PG_MATMUL(TRANSA, 3, 0, Operation, op_a, plain)
PG_MATMUL(TRANSB, 4, 1, Operation, op_b, plain)
PG_MATMUL(TRANSC, 5, not_in_hip, Operation, op_c, plain)
PG_MATMUL(EPILOGUE, 7, 2, Epilogue, epilogue, no_epilogue)
PG_MATMUL(BIAS_POINTER, 8, 3, void*, bias, nullptr)
PG_MATMUL(BIAS_BATCH_STRIDE, 10, not_in_hip, std::int64_t, bias_batch_stride, 0)
PG_MATMUL(EPILOGUE_AUX_POINTER, 11, 10, void*, aux, nullptr)
PG_MATMUL(EPILOGUE_AUX_LD, 12, 11, std::int64_t, aux_leading_dimension, 0)
PG_MATMUL(EPILOGUE_AUX_BATCH_STRIDE, 13, 12, std::int64_t, aux_batch_stride, 0)
PG_MATMUL(ALPHA_VECTOR_BATCH_STRIDE, 14, not_in_hip, std::int64_t, alpha_batch_stride, 0)
PG_MATMUL(SM_COUNT_TARGET, 15, not_passed, std::int32_t, multiprocessors, 0)
PG_MATMUL(A_SCALE_POINTER, 17, 5, const float*, a_scale, nullptr)
PG_MATMUL(B_SCALE_POINTER, 18, 6, const float*, b_scale, nullptr)
PG_MATMUL(C_SCALE_POINTER, 19, 7, const float*, c_scale, nullptr)
PG_MATMUL(D_SCALE_POINTER, 20, 8, const float*, d_scale, nullptr)
PG_MATMUL(AMAX_D_POINTER, 21, 14, float*, d_maximum, nullptr)
PG_MATMUL(EPILOGUE_AUX_DATA_TYPE, 22, 22, std::int32_t, aux_type, implied_type)
PG_MATMUL(FAST_ACCUM, 25, not_passed, std::int8_t, accumulates_fast, 0)
PG_MATMUL(BIAS_DATA_TYPE, 26, 4, std::int32_t, bias_type, implied_type)

PG_PREFERENCE(SEARCH_MODE, 0, not_passed, std::uint32_t, search_mode, 0)
PG_PREFERENCE(MAX_WORKSPACE_BYTES, 1, 1, std::uint64_t, max_workspace_bytes, 0)
PG_PREFERENCE(REDUCTION_SCHEME_MASK, 3, not_passed, std::uint32_t, reduction_schemes, 7)
PG_PREFERENCE(MIN_ALIGNMENT_A_BYTES, 5, not_passed, std::uint32_t, a_alignment, 256)
PG_PREFERENCE(MIN_ALIGNMENT_B_BYTES, 6, not_passed, std::uint32_t, b_alignment, 256)
PG_PREFERENCE(MIN_ALIGNMENT_C_BYTES, 7, not_passed, std::uint32_t, c_alignment, 256)
PG_PREFERENCE(MIN_ALIGNMENT_D_BYTES, 8, not_passed, std::uint32_t, d_alignment, 256)
PG_PREFERENCE(MAX_WAVES_COUNT, 9, not_passed, float, max_waves, 0)
PG_PREFERENCE(IMPL_MASK, 12, not_passed, std::uint64_t, implementations, UINT64_MAX)

#undef PG_LAYOUT
#undef PG_MATMUL
#undef PG_PREFERENCE
