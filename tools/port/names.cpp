#include "names.hpp"

#include <algorithm>
#include <cctype>
#include <set>
#include <vector>

namespace port {
namespace {

/// An empty `cuda` or `hip` is a name that the dialect lacks; a row with a title starts a section.
struct NameRow {
  std::string title;
  std::string cuda{};
  std::string hip{};
};

void add_blas_rows(std::vector<NameRow>& rows) {
  const auto add = [&](const std::string& name) { rows.push_back({"", "cublas" + name, "hipblas" + name}); };
  rows.push_back({"BLAS"});
  for (const std::string type : {"Handle", "Status", "Operation", "FillMode", "DiagType", "SideMode",
                                 "ComputeType", "GemmAlgo", "Math", "PointerMode", "AtomicsMode"})
    add(type + "_t");
#define PG_SETTING(name, parameters) add(#name);
#include <polygpu/port/blas_settings.inc>
  for (const std::string copy : {"SetMatrix", "GetMatrix", "SetVector", "GetVector"}) {
    add(copy);
    add(copy + "Async");
  }
#define PG_ROUTINE(types, family, name, parameters, arguments) add(#name);
#include <polygpu/port/blas_routines.inc>
  rows.insert(rows.end(), {{"", "cublasGetStatusName", "hipblasStatusToString"},
                           {"", "cublasGetStatusString", ""},
                           {"", "cudaDataType", "hipDataType"},
                           {"", "cudaDataType_t", "hipblasDatatype_t"},
                           {"", "", "hipblasHalf"}});
}

using Names = std::set<std::string, std::less<>>;

/// The libraries' names that the table leaves to the pages of the manual.
Names library_names() {
  Names names{
#include "library_names.inc"
  };
  const auto add = [&](const std::string& name) { names.insert({"cublas" + name, "hipblas" + name}); };
#define PG_SETTING(name, parameters) PG_IF_CLASSIC(names.insert("cublas" #name "_v2");)
#include <polygpu/port/blas_settings.inc>
#define PG_ROUTINE(types, family, name, parameters, arguments) \
  PG_IF_CLASSIC(names.insert("cublas" #name "_v2");)
#include <polygpu/port/blas_routines.inc>
#define PG_LT_CALL(name, parameters) add(#name);
#include <polygpu/port/blas_lt_calls.inc>
  for (const std::string descriptor : {"MatrixLayout", "MatmulDesc", "MatmulPreference"})
    add("Lt" + descriptor + "Opaque_t");
  for (const std::string type : {"Handle", "MatrixLayout", "MatrixLayoutAttribute", "MatmulDesc",
                                 "MatmulDescAttributes", "MatmulPreference", "MatmulPreferenceAttributes",
                                 "MatmulAlgo", "MatmulHeuristicResult", "Order", "PointerMode", "Epilogue"})
    add("Lt" + type + "_t");
  return names;
}

std::vector<NameRow> read_name_rows() {
  std::vector<NameRow> rows;
#define PG_NAMES(cuda_name, hip_name) rows.push_back({"", "cuda" #cuda_name, "hip" #hip_name});
#define PG_SECTION(title) rows.push_back({title});
#define PG_TYPE PG_NAMES
#define PG_ENUM PG_NAMES
#define PG_BY_HAND PG_NAMES
#define PG_ENUMERATOR(cuda_name, hip_name, ...) PG_NAMES(cuda_name, hip_name)
#define PG_FLAG PG_ENUMERATOR
#define PG_ERROR PG_ENUMERATOR
#define PG_ATTRIBUTE PG_ENUMERATOR
#define PG_CALL PG_ENUMERATOR
#define PG_CUDA_ONLY(...) __VA_ARGS__ rows.back().hip.clear();
#define PG_HIP_ONLY(...) __VA_ARGS__ rows.back().cuda.clear();
#include <polygpu/backend/names.inc>
#undef PG_NAMES
  rows.push_back({"The driver API"});
#define POLYGPU_DRIVER_CALL(name, parameters) rows.push_back({"", #name});
#include <polygpu/port/driver_calls.inc>
  add_blas_rows(rows);
  return rows;
}

bool carries_over(std::string_view word) {
  static const auto names = [] {
    Names known = library_names();
    known.insert({"hipBlockIdx", "hipThreadIdx", "hipBlockDim", "hipGridDim"});
    for (const NameRow& row : read_name_rows()) known.insert({row.cuda, row.hip});
    return known;
  }();
  const bool is_component = word.ends_with("_x") || word.ends_with("_y") || word.ends_with("_z");
  return names.contains(is_component ? word.substr(0, word.size() - 2) : word);
}

/// Whether the word is the prefix and then a capitalized name, as cudaMalloc is for "cuda".
bool has_vendor_prefix(std::string_view word, std::string_view prefix) {
  return word.size() > prefix.size() + 1 && word.starts_with(prefix) &&
         std::isupper(static_cast<unsigned char>(word[prefix.size()])) != 0;
}

/// Names or headers that begin alike, and are missing on the same backends for the same reason.
struct NameFamily {
  std::vector<std::string_view> prefixes;
  Targets missing_on;
  std::string_view what;
};

const NameFamily* family_of(std::string_view name, const std::vector<NameFamily>& families) {
  const auto found = std::ranges::find_if(families, [&](const NameFamily& family) {
    return std::ranges::any_of(family.prefixes,
                               [&](std::string_view prefix) { return name.starts_with(prefix); });
  });
  return found != families.end() ? &*found : nullptr;
}

}  // namespace

std::optional<Gap> gap_of_word(std::string_view word) {
  static const std::vector<NameFamily> families{
      {{"tex1D", "tex2D", "tex3D", "texCubemap", "surf1D", "surf2D", "surf3D"},
       sim,
       "textures and surfaces are not supported"},
      {{"nvcuda", "__pipeline_", "__cluster_"}, not_cuda, "only NVIDIA GPUs have it"},
      {{"__builtin_amdgcn_", "__ockl_", "__ocml_", "__hip_ds_", "rocwmma"}, not_hip, "only AMD GPUs have it"},
      {{"cuInit",      "cuCtx",      "cuModule",    "cuMem",   "cuDevice", "cuLaunch",  "cuStream",
        "cuEvent",     "cuGetError", "cuGraph",     "cuFunc",  "cuLink",   "cuLibrary", "cuKernel",
        "cuTensorMap", "cuPointer",  "cuOccupancy", "cuArray", "cuTex",    "cuIpc",     "cuGreenCtx"},
       not_cuda,
       "this part of the driver API is not ported"},
  };
  if (word == "__builtin_amdgcn_s_sleep" || carries_over(word)) return std::nullopt;
  if (const NameFamily* family = family_of(word, families))
    return Gap{family->missing_on, std::string(family->what)};
  for (const auto& [prefix, missing_on] : {std::pair{"cuda", not_cuda},
                                           {"cublas", not_cuda},
                                           {"cufft", not_cuda},
                                           {"curand", not_cuda},
                                           {"cusparse", not_cuda},
                                           {"nvml", not_cuda},
                                           {"nvtx", not_cuda},
                                           {"hip", not_hip},
                                           {"hipblas", not_hip},
                                           {"hipfft", not_hip},
                                           {"hiprand", not_hip},
                                           {"hipsparse", not_hip},
                                           {"roctx", not_hip},
                                           {"nccl", sim}}) {
    if (!has_vendor_prefix(word, prefix)) continue;
    const auto has = [&](std::string_view part) { return word.find(part) != std::string_view::npos; };
    return Gap{missing_on, has("Texture") || has("Surface") || has("Array")
                               ? "textures, surfaces and their arrays are not supported"
                               : "it is not among the names that carry over"};
  }
  return std::nullopt;
}

std::optional<Gap> gap_of_header(std::string_view header) {
  static const std::vector<NameFamily> families{
      {{"nccl_device"}, not_cuda, "NCCL's calls for kernels are not ported"},
      {{"cuda/launch", "cuda/tma", "cuda/experimental/"},
       not_cuda,
       "this part of libcu++ needs what is not ported"},
      {{"cuda/", "nv/"}, hip, "libcu++ does not run on AMD GPUs"},
      {{"cufftw", "cusparseLt", "cusolver", "cudnn", "cutensor", "cublasXt", "cublas.h", "cutlass/",
        "cuda_gl", "cuda_pipeline", "cuda_texture", "mma.h", "npp", "nvrtc", "nvjpeg", "nvshmem", "cupti"},
       not_cuda,
       "this part of CUDA is not ported"},
      {{"hipfft/hipfftw",
        "hipsparselt",
        "hipsolver",
        "hipblaslt/hipblaslt-ext",
        "rocblas",
        "rocfft",
        "rocrand.h",
        "rocrand/rocrand.h",
        "rocrand/rocrand_kernel",
        "hiprand/hiprand.hpp",
        "rocsparse",
        "rocsolver",
        "rocprim",
        "rocwmma",
        "rocm_smi",
        "roctracer/roctracer",
        "roctracer.h",
        "miopen",
        "hsa/",
        "hip/hiprtc",
        "hip/hip_ext",
        "hip/hip_fp8",
        "hip/amd_detail"},
       not_hip,
       "this part of ROCm is not ported"},
  };
  const NameFamily* family = family_of(header, families);
  if (family == nullptr) return std::nullopt;
  return Gap{family->missing_on, std::string(family->what)};
}

std::string table_of_names() {
  std::string page =
      "# The names that carry over\n\n`polygpu-port --names` prints this page. [porting.md](porting.md) is "
      "the guide, and [libraries.md](libraries.md) has the libraries other than BLAS.\n";
  const auto cell = [](const std::string& name) { return name.empty() ? name : '`' + name + '`'; };
  for (const NameRow& row : read_name_rows()) {
    if (row.title.empty()) {
      page += "| " + cell(row.cuda) + " | " + cell(row.hip) + " |\n";
    } else {
      page += "\n## " + row.title + "\n\n| CUDA | HIP |\n|---|---|\n";
    }
  }
  return page;
}

}  // namespace port
