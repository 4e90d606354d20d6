// All that cuda_fp16.h and cuda_bf16.h have in common. They define the macros that the three parts name, and
// PG_HAS_VENDORS_TYPES where ROCm has the types, and lacks only some of their functions.

#ifndef PG_HAS_VENDORS_TYPES
#include <polygpu/port/narrow_types.inc>
#endif

#include <polygpu/port/narrow_functions.inc>

#ifndef PG_HAS_VENDORS_TYPES
#include <polygpu/port/narrow_operators.inc>
#endif

#undef PG_ONE
#undef PG_PAIR
#undef PG_ONE_RAW
#undef PG_PAIR_RAW
#undef PG_OTHER
#undef PG_NAME
#undef PG_NAME_OF_BOTH
#undef PG_HAS_VENDORS_TYPES
#undef PG_NO_CONVERSIONS
#undef PG_NO_OPERATORS
#undef PG_NO_PAIR_OPERATORS
