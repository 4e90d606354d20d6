#include <polygpu/backend/runtime.hpp>

#include <elf.h>

#include "modules/images.hpp"
#include "seam/modules.hpp"
#include "support.hpp"

namespace {

constexpr const char* kernel_source = R"(
__device__ int calls;
extern "C" __global__ void reverse(int* values, int amount) {
  extern __shared__ int held[];
  held[threadIdx.x] = values[threadIdx.x] * FACTOR + amount;
  __syncthreads();
  values[threadIdx.x] = held[blockDim.x - 1 - threadIdx.x];
}
extern "C" __global__ void step(int* count) { *count = ++calls; }
)";

constexpr const char* ptx = R"(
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

#define NEEDS_COMPILER() \
  NEEDS_DEVICES(1);      \
  SKIP_UNLESS(pg::backend::has_compiler(), "it needs the run-time compiler")

template <class T>
std::string bytes_of(const T& value) {
  return {reinterpret_cast<const char*>(&value), sizeof value};
}

void check_store(const pg::Module& module) {
  for (const pg::Device device : pg::DeviceGroup::all()) {
    pg::DeviceBuffer<int> value(pg::Stream(device), 1);
    pg::launch(value.stream(), {1, 1}, module.kernel("store"), value, 42);
    CHECK(test::download(value.stream(), value) == std::vector{42});
  }
}

}  // namespace

TEST_CASE("source is compiled once for a group, and launched by name", "[modules]") {
  NEEDS_COMPILER();
  NEEDS_KERNELS();
  const pg::DeviceGroup group = pg::DeviceGroup::all();
  const pg::Module module = pg::Module::compile(group, kernel_source, {.flags = {"-DFACTOR=10"}});
  const pg::ModuleKernel reverse = module.kernel("reverse");
  for (const pg::Device device : group) {
    const pg::Stream stream(device);
    auto values = test::upload(stream, std::vector{1, 2, 3});
    pg::launch(stream, {1, 3, device.properties().max_shared_bytes}, reverse, values, 5);
    pg::launch(stream, {1, 1}, module.kernel("step"), values.subspan(1, 1));
    CHECK(test::download(stream, values) == std::vector{35, 1, 15});
  }

  // Another module has kernels of the same names, and is dropped while they are queued.
  const pg::Stream stream(group.primary());
  auto values = test::upload(stream, std::vector{1, 2});
  pg::launch(
      stream, {1, 2, 8},
      pg::Module::compile({group.primary()}, kernel_source, {.flags = {"-DFACTOR=3"}}).kernel("reverse"),
      values, 0);
  CHECK(test::download(stream, values) == std::vector{6, 3});

  CHECK_FAILS(invalid_argument, "no kernel 'printf'", module.kernel("printf"));
  CHECK_FAILS(invalid_argument, "threads is not possible", pg::launch(stream, {1, 5000}, reverse, values, 0));
  if (group.primary().properties().architecture.starts_with("gfx"))
    return test::report_skipped_part("wrong arguments", "AMD does not describe parameters");
  CHECK_FAILS(invalid_argument, "takes 2 arguments, not 1", pg::launch(stream, {1, 1}, reverse, values));
  CHECK_FAILS(invalid_argument, "must have 4 bytes, not 8", pg::launch(stream, {1, 1}, reverse, values, 1.0));
}

TEST_CASE("source that is compiled at run time may have inline PTX", "[modules][slow]") {
  NEEDS_SIMULATOR();
  NEEDS_COMPILER();
  check_store(pg::Module::compile(pg::DeviceGroup::all(), R"(
    extern "C" __global__ void store(int* place, int value) {
      __shared__ int kept;
      asm volatile("st.shared.u32 [%0], %1;" : : "r"((unsigned)__cvta_generic_to_shared(&kept)), "r"(value) : "memory");
      *place = kept;
    })"));
}

TEST_CASE("a compile error carries the compiler's log", "[modules]") {
  NEEDS_COMPILER();
  const auto mismatch = test::mismatch(pg::ErrorKind::invalid_argument, "no message has this", [] {
    pg::Module::compile({test::first_device()}, "\n\n__global__ void k() { unheard_of(); }",
                        {.name = "solver.cu"});
  });
  CHECK(test::contains(mismatch, "unheard_of"));
  CHECK((test::contains(mismatch, "solver.cu:3") || test::contains(mismatch, "solver.cu(3)")));
}

TEST_CASE("hiprtc compiles for a named architecture with no GPU", "[modules]") {
#ifdef __HIP_PLATFORM_AMD__
  std::string image, log;
  pg::DeviceProperties device;
  device.architecture = "gfx90a";
  const bool has_compiled =
      pg::backend::compile({kernel_source, "k.hip", {"-DFACTOR=2"}}, device, image, log).ok();
  INFO(log);
  REQUIRE(has_compiled);
  CHECK(pg::detail::check_image(image, "") == pg::detail::ImageVendor::amd);
#else
  test::report_skip("it needs an AMD build");
#endif
}

TEST_CASE("PTX loads from memory, a file and a folder on NVIDIA, and nowhere else", "[modules]") {
  NEEDS_DEVICES(1);
  const pg::DeviceGroup group = pg::DeviceGroup::all();
  const test::TemporaryFolder folder;
  const std::string file = folder.write("store.ptx", ptx);
  if (!group.primary().properties().architecture.starts_with("sm_")) {
    CHECK_FAILS(unsupported, pg::backend_name() == "sim" ? "give Module::compile the source" : "no code for",
                pg::Module::load(group, file));
    return;
  }
  check_store(pg::Module::load(group, file));
  check_store(pg::Module::from_image(group, std::as_bytes(std::span(std::string_view(ptx)))));
  const std::string for_amd = folder.write("other.co", "__CLANG_OFFLOAD_BUNDLE__" + std::string(8, '\0'));
  check_store(pg::Module::load(group, folder / ""));
  CHECK_FAILS(unsupported, "no code for sm_", pg::Module::load(group, for_amd));
  CHECK_FAILS(invalid_argument, "line",
              pg::Module::load(group, folder.write("bad.ptx", std::string(ptx) + "oops")));
}

TEST_CASE("cubins and fatbins load, unless they are cut off", "[modules]") {
  NEEDS_DEVICES(1);
  const pg::DeviceGroup group = pg::DeviceGroup::all();
  SKIP_UNLESS(group.primary().properties().architecture.starts_with("sm_"), "it needs an NVIDIA GPU");
  SKIP_UNLESS(test::run("command -v nvcc").status == 0, "it needs nvcc");
  const test::TemporaryFolder folder;
  const std::string file = folder.write("store.ptx", ptx);
  for (const std::string kind : {"cubin", "fatbin"}) {
    REQUIRE(test::run("nvcc -arch=native -" + kind + " '" + file + "' -o '" + folder / kind + "'").status ==
            0);
    check_store(pg::Module::load(group, folder / kind));
    const std::string whole = folder.read(kind);
    CHECK_FAILS(invalid_argument, "cut off",
                pg::Module::load(group, folder.write("cut", whole.substr(0, whole.size() - 9))));
  }
}

TEST_CASE("what is no whole image never reaches the driver", "[modules]") {
  NEEDS_DEVICES(1);
  const test::TemporaryFolder folder;
  const auto load = [](const std::string& path) { return pg::Module::load({test::first_device()}, path); };
  CHECK_FAILS(invalid_argument, "has no .ptx", load(folder / ""));
  CHECK_FAILS(io, "no such file", load(folder / "absent.ptx"));
  CHECK_FAILS(invalid_argument, "not for a GPU", load("/bin/sh"));
  for (const char* other : {"", kernel_source})
    CHECK_FAILS(invalid_argument, "it is not PTX", load(folder.write("k.ptx", other)));

  Elf64_Ehdr elf{};
  std::copy_n(ELFMAG, SELFMAG, elf.e_ident);
  elf.e_machine = EM_CUDA;
  elf.e_shoff = sizeof elf;
  elf.e_shnum = 1;
  for (const std::string& image :
       {bytes_of(elf) + bytes_of(Elf64_Shdr{}),
        bytes_of(std::array<std::uint32_t, 6>{0xba55ed50, 16 << 16 | 1, 8}),
        "__CLANG_OFFLOAD_BUNDLE__" + bytes_of(std::array<std::uint64_t, 5>{1, 56, 8})}) {
    CHECK_NOTHROW(pg::detail::check_image(image, "it"));
    for (std::size_t size = 0; size < image.size(); ++size)
      CHECK_FAILS(invalid_argument, "cannot load it", pg::detail::check_image(image.substr(0, size), "it"));
  }
}
