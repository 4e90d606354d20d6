// Our declarations of NCCL or RCCL against its own header, where that is installed.
#include <polygpu/backend/runtime.hpp>

#include "calling_convention.hpp"
#include "seam/collectives.hpp"
#include "support.hpp"

#if defined(CUDART_VERSION) && __has_include(<nccl.h>)
#include <nccl.h>
#elif defined(__HIP_PLATFORM_AMD__) && defined(POLYGPU_PORT_HAS_COLLECTIVES)
#include <rccl/rccl.h>
#endif

TEST_CASE("our NCCL declarations agree with nccl.h", "[backends]") {
#ifdef NCCL_VERSION_CODE
  using namespace pg::backend;
  using namespace pg::backend::nccl;
#define AGREES_WITH_NCCL(ours, theirs, result, parameters) \
  static_assert(test::is_called_alike<result parameters, decltype(theirs)>);
  POLYGPU_NCCL_FUNCTIONS(AGREES_WITH_NCCL)
  const auto numbers = [](auto... values) { return std::vector{static_cast<int>(values)...}; };
  using enum Type;
  using enum Operator;
  CHECK(numbers(int8, uint8, int32, uint32, int64, uint64, float16, float32, float64, bfloat16) ==
        numbers(ncclInt8, ncclUint8, ncclInt32, ncclUint32, ncclInt64, ncclUint64, ncclFloat16, ncclFloat32,
                ncclFloat64, ncclBfloat16));
  CHECK(numbers(sum, product, max, min, average, Result::success, Result::invalid_usage) ==
        numbers(ncclSum, ncclProd, ncclMax, ncclMin, ncclAvg, ncclSuccess, ncclInvalidUsage));
#else
  test::report_skip("it needs nccl.h");
#endif
}
