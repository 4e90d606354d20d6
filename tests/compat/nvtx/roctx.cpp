#include <roctracer/roctx.h>

#include <cstdio>
#include <thread>

#include "parts.hpp"

void show_roctx() {
  const int outer = roctxRangePush("roctx outer");
  const int inner = roctxRangePushA("roctx inner");
  roctxMark("roctx mark");
  const roctx_range_id_t first = roctxRangeStart("roctx first");
  const roctx_range_id_t second = roctxRangeStartA("roctx second");
  int elsewhere = 0;
  std::thread([&] {
    elsewhere = roctxRangePop();
    roctxRangeStop(first);
  }).join();
  roctxRangeStop(second);
  const int inner_popped = roctxRangePop();
  const int outer_popped = roctxRangePop();
  std::printf("ROCTx's levels: %d %d %d %d\n", outer, inner, inner_popped, outer_popped);
  std::printf("ROCTx with nothing to pop: %d %d\n", elsewhere, roctxRangePop());
  std::printf("ROCTx's ranges differ: %d\n", first != second);
}
