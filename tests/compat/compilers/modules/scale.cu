__device__ int result = 6;

// Its parameter hides its name.
extern "C" __global__ void scale(int scale) { result *= scale; }

// A module's file may have host code, which calls what the module lacks.
int elsewhere();
int on_host() { return elsewhere(); }
