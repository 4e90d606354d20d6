// Through polygpu's own API.
#include <polygpu/kernel.hpp>
#include <polygpu/polygpu.hpp>

#include <atomic>
#include <thread>

#include "cases.hpp"

namespace test {
namespace {

namespace pg = polygpu;
using enum pg::checker::Kind;
using enum Form;

constexpr std::size_t size = 100;

pg::Stream new_stream(int device = 0) { return pg::Stream(pg::Device::at(device)); }

pg::DeviceBuffer<int> zeros(const pg::Stream& stream) {
  pg::DeviceBuffer<int> buffer(stream, size);
  pg::fill(stream, buffer, 0);
  stream.synchronize();
  return buffer;
}

template <class Values>
void increment(const pg::Stream& stream, Values values, std::size_t count = size) {
  pg::parallel_for(stream, count, [=] POLYGPU_DEVICE(std::size_t i) { ++values[i]; });
}

void missing_wait(Form form) {
  const pg::Stream one = new_stream(), other = new_stream();
  auto values = zeros(one);
  increment(one, values.span());
  if (form == right) other.wait(one);
  std::vector<int> host(size);
  pg::copy(other, values, host);
}

// Neither a recycled stream nor a recycled block may stand in for the wait.
void dropped_stream(Form form) {
  const pg::Stream owner = new_stream();
  auto values = zeros(owner);
  {
    const pg::Stream dropped = new_stream();
    increment(dropped, values.used_on(dropped));
    const pg::DeviceBuffer<int> scratch(dropped, 5 * size);
    if (form == right) dropped.synchronize();
  }
  std::this_thread::sleep_for(std::chrono::milliseconds(20));
  const pg::Stream next = new_stream();
  const pg::DeviceBuffer<int> scratch(next, 5 * size);
  increment(next, values.used_on(next));
}

// Nor may the library's locks, which both threads take.
void library_locks(Form form) {
  const pg::Stream one = new_stream(), other = new_stream();
  auto values = zeros(one);
  std::jthread first([&] {
    increment(one, values.span());
    one.synchronize();
    const pg::DeviceBuffer<int> scratch(other, size);
  });
  std::this_thread::sleep_for(std::chrono::milliseconds(20));
  if (form == right) first.join();
  const pg::DeviceBuffer<int> scratch(other, size);
  increment(other, values.used_on(other));
}

void pinned_result(Form form) {
  const pg::Stream stream = new_stream();
  pg::PinnedBuffer<int> result(stream, size);
  pg::copy(stream, zeros(stream), result);
  if (form == right) stream.record().synchronize();
  ++result[1];
}

void product(Form form) {
  const pg::Stream one = new_stream(), other = new_stream();
  pg::DeviceBuffer<float> a(one, 100), c(other, 100);
  pg::fill(one, a, 1.5F);
  if (form == right) other.wait(one);
  pg::gemm(other, pg::MatrixView(a, 10, 10), pg::MatrixView(a, 10, 10), pg::MatrixView(c, 10, 10));
}

void undeclared_use(Form form) {
  const pg::Stream owner = new_stream(), user = new_stream();
  auto values = zeros(owner);
  increment(user, form == right ? values.used_on(user) : values.span());
}

void recycled_block(Form form) {
  const pg::Stream stream = new_stream();
  const auto stale = zeros(stream).span();
  auto next = zeros(stream);
  increment(stream, form == right ? next.span() : stale);
}

void within_a_block(Form form) {
  const pg::Stream stream = new_stream();
  auto values = zeros(stream);
  increment(stream, values.span(), form == right ? size : size + 1);
}

void recycled_contents(Form form) {
  const pg::Stream stream = new_stream();
  zeros(stream);
  pg::DeviceBuffer<int> values(stream, size);
  if (form == right) pg::fill(stream, values, 3);
  increment(stream, values.span());
}

void captured_peer(Form form) {
  const pg::Stream here = new_stream(0), there = new_stream(1);
  auto values = zeros(here);
  increment(there, form == right ? values.used_on(there) : values.span());
  there.synchronize();
}

void captured_vector(Form form) {
  const pg::Stream stream = new_stream();
  std::vector<int> pageable(size);
  pg::PinnedBuffer<int> pinned(stream, size);
  increment(stream, form == right ? pinned.data() : pageable.data());
  stream.synchronize();
}

__global__ void two_barriers(Form form) {
  if (form == wrong && threadIdx.x == 0) return __syncthreads();
  __syncthreads();
}

void barriers(Form form) { pg::launch(new_stream(), {1, 8}, two_barriers, form); }

/// How far a kernel and the host have come. They tell each other in a way that orders nothing.
enum class Stage : int { queued, running, lost, finished };

void announce(Stage& stage, Stage reached) {
  std::atomic_ref(stage).store(reached, std::memory_order_relaxed);
}

void await(Stage& stage, Stage awaited) {
  while (std::atomic_ref(stage).load(std::memory_order_relaxed) != awaited) std::this_thread::yield();
}

__global__ void copy_after_the_loss(Stage* stage, const int* from, int* to) {
  announce(*stage, Stage::running);
  await(*stage, Stage::lost);
  *to = *from;
  announce(*stage, Stage::finished);
}

__global__ void lose_the_device() { pg::sim::fault(polygpuSimErrorIllegalAddress); }

}  // namespace

void outlive_the_device() {
  const pg::Stream stream = new_stream(), faulting = new_stream();
  pg::PinnedBuffer<Stage> stage(stream, 1);
  pg::PinnedBuffer<int> result(stream, 1);
  {
    const auto values = zeros(faulting);
    announce(stage[0], Stage::queued);
    pg::launch(stream, {1, 1}, copy_after_the_loss, stage.data(), values.data(), result.data());
    await(stage[0], Stage::running);
    try {
      pg::launch(faulting, {1, 1}, lose_the_device);
      faulting.synchronize();
    } catch (const pg::Error&) {
      result[0] = 1;
    }
  }
  announce(stage[0], Stage::lost);
  await(stage[0], Stage::finished);
}

std::vector<Case> api_cases() {
  return {{"a missing wait before a download", race, missing_wait},
          {"a dropped stream", race, dropped_stream},
          {"the library's locks", race, library_locks},
          {"a pinned result", race, pinned_result},
          {"a product", race, product},
          {"a use without used_on", use_after_free, undeclared_use},
          {"a recycled block", use_after_free, recycled_block},
          {"past a buffer, within its block", out_of_bounds, within_a_block},
          {"a recycled block's contents", uninitialized, recycled_contents},
          {"a captured span of a peer", no_peer_access, captured_peer},
          {"a captured vector", wrong_space, captured_vector},
          {"two barriers", barrier, barriers}};
}

}  // namespace test
