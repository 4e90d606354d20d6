// NVIDIA's Thrust, CUB and libcu++, at sizes for which their kernels work together across blocks.
void try_thrust();
void try_cub();
void try_libcudacxx();

int main() {
  try_thrust();
  try_cub();
  try_libcudacxx();
}
