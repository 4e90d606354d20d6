// Kernels that are loaded or compiled at run time.
#include <cstdio>
#include <fstream>

#include "release.hpp"

namespace release {
namespace {

constexpr std::string_view store_as_ptx = R"(
.version 7.0
.target sm_75
.address_size 64
.visible .entry store(.param .u64 place, .param .u32 value) {
  .reg .u64 address;
  .reg .u32 word;
  ld.param.u64 address, [place];
  ld.param.u32 word, [value];
  st.u32 [address], word;
  ret;
}
)";

constexpr const char* store_as_source = R"(
extern "C" __global__ void store(int* place, int value) { *place = value * FACTOR; }
)";

void expect_it_stores(const pg::DeviceGroup& group, const pg::Module& module, int factor) {
  const pg::ModuleKernel store = module.kernel("store");
  pg::DeviceBuffer<int> place(pg::Stream(last_of(group)), 1);
  pg::launch(place.stream(), {1, 1}, store, place, 7);
  EXPECT(download(place) == Ints{7 * factor});
  EXPECT_ERROR(invalid_argument, module.kernel("absent"));
}

/// PTX runs on NVIDIA's GPUs. Elsewhere it may be refused.
void expect_ptx_runs(const pg::DeviceGroup& group, const std::function<pg::Module()>& load) {
  const auto failure = error_kind_of([&] { expect_it_stores(group, load(), 1); });
  const bool is_nvidia = group[0].properties().architecture.starts_with("sm_");
  EXPECT(!failure || (!is_nvidia && failure == pg::ErrorKind::unsupported));
}

}  // namespace

void use_modules(const pg::DeviceGroup& group, const std::filesystem::path& scratch) {
  std::ofstream(scratch / "store.ptx") << store_as_ptx;
  expect_ptx_runs(group, [&] { return pg::Module::load(group, scratch / "store.ptx"); });
  expect_ptx_runs(group,
                  [&] { return pg::Module::from_image(group, std::as_bytes(std::span(store_as_ptx))); });
  EXPECT_ERROR(io, pg::Module::load(group, scratch / "absent.ptx"));

  EXPECT(pg::CompileOptions{}.name == "kernels.cu" && pg::CompileOptions{}.flags.empty());
  static_assert(requires { pg::Module::compile(group, store_as_source); });
  const auto failure = error_kind_of([&] {
    expect_it_stores(group, pg::Module::compile(group, store_as_source, {"store.cu", {"-DFACTOR=6"}}), 6);
  });
  if (failure == pg::ErrorKind::unsupported) {
    std::puts("skipped: release 2f5de18, Module::compile: it needs the run-time compiler");
    return;
  }
  EXPECT(!failure);
}

}  // namespace release
