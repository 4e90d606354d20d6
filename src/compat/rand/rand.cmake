# cuRAND and hipRAND.
rename_library(rand HEADERS include/polygpu/port/rand.hpp PREFIXES curand=hiprand CURAND_=HIPRAND_
  EXCEPT curandGetScrambleConstants32= curandGetScrambleConstants64=)
rename_library(rand_kernel
  HEADERS include/polygpu/port/rand_engines.hpp include/polygpu/port/rand_mtgp32.hpp include/polygpu/port/rand_distributions.hpp
  PREFIXES curand=hiprand
  EXCEPT curand= curand_Philox4x32_10= curand_mtgp32_single= curand_mtgp32_single_specific= curand_mtgp32_specific=)

if(NOT platform STREQUAL "sim")
  return()
endif()

# Joe and Kuo's direction numbers are one header of Boost.Random.
find_path(POLYGPU_BOOST_RANDOM_HEADERS boost/random/detail/sobol_table.hpp HINTS ${Boost_INCLUDE_DIRS})
if(POLYGPU_BOOST_RANDOM_HEADERS AND NOT POLYGPU_PINNED_DEPENDENCIES)
  set(boost_random_headers "${POLYGPU_BOOST_RANDOM_HEADERS}")
elseif(POLYGPU_OFFLINE_DEPENDENCIES AND NOT IS_DIRECTORY "${POLYGPU_OFFLINE_DEPENDENCIES}/boost_random")
  message(STATUS "The simulator will lack cuRAND and hipRAND, since ${POLYGPU_OFFLINE_DEPENDENCIES} has no boost_random")
  return()
else()
  polygpu_fetch(boost_random boostorg/random boost-1.86.0 29ac88879985418c6284587485d0ad8c36e33cbc)
  polygpu_fetch(boost_config boostorg/config boost-1.86.0 2bd6f0dfc52ff1fb1bd502361f4d0c750ce51d93)
  set(boost_random_headers "${boost_random_SOURCE_DIR}/include" "${boost_config_SOURCE_DIR}/include")
endif()
add_ported_sources(rand distributions.cpp generate.cpp generator.cpp interleaved.cpp jumps.cpp mt19937.cpp mtgp32.cpp
  mtgp32_parameters.cpp sobol.cpp)
target_include_directories(polygpu_port_rand SYSTEM PRIVATE ${boost_random_headers})
