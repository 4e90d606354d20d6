#include <cuda.h>
#include <nvrtc.h>

#include "compat/modules/compilers/options.hpp"
#include "compat/modules/compilers/programs.hpp"

namespace {

namespace rtc = polygpu::port::rtc;
using polygpu::backend::CompiledProgram;

constexpr rtc::Output nvrtc_log{&CompiledProgram::log, false};
constexpr rtc::Output as_ptx{&CompiledProgram::image, false};
constexpr rtc::Output as_cubin{&CompiledProgram::image, true};

rtc::Handle from_nvrtc(nvrtcProgram program) { return reinterpret_cast<rtc::Handle>(program); }
nvrtcResult for_nvrtc(rtc::Result result) { return static_cast<nvrtcResult>(result); }

}  // namespace

const char* nvrtcGetErrorString(nvrtcResult result) {
  switch (result) {
#define POLYGPU_RTC_RESULT(name, number) \
  case number: return "NVRTC_" #name;
#include <polygpu/port/rtc_results.inc>
  }
  return "NVRTC_ERROR unknown";
}

nvrtcResult nvrtcVersion(int* major, int* minor) {
  if (major == nullptr || minor == nullptr) return NVRTC_ERROR_INVALID_INPUT;
  *major = CUDA_VERSION / 1000;
  *minor = CUDA_VERSION % 1000 / 10;
  return NVRTC_SUCCESS;
}

nvrtcResult nvrtcGetNumSupportedArchs(int* count) {
  if (count == nullptr) return NVRTC_ERROR_INVALID_INPUT;
  *count = static_cast<int>(rtc::supported_architectures.size());
  return NVRTC_SUCCESS;
}

nvrtcResult nvrtcGetSupportedArchs(int* architectures) {
  if (architectures == nullptr) return NVRTC_ERROR_INVALID_INPUT;
  std::ranges::copy(rtc::supported_architectures, architectures);
  return NVRTC_SUCCESS;
}

nvrtcResult nvrtcCreateProgram(nvrtcProgram* program, const char* source, const char* name, int count,
                               const char* const* headers, const char* const* names) {
  return for_nvrtc(rtc::create(reinterpret_cast<rtc::Handle*>(program),
                               polygpu::backend::Program::Dialect::cuda, source, name, count, headers,
                               names));
}

nvrtcResult nvrtcDestroyProgram(nvrtcProgram* program) {
  return for_nvrtc(rtc::destroy(reinterpret_cast<rtc::Handle*>(program)));
}

nvrtcResult nvrtcAddNameExpression(nvrtcProgram program, const char* expression) {
  return for_nvrtc(rtc::add_name_expression(from_nvrtc(program), expression));
}

nvrtcResult nvrtcCompileProgram(nvrtcProgram program, int count, const char* const* options) {
  return for_nvrtc(rtc::compile(from_nvrtc(program), count, options));
}

nvrtcResult nvrtcGetLoweredName(nvrtcProgram program, const char* expression, const char** name) {
  return for_nvrtc(rtc::lowered_name(from_nvrtc(program), expression, name));
}

nvrtcResult nvrtcGetProgramLogSize(nvrtcProgram program, size_t* bytes) {
  return for_nvrtc(rtc::output_size(from_nvrtc(program), nvrtc_log, bytes));
}

nvrtcResult nvrtcGetProgramLog(nvrtcProgram program, char* log) {
  return for_nvrtc(rtc::read_output(from_nvrtc(program), nvrtc_log, log));
}

nvrtcResult nvrtcGetPTXSize(nvrtcProgram program, size_t* bytes) {
  return for_nvrtc(rtc::output_size(from_nvrtc(program), as_ptx, bytes));
}

nvrtcResult nvrtcGetPTX(nvrtcProgram program, char* image) {
  return for_nvrtc(rtc::read_output(from_nvrtc(program), as_ptx, image));
}

nvrtcResult nvrtcGetCUBINSize(nvrtcProgram program, size_t* bytes) {
  return for_nvrtc(rtc::output_size(from_nvrtc(program), as_cubin, bytes));
}

nvrtcResult nvrtcGetCUBIN(nvrtcProgram program, char* image) {
  return for_nvrtc(rtc::read_output(from_nvrtc(program), as_cubin, image));
}
