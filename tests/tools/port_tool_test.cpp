#include "running.hpp"

namespace {

using test::Json;

test::Finished port(const std::string& arguments) {
  return test::run(test::program("polygpu-port") + ' ' + arguments);
}

/// "line kind target..." for each finding in a file with that text.
std::vector<std::string> findings_in(const std::string& text) {
  const test::TemporaryFolder folder;
  const Json report = Json::parse(port("--json '" + folder.write("a.cu", text) + "'").out);
  std::vector<std::string> findings;
  for (const Json& finding : report["findings"]) {
    findings.push_back(finding["line"].dump() + ' ' + finding["kind"].get<std::string>());
    for (const Json& target : finding["targets"]) findings.back() += ' ' + target.get<std::string>();
  }
  return findings;
}

using Files = std::vector<std::pair<std::string, std::string>>;

/// For each finding of something unsupported in a folder of those files, its severity and its targets.
std::string verdict_on(const Files& files) {
  const test::TemporaryFolder folder;
  for (const auto& [name, text] : files) static_cast<void>(folder.write(name, text));
  const Json report = Json::parse(port("--json '" + folder / "'").out);
  std::string verdict;
  for (const Json& finding : report["findings"]) {
    if (finding["kind"] != "unsupported") continue;
    verdict += (verdict.empty() ? "" : ", ") + finding["severity"].get<std::string>();
    for (const Json& target : finding["targets"]) verdict += ' ' + target.get<std::string>();
  }
  return verdict;
}

}  // namespace

TEST_CASE("polygpu-port finds each kind of trouble on its line", "[tools]") {
  const auto [text, expected] = GENERATE(table<std::string, std::string>({
      {"#define WARP_SIZE 32", "warp-size hip"},
      {"constexpr int kWavefrontSize = 64;", "warp-size cuda hip sim"},
      {"int l = threadIdx.x & 0x1f;", "warp-size hip"},
      {"int warp = tid >> 5;", "warp-size hip"},
      {"for (int o = 16; o; o /= 2) v += __shfl_down_sync(m, v, o);", "warp-size hip"},
      {"v = __shfl_sync(0xFFFFFFFFu, v, 0);", "lane-mask hip"},
      {"unsigned votes = __ballot_sync(m, p);", "lane-mask hip"},
      {"m = 1 << lane;", "lane-mask hip"},
      {"__device__ void f(volatile int* s, int t) { s[t] += s[t + 2]; s[t] += s[t + 1]; }",
       "warp-synchronous cuda hip sim"},
      {"__global__ void f() { if (t < 32) { s[t] += s[t + 2]; s[t] += s[t + 1]; } }",
       "warp-synchronous cuda hip sim"},
      {"__device__ void f() { asm volatile(\"wgmma.fence.sync.aligned;\"); }", "inline-assembly hip sim"},
      {"#define LEAVE asm(\"@p exit;\")", "inline-assembly hip"},
      {"#define WAIT asm(\"s_waitcnt 0\")", "inline-assembly cuda sim"},
      {"__global__ void f() { g<<<1, 1>>>(); }", "unsupported hip sim"},
      {"check(cudaIpcGetMemHandle(&h, p));", "unsupported hip sim"},
      {"return hipExtMallocWithFlags(&p, 1, 0);", "unsupported cuda sim"},
      {"#include <cusolverDn.h>", "unsupported hip sim"},
      {"cufftExecC2C(p, a, b, 1); cufftXtSetGPUs(p, 2, gpus);", "unsupported hip sim"},
      {"cublasSaxpy_v2(h); cublasLtMatmul(h); cublasSgelsBatched(h);", "unsupported hip sim"},
      {"hipsparseSpMV(h); hipsparseSpSV_solve(h);", "unsupported cuda sim"},
      {"ncclCommSplit(c); ncclCommShrink(c);", "unsupported sim"},
      {"#include <cuda/atomic>", "unsupported hip"},
      {"cuMemAlloc(&p, 1); cuLinkComplete(s, &p, &n);", "unsupported hip sim"},
      {"cg::this_grid(); cg::this_cluster();", "unsupported hip sim"},
      {"cub::Max(); cub::MaxSmOccupancy(n, k, 1);", "unsupported hip"},
      {"__threadfence(); __threadfence_cluster();", "unsupported hip sim"},
      {"texture<float, 2> image;", "unsupported cuda hip sim"},
      {"#include <rocwmma/rocwmma.hpp>", "unsupported cuda sim"},
      {"#if __CUDA_ARCH__ >= 800", "preprocessor hip sim"},
  }));
  INFO(text);
  CHECK(findings_in("\xef\xbb\xbf/* caf\xe9\r\n */\r\n" + text + "\r\n") == std::vector{"3 " + expected});
}

TEST_CASE("polygpu-port reads lines that end in CR alone", "[tools]") {
  CHECK(findings_in("// old\r#if __CUDA_ARCH__ >= 800\r") ==
        std::vector<std::string>{"2 preprocessor hip sim"});
}

TEST_CASE("polygpu-port says nothing of portable code", "[tools]") {
  CHECK(findings_in(R"(
    #include <thrust/sort.h>
    #define cudaCheck(call) call  // cudaIpcGetMemHandle
    cudaError_t cudaStatus = cudaMalloc(&p, size / 32);
    const char* text = "asm(\"mov.b32\") cudaBindTexture";
    typedef struct CUlinkState_st* Link; enum Limits { CU_LIMIT_SHMEM_SIZE };
    cudaCheckFromElsewhere(any(all), __builtin_expect(1, 1));
    float* hipData; int tile = 32; unsigned color_mask = 0xff;
    void f() { cudaCheck(cudaStatus); asm volatile("pause"); use(hipData, hipThreadIdx_x); }
    __device__ void g(volatile int* s) {
      s[t] = 0; s[t] += s[t]; __syncwarp(); s[t] += s[t + 1];
      unsigned long long votes = __ballot(threadIdx.x % warpSize);
      asm volatile("" ::: "memory");
      asm("@p add.cc.u32 %0, %0, 1;" : "+r"(t));
      asm("ld." KIND ".u32 %0, [%1];" : "=r"(t) : "l"(s));
    })")
            .empty());
}

TEST_CASE("polygpu-port gives an error only for what the build would reach", "[tools]") {
  const auto [condition, expected] = GENERATE(table<std::string, std::string>({
      {"#if 1", "error hip sim"},
      {"#if 0", ""},
      {"#if 0\n#elif !defined _WIN32 && (2 + 3 * 4 == 14)", "error hip sim"},
      {"#ifdef __linux__\n#else", ""},
      {"#if CUDART_VERSION >= 12080", ""},
      {"#if CUDART_VERSION > 11000 || UNKNOWN(1)", "error hip sim"},
      {"#if __CUDA_ARCH__ >= 900", "warning sim"},
      {"#ifdef __HIP_PLATFORM_AMD__", "error hip"},
      {"#if __has_include(<cudnn.h>)", ""},
      {"#ifdef WITH_SHARING", "warning hip sim"},
      {"#ifndef WITHOUT_SHARING", "error hip sim"},
      {"#ifndef SET_BY_THE_BUILD", "warning hip sim"},
      {"#define LEVEL 2\n#if LEVEL > 2", ""},
      {"#ifndef _GUARD_\n#define _GUARD_", "error hip sim"},
      {"#if " + std::string(100000, '(') + "1", "warning hip sim"},
      {"#endif\n#else\n#if", "warning hip sim"},
  }));
  INFO(condition.substr(0, 80));
  CHECK(verdict_on({{"a.cu", condition + "\ncudaIpcGetMemHandle(&h, p);\n#endif\n"},
                    {"Makefile", "FLAGS += -DSET_BY_THE_BUILD"}}) == expected);
}

TEST_CASE("polygpu-port judges a file with the rest of its project", "[tools]") {
  const std::string sharing = "cudaIpcGetMemHandle(&h, p);";
  CHECK(verdict_on({{"a.cu", "#ifdef __HIP_PLATFORM_AMD__\n#include \"b.h\"\n#endif"},
                    {"b.h", "#include <c.h>"},
                    {"c.h", "#include \"b.h\"\n" + sharing}}) == "error hip");
  CHECK(verdict_on({{"a.cu", "#include <cudnn_helpers.h>"}, {"cudnn_helpers.h", ""}}).empty());
  CHECK(verdict_on({{"a.h", "#define SHARE " + sharing}}) == "warning hip sim");
  CHECK(verdict_on({{"a.h", "#define SHARE " + sharing}, {"b.cu", "SHARE"}}) == "error hip sim");
  CHECK(verdict_on({{"a.c", "#include <cuda.h>\n#include <cuda_runtime.h>"}}) == "error hip sim");
}

TEST_CASE("polygpu-port skips what it cannot read, and sums up", "[tools]") {
  const test::TemporaryFolder folder;
  std::filesystem::create_directory(folder / "a folder");
  std::filesystem::create_directory_symlink(".", folder / "loop");
  std::filesystem::create_symlink("nowhere", folder / "dangling.h");
  for (const auto& [name, text] :
       {std::pair<std::string, std::string>{"a folder/caf\xe9.cu", "#include <cudnn.h>"},
        {"binary.h", {'a', '\0'}},
        {"huge.cpp", std::string(5 << 20, ' ')}})
    static_cast<void>(folder.write(name, text));
  const Json report = Json::parse(port("--json '" + folder / "'").out);
  CHECK(report["files"] == 1);
  CHECK(report["skipped"].size() == 4);
  CHECK(report["summary"]["cuda"]["errors"] == 0);
  CHECK(report["summary"]["sim"]["errors"] == 1);
  const test::Finished finished = port("'" + folder / "'");
  CHECK(finished.status == 0);
  CHECK(test::contains(finished.out, "a folder/caf\xe9.cu:1: error: cudnn.h"));
  CHECK(test::contains(finished.out, "binary.h: note: skipped, since it is binary"));
  CHECK(port("").status == 2);
  CHECK(port("'" + folder / "missing'").status == 1);
}

TEST_CASE("the manual's table of names is the generated one", "[tools]") {
  SKIP_UNLESS(std::filesystem::exists(POLYGPU_NAMES_PAGE), "it needs the source tree");
  CHECK(port("--names | diff - '" POLYGPU_NAMES_PAGE "'").status == 0);
}
