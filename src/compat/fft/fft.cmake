# cuFFT and hipFFT. The simulator's rest on KISS FFT, and are left out where that is not installed.
set(names_without_macros
  cufftHandle cufftCreate cufftPlan1d cufftPlan2d cufftPlan3d cufftPlanMany cufftGetProperty # These have adapters.
  CUFFT_LICENSE_ERROR cufftXtSetWorkAreaPolicy cufftXtWorkAreaPolicy cufftXtWorkAreaPolicy_t
  CUFFT_WORKAREA_MINIMAL CUFFT_WORKAREA_USER CUFFT_WORKAREA_PERFORMANCE)
list(TRANSFORM names_without_macros APPEND "=")
rename_library(fft HEADERS include/polygpu/port/fft.hpp include/polygpu/port/fft_xt.hpp
  PREFIXES cufft=hipfft CUFFT_=HIPFFT_ EXCEPT CUFFT_INVERSE=HIPFFT_BACKWARD ${names_without_macros})

if(NOT platform STREQUAL "sim")
  return()
endif()

polygpu_find_kissfft(kissfft_headers)
if(kissfft_headers)
  add_ported_sources(fft execution.cpp line_transform.cpp plans.cpp problem.cpp transform.cpp)
  target_include_directories(polygpu_port_fft SYSTEM PRIVATE "${kissfft_headers}")
  set(verdict "")
else()
  message(STATUS "The simulator will lack cuFFT and hipFFT, since KISS FFT (libkissfft-dev) is not installed")
  set(verdict "#error \"This polygpu was built without cuFFT and hipFFT: install KISS FFT (libkissfft-dev), and build polygpu again\"\n")
endif()
get_property(folder GLOBAL PROPERTY POLYGPU_FORWARDERS)
file(CONFIGURE OUTPUT "${folder}/cuda/polygpu/port/fft_is_built.hpp" CONTENT "#pragma once\n${verdict}")
