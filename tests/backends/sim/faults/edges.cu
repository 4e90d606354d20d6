// Usage: edges CASE nvidia|amd
//
// Runs one case of values.cuh, faults.cuh or ptx.cuh, and prints the name of the device's error. It is plain
// CUDA.
#include <setjmp.h>
#include <signal.h>

#include <string_view>

#include "faults.cuh"
#include "ptx.cuh"
#include "values.cuh"

namespace {

constexpr int blocks = 4;
constexpr int threads = 64;
constexpr std::size_t memory_bytes = 16384;

void store_through_one(std::uintptr_t address, char* memory) {
  int* pointers[blocks * threads];
  for (int index = 0; index < blocks * threads; ++index)
    pointers[index] = reinterpret_cast<int*>(memory + memory_bytes / 2) + index;
  std::memcpy(&pointers[2 * threads + 37], &address, sizeof address);
  cudaMemcpy(memory, pointers, sizeof pointers, cudaMemcpyHostToDevice);
  store_through<<<blocks, threads>>>(reinterpret_cast<int**>(memory));
}

sigjmp_buf after_host_fault;

/// The program's own handler must get the host's signals, and no kernel's, whenever it was installed.
void handle_a_signal_of_the_host() {
  signal(SIGSEGV, [](int) { siglongjmp(after_host_fault, 1); });
  divisions<<<1, 1>>>();
  cudaDeviceSynchronize();
  if (sigsetjmp(after_host_fault, 1) != 0) return static_cast<void>(std::puts("handled"));
  raise(SIGSEGV);
}

bool launch(std::string_view name, bool is_amd, char* memory) {
  auto* const ints = reinterpret_cast<int*>(memory);
  auto* const floats = reinterpret_cast<float*>(memory);
  auto* const vectors = reinterpret_cast<float4*>(memory + 1024);
  // clang-format off
  if (name == "values") {
    conversions<<<1, 1>>>();
    shifts<<<1, 1>>>(is_amd);
    divisions<<<1, 1>>>();
    look_alikes::unchanged<<<1, 1>>>(vectors);
  }
  else if (name == "ptx") {
    copies_arrive_late<<<1, 1>>>(ints);
    vectors_stay_whole<<<blocks, 1>>>(reinterpret_cast<int4*>(vectors));
    exit_from_a_call<<<blocks, threads>>>(ints);
    add_own_index<<<blocks, threads>>>(ints);
    check_marks<<<blocks, threads>>>(ints);
    shared_addresses<<<1, 1, 100 * sizeof(int)>>>();
  }
  else if (name == "ptx_load") load_in_ptx<<<blocks, threads>>>(floats, floats);
  else if (name == "ptx_shared") store_at_an_offset<<<blocks, threads>>>();
  else if (name == "too_many") wait_for_too_many<<<1, threads>>>();
  else if (name == "half_a_warp") wait_for_threads<<<1, threads>>>(48);
  else if (name == "division") unmarked_divisions<<<1, 1>>>();
  else if (name == "conversion") unmarked_conversion<<<1, 1>>>();
  else if (name == "shift") unmarked_shift<<<1, 1>>>();
  else if (name == "null") store_through_one(0, memory);
  else if (name == "wild") store_through_one(0x70000000, memory);  // no sanitizer maps it
  else if (name == "impossible") store_through_one(0xdeadbeefdeadbee0, memory);
  else if (name == "memcpy") copy_after_barrier<<<blocks, threads>>>(memory, nullptr, 100);
  else if (name == "call") call_through<<<blocks, threads>>>(nullptr, ints);
  else if (name == "stack") recurse<<<blocks, threads>>>(ints, 1000000);
  else if (name == "load") load_vectors<<<blocks, threads>>>(floats, vectors);
  else if (name == "store") store_pair<<<blocks, threads>>>(reinterpret_cast<int2*>(ints + 1));
  else if (name == "double") store_double<<<blocks, threads>>>(memory);
  else if (name == "atomic") add_atomically<<<blocks, threads>>>(reinterpret_cast<int*>(memory + 2));
  else if (name == "register") copy_register<<<blocks, threads>>>(reinterpret_cast<Floats*>(floats + 1), reinterpret_cast<Floats*>(vectors));
  else if (name == "members") add_members<<<blocks, threads>>>(reinterpret_cast<double2*>(floats + 1), reinterpret_cast<double*>(vectors));
  else if (name == "handler") { handle_a_signal_of_the_host(); handle_a_signal_of_the_host(); store_through_one(0, memory); }
  else if (name == "host") { signal(SIGSEGV, SIG_DFL); divisions<<<1, 1>>>(); cudaDeviceSynchronize(); raise(SIGSEGV); }
  else return false;
  // clang-format on
  return true;
}

}  // namespace

int main(int count, char** arguments) {
  char* memory = nullptr;
  cudaMalloc(&memory, memory_bytes);
  cudaMemset(memory, 0, memory_bytes);
  if (count != 3 || !launch(arguments[1], std::string_view(arguments[2]) == "amd", memory)) return 2;
  cudaDeviceSynchronize();
  // A fault is sticky, so a later call gives it too.
  int failed = 0;
  std::puts(cudaGetErrorName(cudaMemcpyFromSymbol(&failed, failures, sizeof failed)));
  return failed;
}
