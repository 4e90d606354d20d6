// The calls of cuBLASLt and hipBLASLt. Define PG_LT_CALL(name, parameters) and include this file, which undefines it again.
PG_LT_CALL(LtCreate, (Handle* handle))
PG_LT_CALL(LtDestroy, (Handle handle))

PG_LT_CALL(LtMatrixLayoutCreate, (lt::Layout** layout, DataType type, std::uint64_t rows, std::uint64_t columns, std::int64_t leading_dimension))
PG_LT_CALL(LtMatrixLayoutInit, (lt::Layout* layout, DataType type, std::uint64_t rows, std::uint64_t columns, std::int64_t leading_dimension))
PG_LT_CALL(LtMatrixLayoutDestroy, (lt::Layout* layout))
PG_LT_CALL(LtMatrixLayoutSetAttribute, (lt::Layout* layout, lt::attribute::OfLayout attribute, const void* value, std::size_t bytes))
PG_LT_CALL(LtMatrixLayoutGetAttribute, (lt::Layout* layout, lt::attribute::OfLayout attribute, void* value, std::size_t bytes, std::size_t* written))

PG_LT_CALL(LtMatmulDescCreate, (lt::Matmul** matmul, ComputeType compute, DataType scale_type))
PG_LT_CALL(LtMatmulDescInit, (lt::Matmul* matmul, ComputeType compute, DataType scale_type))
PG_LT_CALL(LtMatmulDescDestroy, (lt::Matmul* matmul))
PG_LT_CALL(LtMatmulDescSetAttribute, (lt::Matmul* matmul, lt::attribute::OfMatmul attribute, const void* value, std::size_t bytes))
PG_LT_CALL(LtMatmulDescGetAttribute, (lt::Matmul* matmul, lt::attribute::OfMatmul attribute, void* value, std::size_t bytes, std::size_t* written))

PG_LT_CALL(LtMatmulPreferenceCreate, (lt::Preference** preference))
PG_LT_CALL(LtMatmulPreferenceInit, (lt::Preference* preference))
PG_LT_CALL(LtMatmulPreferenceDestroy, (lt::Preference* preference))
PG_LT_CALL(LtMatmulPreferenceSetAttribute, (lt::Preference* preference, lt::attribute::OfPreference attribute, const void* value, std::size_t bytes))
PG_LT_CALL(LtMatmulPreferenceGetAttribute,
  (lt::Preference* preference, lt::attribute::OfPreference attribute, void* value, std::size_t bytes, std::size_t* written))

PG_LT_CALL(LtMatmulAlgoGetHeuristic,
  (Handle handle, lt::Matmul* matmul, lt::Layout* a, lt::Layout* b, lt::Layout* c, lt::Layout* d, lt::Preference* preference, int wanted,
   lt::Candidate* candidates, int* found))
PG_LT_CALL(LtMatmul,
  (Handle handle, lt::Matmul* matmul, const void* alpha, const void* a, lt::Layout* a_layout, const void* b, lt::Layout* b_layout,
   const void* beta, const void* c, lt::Layout* c_layout, void* d, lt::Layout* d_layout, const lt::Choice* choice, void* workspace,
   std::size_t workspace_bytes, Stream stream))
#undef PG_LT_CALL
