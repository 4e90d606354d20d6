#include <hip/hiprtc.h>

#include "compat/modules/compilers/programs.hpp"

namespace {

namespace rtc = polygpu::port::rtc;
using polygpu::backend::CompiledProgram;

constexpr rtc::Output hiprtc_log{&CompiledProgram::log, true};
constexpr rtc::Output as_code{&CompiledProgram::image, true};

rtc::Handle from_hiprtc(hiprtcProgram program) { return reinterpret_cast<rtc::Handle>(program); }
hiprtcResult for_hiprtc(rtc::Result result) { return static_cast<hiprtcResult>(result); }

}  // namespace

const char* hiprtcGetErrorString(hiprtcResult result) {
  switch (result) {
#define POLYGPU_RTC_RESULT(name, number) \
  case number: return "HIPRTC_" #name;
#include <polygpu/port/rtc_results.inc>
    case HIPRTC_ERROR_LINKING: return "HIPRTC_ERROR_LINKING";
  }
  return "Invalid HIPRTC error code";
}

// What AMD's gives, in ROCm 5 to 7.
hiprtcResult hiprtcVersion(int* major, int* minor) {
  if (major == nullptr || minor == nullptr) return HIPRTC_ERROR_INVALID_INPUT;
  *major = 9;
  *minor = 0;
  return HIPRTC_SUCCESS;
}

hiprtcResult hiprtcCreateProgram(hiprtcProgram* program, const char* source, const char* name, int count,
                                 const char* const* headers, const char* const* names) {
  return for_hiprtc(rtc::create(reinterpret_cast<rtc::Handle*>(program),
                                polygpu::backend::Program::Dialect::hip, source, name, count, headers,
                                names));
}

hiprtcResult hiprtcDestroyProgram(hiprtcProgram* program) {
  return for_hiprtc(rtc::destroy(reinterpret_cast<rtc::Handle*>(program)));
}

hiprtcResult hiprtcAddNameExpression(hiprtcProgram program, const char* expression) {
  return for_hiprtc(rtc::add_name_expression(from_hiprtc(program), expression));
}

hiprtcResult hiprtcCompileProgram(hiprtcProgram program, int count, const char* const* options) {
  return for_hiprtc(rtc::compile(from_hiprtc(program), count, options));
}

hiprtcResult hiprtcGetLoweredName(hiprtcProgram program, const char* expression, const char** name) {
  return for_hiprtc(rtc::lowered_name(from_hiprtc(program), expression, name));
}

hiprtcResult hiprtcGetProgramLogSize(hiprtcProgram program, size_t* bytes) {
  return for_hiprtc(rtc::output_size(from_hiprtc(program), hiprtc_log, bytes));
}

hiprtcResult hiprtcGetProgramLog(hiprtcProgram program, char* log) {
  return for_hiprtc(rtc::read_output(from_hiprtc(program), hiprtc_log, log));
}

hiprtcResult hiprtcGetCodeSize(hiprtcProgram program, size_t* bytes) {
  return for_hiprtc(rtc::output_size(from_hiprtc(program), as_code, bytes));
}

hiprtcResult hiprtcGetCode(hiprtcProgram program, char* image) {
  return for_hiprtc(rtc::read_output(from_hiprtc(program), as_code, image));
}
