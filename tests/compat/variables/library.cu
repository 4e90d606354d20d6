#include "local_variables.cuh"

__device__ int doubled(int value) { return 2 * value; }

void set_library_variables(int base) { set_variables(base); }
void show_library_variables() { show_variables("library"); }
