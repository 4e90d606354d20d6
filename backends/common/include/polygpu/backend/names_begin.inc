// The kinds of row in names.inc. Those that the includer has not defined are skipped.
#ifndef PG_SECTION
#define PG_SECTION(title)
#endif
#ifndef PG_TYPE
#define PG_TYPE(cuda, hip)
#endif
#ifndef PG_STRUCT
#define PG_STRUCT(cuda, hip, ...) PG_TYPE(cuda, hip)  // A type, with its members.
#endif
#ifndef PG_UNION
#define PG_UNION(cuda, hip, ...) PG_TYPE(cuda, hip)
#endif
#ifndef PG_ENUM
#define PG_ENUM(cuda, hip)  // Enumerators follow, up to PG_END_ENUM.
#endif
#ifndef PG_ENUMERATOR
#define PG_ENUMERATOR(cuda, hip, number)
#endif
#ifndef PG_END_ENUM
#define PG_END_ENUM()
#endif
#ifndef PG_FLAG
#define PG_FLAG(cuda, hip, number)  // The same number everywhere. Each dialect also needs its macro, in its _flags.hpp.
#endif
#ifndef PG_ERROR
#define PG_ERROR(cuda, hip, number, text)  // The vendors number these alike.
#endif
#ifndef PG_ATTRIBUTE
#define PG_ATTRIBUTE(cuda, hip, number, field)  // A device attribute, and the property that holds its value.
#endif
#ifndef PG_CALL
#define PG_CALL(cuda, hip, parameters, arguments)  // A function that returns an error. PG_T(name) is a type from a row.
#endif
#ifndef PG_BY_HAND
#define PG_BY_HAND(cuda, hip)  // Written out in the dialects' own headers.
#endif
#ifndef PG_CUDA_ONLY
#define PG_CUDA_ONLY(...) __VA_ARGS__  // Around a row that HIP has no name for.
#endif
#ifndef PG_HIP_ONLY
#define PG_HIP_ONLY(...)  // Around a row that CUDA has no name for, or has a row for already.
#endif
// Every row is under this condition, which names the release of ROCm that brought it. What 5.2 lacks under
// PG_SINCE_ROCM(5, 2) is added by hand, in missing_in_rocm.hpp.
#ifndef PG_SINCE_ROCM
#define PG_SINCE_ROCM(major, minor) 1
#endif
// HIP code on an older CUDA does without the rows under this one.
#ifdef POLYGPU_PORT_ON_EARLY_CUDA_12
#define PG_SINCE_CUDA_12_3 0
#else
#define PG_SINCE_CUDA_12_3 1
#endif
