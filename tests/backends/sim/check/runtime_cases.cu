// Streams, devices and memory, in plain CUDA.
#include <cstring>

#include "plain_cuda.cuh"

namespace test {
namespace {

void missing_wait(Form form) {
  const Ints values(Ints::unwritten);
  const Queue one, other;
  write(values, one);
  if (form == right) other.wait_for(one);
  read(values, other);
}

void write_after_several_reads(Form form) {
  const Ints values;
  const Queue readers[4], writer;
  for (const Queue& reader : readers) read(values, reader);
  for (const Queue& reader : readers) {
    if (form == right || &reader != &readers[1]) writer.wait_for(reader);
  }
  write(values, writer);
}

void default_stream(Form form) {
  const Ints values;
  const Queue queue(form == right ? cudaStreamDefault : cudaStreamNonBlocking);
  cudaMemset(values, 1, size * sizeof(int));
  read(values, queue);
}

void destroyed_stream(Form form) {
  const Ints values(Ints::managed);
  cudaStream_t stream = nullptr;
  cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
  write(values, stream);
  cudaStreamDestroy(stream);
  const Queue another;
  form == right ? cudaDeviceSynchronize() : cudaStreamSynchronize(another);
  values[3] = 1;
}

void host_memcpy(Form form) {
  const Ints staging(Ints::pinned), values;
  const Queue queue;
  const int next[size] = {};
  cudaMemcpyAsync(values, staging, sizeof next, cudaMemcpyHostToDevice, queue);
  while (form == right && cudaStreamQuery(queue) != cudaSuccess) {
  }
  static_cast<void>(cudaGetLastError());
  std::memcpy(staging, next, sizeof next);
}

void callback(Form form) {
  const Ints values(Ints::pinned);
  const Queue one, other;
  write(values, one);
  cudaLaunchHostFunc(form == right ? one : other, [](void* data) { ++*static_cast<int*>(data); }, values);
}

void graph_branches(Form form) {
  const Ints values;
  const Queue one, other;
  cudaGraph_t graph = nullptr;
  cudaGraphExec_t executable = nullptr;
  cudaStreamBeginCapture(one, cudaStreamCaptureModeGlobal);
  other.wait_for(one);
  write(values, one);
  if (form == right) other.wait_for(one);
  read(values, other);
  one.wait_for(other);
  cudaStreamEndCapture(one, &graph);
  cudaGraphInstantiate(&executable, graph, 0);
  for (int replay = 0; replay < 2; ++replay) cudaGraphLaunch(executable, one);
  cudaGraphExecDestroy(executable);
  cudaGraphDestroy(graph);
}

void alternate_elements(Form form) {
  const Ints values;
  const Queue queues[2];
  auto* bytes = reinterpret_cast<char*>(static_cast<int*>(values));
  for (int side = 0; side < 2; ++side) {
    const int first = form == right ? side : 0;
    run_body<<<1, size, 0, queues[side]>>>([=] __device__(int i) { bytes[2 * i + first] = 1; });
  }
}

void between_devices(Form form) {
  const Ints source;
  const Queue here;
  write(source, here);
  cudaSetDevice(1);
  const Ints target;
  const Queue there;
  if (form == right) {
    cudaSetDevice(0);
    cudaStreamSynchronize(here);
  }
  cudaMemcpyPeerAsync(target, 1, source, 0, size * sizeof(int), there);
  cudaSetDevice(0);
}

void freed(Form form) {
  int* stale = Ints();
  const Ints fresh;
  read(form == right ? fresh : stale);
}

void freed_in_a_stream(Form form) {
  const Queue owner, user;
  int* values = nullptr;
  cudaMallocAsync(&values, size * sizeof(int), owner);
  user.wait_for(owner);
  write(values, user);
  if (form == right) owner.wait_for(user);
  cudaFreeAsync(values, owner);
}

void allocated_in_a_stream(Form form) {
  const Queue owner, user;
  int* values = nullptr;
  cudaMallocAsync(&values, size * sizeof(int), owner);
  if (form == right) user.wait_for(owner);
  write(values, user);
  owner.wait_for(user);
  cudaFreeAsync(values, owner);
}

void one_past_the_end(Form form) {
  const Ints values;
  write(values + (form == right ? 0 : 1));
}

void one_before_the_start(Form form) {
  const Ints values(Ints::pinned);
  values[form == right ? 0 : -1] = 1;
}

void copy_too_long(Form form) {
  const Ints values;
  cudaMemset(values, 0, size * sizeof(int) + (form == right ? 0 : 1));
  static_cast<void>(cudaGetLastError());
}

void partly_written(Form form) {
  const Ints values(Ints::unwritten);
  cudaMemset(values, 0, (form == right ? size : size - 1) * sizeof(int));
  read(values);
}

void peer_direction(Form form) {
  const Ints values;
  cudaSetDevice(form == right ? 1 : 0);
  cudaDeviceEnablePeerAccess(form == right ? 0 : 1, 0);
  cudaSetDevice(1);
  read(values);
  cudaDeviceSynchronize();
  cudaSetDevice(form == right ? 1 : 0);
  cudaDeviceDisablePeerAccess(form == right ? 0 : 1);
  cudaSetDevice(0);
}

void peer_pool(Form form) {
  int* values = nullptr;
  cudaMemPool_t pool = nullptr;
  const cudaMemAccessDesc grant{{cudaMemLocationTypeDevice, 1}, cudaMemAccessFlagsProtReadWrite};
  cudaDeviceGetDefaultMemPool(&pool, 0);
  if (form == right) cudaMemPoolSetAccess(pool, &grant, 1);
  cudaMallocAsync(&values, size * sizeof(int), nullptr);
  cudaDeviceSynchronize();
  cudaSetDevice(1);
  cudaDeviceEnablePeerAccess(0, 0);
  write(values);
  cudaDeviceSynchronize();
  cudaDeviceDisablePeerAccess(0);
  cudaSetDevice(0);
  cudaFreeAsync(values, nullptr);
}

void host_on_device_memory(Form form) { Ints(form == right ? Ints::managed : Ints::device)[0] = 1; }

void kernel_on_pageable_memory(Form form) {
  std::vector<int> values(size);
  if (form == right) cudaHostRegister(values.data(), size * sizeof(int), cudaHostRegisterMapped);
  write(values.data());
  cudaDeviceSynchronize();
  if (form == right) cudaHostUnregister(values.data());
}

}  // namespace

std::vector<Case> runtime_cases() {
  return {{"a missing wait", race, missing_wait},
          {"a write after several reads", race, write_after_several_reads},
          {"the default stream", race, default_stream},
          {"a destroyed stream", race, destroyed_stream},
          {"the host's memcpy", race, host_memcpy},
          {"a callback", race, callback},
          {"a graph's branches", race, graph_branches},
          {"alternate elements", race, alternate_elements},
          {"between devices", race, between_devices},
          {"allocated in a stream", race, allocated_in_a_stream},
          {"freed", use_after_free, freed},
          {"freed in a stream", use_after_free, freed_in_a_stream},
          {"one past the end", out_of_bounds, one_past_the_end},
          {"one before the start", out_of_bounds, one_before_the_start},
          {"a copy that is too long", out_of_bounds, copy_too_long},
          {"partly written", uninitialized, partly_written},
          {"peer access in the other direction", no_peer_access, peer_direction},
          {"a peer's pool", no_peer_access, peer_pool},
          {"the host on device memory", wrong_space, host_on_device_memory},
          {"a kernel on pageable memory", wrong_space, kernel_on_pageable_memory}};
}

}  // namespace test
