// Behind the calls that only hipRAND has, which make numbers of 8 and 16 bits. They are for the simulator.
#pragma once

#include <polygpu/port/rand.hpp>

namespace polygpu {
struct Half;
}

namespace polygpu::port::random_numbers {

curandStatus_t generate_chars(curandGenerator_t generator, unsigned char* output, size_t count);
curandStatus_t generate_shorts(curandGenerator_t generator, unsigned short* output, size_t count);
curandStatus_t generate_uniform_halves(curandGenerator_t generator, Half* output, size_t count);
curandStatus_t generate_normal_halves(curandGenerator_t generator, Half* output, size_t count, float mean,
                                      float stddev);
curandStatus_t generate_log_normal_halves(curandGenerator_t generator, Half* output, size_t count, float mean,
                                          float stddev);

}  // namespace polygpu::port::random_numbers
