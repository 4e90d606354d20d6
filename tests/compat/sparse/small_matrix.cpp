// Conversions, descriptors and misuse, on one small matrix:   1 0 2
//                                                             0 3 4
#include <cusparse_v2.h>

#include "../fft/device_array.hpp"

namespace {

constexpr cusparseIndexType_t int32 = CUSPARSE_INDEX_32I;
constexpr cusparseIndexBase_t from_0 = CUSPARSE_INDEX_BASE_ZERO, from_1 = CUSPARSE_INDEX_BASE_ONE;
constexpr cusparseOperation_t as_it_is = CUSPARSE_OPERATION_NON_TRANSPOSE;

struct Small {
  DeviceArray<int> offsets{{0, 2, 4}}, indices{{0, 2, 1, 2}};
  DeviceArray<float> values{{1, 2, 3, 4}}, x{{1, 1, 1}}, y{{0, 0, 0}};
  Results<char> buffer{1 << 20};
  cusparseSpMatDescr_t matrix = nullptr;
  cusparseDnVecDescr_t from = nullptr, to = nullptr;

  Small() {
    SUCCEED(cusparseCreateCsr(&matrix, 2, 3, 4, offsets, indices, values, int32, int32, from_0, CUDA_R_32F));
    SUCCEED(cusparseCreateDnVec(&from, 3, x, CUDA_R_32F));
    SUCCEED(cusparseCreateDnVec(&to, 2, y, CUDA_R_32F));
  }
  ~Small() {
    SUCCEED(cusparseDestroySpMat(matrix));
    SUCCEED(cusparseDestroyDnVec(from));
    SUCCEED(cusparseDestroyDnVec(to));
  }
};

void show_dense_round_trip(cusparseHandle_t handle, cusparseFormat_t format, cusparseOrder_t order,
                           const char* title) {
  const Small small;
  const DeviceArray<float> dense(std::vector<float>(6, 9)), values(std::vector<float>(4));
  const DeviceArray<int> outer(std::vector<int>(4)), inner(std::vector<int>(4));
  cusparseDnMatDescr_t full = nullptr;
  cusparseSpMatDescr_t sparse = nullptr;
  std::size_t bytes = 0;
  std::int64_t rows = 0, columns = 0, nonzeros = 0;
  SUCCEED(cusparseCreateDnMat(&full, 2, 3, order == CUSPARSE_ORDER_COL ? 2 : 3, dense, CUDA_R_32F, order));
  SUCCEED(cusparseSparseToDense_bufferSize(handle, small.matrix, full, CUSPARSE_SPARSETODENSE_ALG_DEFAULT,
                                           &bytes));
  SUCCEED(
      cusparseSparseToDense(handle, small.matrix, full, CUSPARSE_SPARSETODENSE_ALG_DEFAULT, small.buffer));
  const bool is_csr = format == CUSPARSE_FORMAT_CSR, is_coo = format == CUSPARSE_FORMAT_COO;
  if (is_coo) {
    SUCCEED(cusparseCreateCoo(&sparse, 2, 3, 0, nullptr, nullptr, nullptr, int32, from_1, CUDA_R_32F));
  } else {
    SUCCEED((is_csr ? cusparseCreateCsr : cusparseCreateCsc)(&sparse, 2, 3, 0, outer, nullptr, nullptr, int32,
                                                             int32, from_1, CUDA_R_32F));
  }
  SUCCEED(cusparseDenseToSparse_bufferSize(handle, full, sparse, CUSPARSE_DENSETOSPARSE_ALG_DEFAULT, &bytes));
  SUCCEED(
      cusparseDenseToSparse_analysis(handle, full, sparse, CUSPARSE_DENSETOSPARSE_ALG_DEFAULT, small.buffer));
  SUCCEED(cusparseSpMatGetSize(sparse, &rows, &columns, &nonzeros));
  SUCCEED((is_coo   ? cusparseCooSetPointers
           : is_csr ? cusparseCsrSetPointers
                    : cusparseCscSetPointers)(sparse, outer, inner, values));
  SUCCEED(
      cusparseDenseToSparse_convert(handle, full, sparse, CUSPARSE_DENSETOSPARSE_ALG_DEFAULT, small.buffer));
  show(title, rows, columns, nonzeros);
  dense.show("  dense");
  outer.show("  outer");
  inner.show("  inner");
  values.show("  values");
  SUCCEED(cusparseDestroyDnMat(full));
  SUCCEED(cusparseDestroySpMat(sparse));
}

}  // namespace

void show_conversions(cusparseHandle_t handle) {
  const DeviceArray<int> rows({1, 1, 3, 4}), offsets(std::vector<int>(6)), again(std::vector<int>(4));
  SUCCEED(cusparseXcoo2csr(handle, rows, 4, 5, offsets, from_1));
  SUCCEED(cusparseXcsr2coo(handle, offsets, 4, 5, again, from_1));
  offsets.show("coo2csr");
  again.show("csr2coo");
  show_dense_round_trip(handle, CUSPARSE_FORMAT_CSR, CUSPARSE_ORDER_COL, "through dense to CSR");
  show_dense_round_trip(handle, CUSPARSE_FORMAT_CSC, CUSPARSE_ORDER_ROW, "through dense to CSC");
  show_dense_round_trip(handle, CUSPARSE_FORMAT_COO, CUSPARSE_ORDER_COL, "through dense to COO");
}

void show_descriptors() {
  const Small small;
  std::int64_t rows = 0, columns = 0, third = 0, stride = 0;
  const void *offsets = nullptr, *indices = nullptr, *values = nullptr;
  cusparseIndexType_t offset_type = CUSPARSE_INDEX_64I, index_type = CUSPARSE_INDEX_64I;
  cusparseIndexBase_t base = from_1;
  cudaDataType type = CUDA_R_64F;
  cusparseFormat_t format = CUSPARSE_FORMAT_COO;
  cusparseFillMode_t upper = CUSPARSE_FILL_MODE_UPPER, fill_mode{};
  SUCCEED(cusparseSpMatSetValues(small.matrix, small.x));
  SUCCEED(cusparseSpMatSetAttribute(small.matrix, CUSPARSE_SPMAT_FILL_MODE, &upper, sizeof upper));
  SUCCEED(cusparseSpMatGetAttribute(small.matrix, CUSPARSE_SPMAT_FILL_MODE, &fill_mode, sizeof fill_mode));
  SUCCEED(cusparseSpMatGetFormat(small.matrix, &format));
  SUCCEED(cusparseConstCsrGet(small.matrix, &rows, &columns, &third, &offsets, &indices, &values,
                              &offset_type, &index_type, &base, &type));
  show("a sparse matrix", rows, columns, third, offsets == small.offsets, indices == small.indices,
       values == small.x, offset_type, index_type, base, type, format, fill_mode);

  cusparseDnMatDescr_t dense = nullptr;
  cusparseOrder_t order = CUSPARSE_ORDER_COL;
  int count = 0;
  SUCCEED(cusparseCreateDnMat(&dense, 2, 3, 4, small.x, CUDA_R_16F, CUSPARSE_ORDER_ROW));
  SUCCEED(cusparseDnMatSetValues(dense, small.y));
  SUCCEED(cusparseDnMatSetStridedBatch(dense, 5, 8));
  SUCCEED(cusparseDnMatGetStridedBatch(dense, &count, &stride));
  SUCCEED(cusparseConstDnMatGet(dense, &rows, &columns, &third, &values, &type, &order));
  show("a dense matrix", rows, columns, third, values == small.y, type, order, count, stride);
  SUCCEED(cusparseDestroyDnMat(dense));

  SUCCEED(cusparseDnVecSetValues(small.from, small.y));
  SUCCEED(cusparseConstDnVecGet(small.from, &rows, &values, &type));
  show("a vector", rows, values == small.y, type);
}

void show_misuse(cusparseHandle_t handle) {
  const Small small;
  const float one = 1;
  cusparseSpMatDescr_t sparse = nullptr;
  cusparseDnMatDescr_t dense = nullptr;
  const auto create = [&](std::int64_t rows, std::int64_t nonzeros, cudaDataType type) {
    return cusparseCreateCsr(&sparse, rows, 3, nonzeros, small.offsets, small.indices, small.values, int32,
                             int32, from_0, type);
  };
  show("bad matrices", create(-1, 0, CUDA_R_32F), create(2, 7, CUDA_R_32F), create(1LL << 32, 4, CUDA_R_32F),
       create(2, 4, CUDA_R_8U),
       cusparseCreateDnMat(&dense, 3, 2, 2, small.x, CUDA_R_32F, CUSPARSE_ORDER_COL));
  show("bad changes", cusparseCooSetPointers(small.matrix, small.offsets, small.indices, small.values),
       cusparseCsrSetStridedBatch(small.matrix, 0, 3, 4), cusparseCsrSetStridedBatch(small.matrix, 2, 1, 1));
  const auto multiply = [&](const float* alpha, cusparseDnVecDescr_t x, cudaDataType type,
                            cusparseSpMVAlg_t algorithm, void* buffer) {
    return cusparseSpMV(handle, as_it_is, alpha, small.matrix, x, &one, small.to, type, algorithm, buffer);
  };
  show("bad products", multiply(nullptr, small.from, CUDA_R_32F, CUSPARSE_SPMV_ALG_DEFAULT, small.buffer),
       multiply(&one, small.to, CUDA_R_32F, CUSPARSE_SPMV_ALG_DEFAULT, small.buffer),
       multiply(&one, small.from, CUDA_R_16F, CUSPARSE_SPMV_ALG_DEFAULT, small.buffer),
       multiply(&one, small.from, CUDA_R_32F, CUSPARSE_SPMV_COO_ALG1, small.buffer),
       multiply(&one, small.from, CUDA_R_32F, CUSPARSE_SPMV_ALG_DEFAULT, nullptr));
  show("no handle", cusparseSetStream(nullptr, nullptr), cusparseDestroy(nullptr));
  show("an error", cusparseGetErrorName(CUSPARSE_STATUS_NOT_SUPPORTED),
       cusparseGetErrorString(CUSPARSE_STATUS_NOT_SUPPORTED));
}

#ifdef POLYGPU_PORT_ON_SIM
namespace {

cusparseStatus_t multiply(cusparseHandle_t handle, const Small& small, const float* alpha) {
  const float zero = 0;
  return cusparseSpMV(handle, as_it_is, alpha, small.matrix, small.from, &zero, small.to, CUDA_R_32F,
                      CUSPARSE_SPMV_ALG_DEFAULT, small.buffer);
}

void overwrite(int* place, int value) {
  CHECK(cudaMemcpy(place, &value, sizeof value, cudaMemcpyHostToDevice));
}

}  // namespace

/// The mistakes that only the simulator is sure to report.
void show_simulator() {
  std::cout << std::unitbuf;
  const float one = 1;
  cusparseHandle_t handle = nullptr;
  SUCCEED(cusparseCreate(&handle));
  {
    const Small small;
    cudaStream_t other = nullptr;
    CHECK(cudaStreamCreateWithFlags(&other, cudaStreamNonBlocking));
    overwrite(small.indices + 2, 0);  // No entry is left in column 1.
    const auto fill_meanwhile = [&](float* place) {
      CHECK(cudaDeviceSynchronize());
      SUCCEED(multiply(handle, small, &one));
      // Without the checker, it would be a true race under the thread sanitizer.
      if (polygpu::checker::is_enabled()) CHECK(cudaMemsetAsync(place, 0, sizeof(float), other));
    };
    fill_meanwhile(small.x + 1);
    show("a fill of what no entry names does not race", checker_agrees(false));
    fill_meanwhile(small.x + 2);
    show("a fill of x races", checker_agrees(true));
    fill_meanwhile(small.y);
    show("a fill of y races", checker_agrees(true));
    show("alpha on the device", multiply(handle, small, small.x));
  }

  // Each fault ends a device, and with it the means to free its memory.
  static const Small* lost[3];
  const auto show_fault = [&](int device, const char* title, auto spoil) {
    CHECK(cudaSetDevice(device));
    const Small& small = *(lost[device] = new Small);
    spoil(small);
    static_cast<void>(multiply(handle, small, &one));
    show(title, cudaGetErrorName(cudaDeviceSynchronize()));
  };
  std::vector<float> on_host(3);
  show_fault(0, "a column outside", [](const Small& small) { overwrite(small.indices + 3, 3); });
  show_fault(1, "an offset outside", [](const Small& small) { overwrite(small.offsets + 2, 5); });
  show_fault(2, "x on the host",
             [&](const Small& small) { SUCCEED(cusparseDnVecSetValues(small.from, on_host.data())); });
  SUCCEED(cusparseDestroy(handle));
}
#endif
