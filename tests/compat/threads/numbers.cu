// Programs choose a GPU by the number of their OpenMP thread. If one OpenMP library starts the threads and
// another is asked for their numbers, each is told 0.
#include <atomic>
#include <cstdio>

// The linter has no omp.h.
extern "C" int omp_get_thread_num();

int main() {
  constexpr int threads = 4;
  std::atomic<unsigned> numbers_seen = 0;
#pragma omp parallel num_threads(threads)
  numbers_seen |= 1U << omp_get_thread_num();
  std::printf("the threads' numbers, a bit for each: %#x\n", numbers_seen.load());
  return numbers_seen == (1U << threads) - 1 ? 0 : 1;
}
