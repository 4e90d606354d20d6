// PTX in a file that is not CUDA's, and includes none of its headers. It only has to compile.
#include <polygpu/kernel.hpp>

// Only the translator includes this header, so the linter would never see it.
#ifdef __clang_analyzer__
#include <polygpu/ptx/instructions.hpp>
#endif

void reverse_bits(const polygpu::Stream& stream, unsigned* words, std::size_t count) {
  polygpu::parallel_for(stream, count, [=] POLYGPU_DEVICE(std::size_t i) {
    asm("brev.b32 %0, %0;" : "+r"(words[i]));
  });
}
