#include <polygpu/polygpu.h>

#include <stdio.h>

enum { size = 100 };
static float a[size * size], c[size * size];

int main(void) {
  const polygpu_matrix twos = {a, size, size, 0, 0}, product = {c, size, size, 0, 0};
  polygpu_group group = NULL;
  size_t devices = 0;
  for (int i = 0; i < size * size; ++i) a[i] = 2;
  if (polygpu_init() || polygpu_group_create(NULL, 0, &group) || polygpu_group_size(group, &devices) ||
      polygpu_matmul(group, NULL, POLYGPU_FLOAT32, POLYGPU_PRECISION_PLAIN, 1, &twos, &twos, 0, &product)) {
    fprintf(stderr, "%s\n", polygpu_last_error());
    return 1;
  }
  for (int i = 0; i < size * size; ++i) {
    if (c[i] != 4 * size) return 1;
  }
  printf("C multiplied on %zu devices\n", devices);
  return polygpu_shutdown();
}
