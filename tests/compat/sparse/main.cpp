// cuSPARSE against dense products. The numbers are small and whole, so that results are exact in any order of
// summing. It prints the same on every backend.
#include <cusparse.h>

#include <polygpu/half.hpp>

#include <cmath>
#include <complex>
#include <cstring>

#include "../fft/device_array.hpp"

void show_descriptors();
void show_conversions(cusparseHandle_t handle);
void show_misuse(cusparseHandle_t handle);
void show_hip_dialect();
void show_simulator();

namespace {

using Number = std::complex<double>;
using Numbers = std::vector<Number>;

bool is_complex(cudaDataType type) {
  return type == CUDA_C_16F || type == CUDA_C_16BF || type == CUDA_C_32F || type == CUDA_C_64F;
}

/// The bytes of the numbers as that type.
std::vector<char> stored(const Numbers& numbers, cudaDataType type) {
  std::vector<char> bytes;
  const auto append = [&](auto part) {
    bytes.resize(bytes.size() + sizeof part);
    std::memcpy(&bytes[bytes.size() - sizeof part], &part, sizeof part);
  };
  for (const Number& number : numbers) {
    for (int part = 0; part < (is_complex(type) ? 2 : 1); ++part) {
      const auto value = static_cast<float>(part == 0 ? number.real() : number.imag());
      if (type == CUDA_R_8I) append(static_cast<std::int8_t>(value));
      if (type == CUDA_R_32I) append(static_cast<std::int32_t>(value));
      if (type == CUDA_R_16F || type == CUDA_C_16F) append(polygpu::Half(value));
      if (type == CUDA_R_16BF || type == CUDA_C_16BF) append(polygpu::BFloat16(value));
      if (type == CUDA_R_32F || type == CUDA_C_32F) append(value);
      if (type == CUDA_R_64F || type == CUDA_C_64F) append(static_cast<double>(value));
    }
  }
  return bytes;
}

std::vector<char> stored(const std::vector<std::int64_t>& indices, cusparseIndexType_t type) {
  const std::size_t width = type == CUSPARSE_INDEX_64I ? 8 : 4;
  std::vector<char> bytes(indices.size() * width);
  for (std::size_t i = 0; i < indices.size(); ++i) std::memcpy(&bytes[i * width], &indices[i], width);
  return bytes;
}

Numbers some_numbers(int count, cudaDataType type) {
  Numbers numbers(count);
  for (Number& number : numbers) {
    number.real(next_small_number());
    if (is_complex(type)) number.imag(next_small_number());
  }
  return numbers;
}

struct Case {
  cusparseFormat_t format = CUSPARSE_FORMAT_CSR;
  cusparseIndexType_t index_type = CUSPARSE_INDEX_32I;
  cusparseIndexBase_t base = CUSPARSE_INDEX_BASE_ZERO;
  cudaDataType a = CUDA_R_32F, b = a, c = b, compute = c;
  cusparseOperation_t on_a = CUSPARSE_OPERATION_NON_TRANSPOSE, on_b = CUSPARSE_OPERATION_NON_TRANSPOSE;
  cusparseOrder_t b_order = CUSPARSE_ORDER_COL, c_order = CUSPARSE_ORDER_COL;
  int width = 0;  ///< Of c, or 0 for SpMV.
  int batch = 1;
};

constexpr int rows = 7, columns = 5;

// NVIDIA's library takes the first matrix's offsets for the whole of a CSR batch.
#if defined(POLYGPU_PORT_ON_SIM) || defined(POLYGPU_PORT_ON_HIP)
constexpr bool heeds_stride_of_offsets = true;
#else
constexpr bool heeds_stride_of_offsets = false;
#endif

/// A batch of sparse matrices on the host. Each has the same number of entries, and an empty row.
struct Sparse {
  std::vector<std::int64_t> outer, inner;
  Numbers values, dense;

  explicit Sparse(const Case& problem) : dense(problem.batch * rows * columns) {
    const bool is_by_rows = problem.format != CUSPARSE_FORMAT_CSC,
               is_coo = problem.format == CUSPARSE_FORMAT_COO;
    for (int batch = 0; batch < problem.batch; ++batch) {
      const int empty_row = is_coo || heeds_stride_of_offsets ? batch + 2 : 2;
      int offset = problem.base;
      for (int line = 0; line < (is_by_rows ? rows : columns); ++line) {
        if (!is_coo) outer.push_back(offset);
        for (int position = 0; position < (is_by_rows ? columns : rows); ++position) {
          const int row = is_by_rows ? line : position, column = is_by_rows ? position : line;
          if (row == empty_row || (row + 2 * column + batch) % columns >= 3) continue;
          if (is_coo) outer.push_back(row + problem.base);
          inner.push_back(position + problem.base);
          values.push_back(dense[(batch * rows + row) * columns + column] = some_numbers(1, problem.a)[0]);
          ++offset;
        }
      }
      if (!is_coo) outer.push_back(offset);
    }
  }
};

/// A batch of dense matrices on the host, with a gap after each line.
struct Dense {
  int height, width;
  cusparseOrder_t order;
  int leading = (order == CUSPARSE_ORDER_COL ? height : width) + 1;
  int stride = leading * (order == CUSPARSE_ORDER_COL ? width : height);
  Numbers values{};

  Number& at(int batch, int row, int column) {
    return values.at(batch * stride +
                     (order == CUSPARSE_ORDER_COL ? row + column * leading : row * leading + column));
  }
};

bool multiplies(cusparseHandle_t handle, const Case& problem) {
  const bool transposes_a = problem.on_a != CUSPARSE_OPERATION_NON_TRANSPOSE,
             transposes_b = problem.on_b != CUSPARSE_OPERATION_NON_TRANSPOSE;
  const int m = transposes_a ? columns : rows, k = transposes_a ? rows : columns,
            n = problem.width != 0 ? problem.width : 1;
  const Sparse a(problem);
  Dense b{transposes_b ? n : k, transposes_b ? k : n, problem.b_order}, c{m, n, problem.c_order};
  b.values = some_numbers(problem.batch * b.stride, problem.b);
  c.values = some_numbers(problem.batch * c.stride, problem.c);
  const Number alpha(2, is_complex(problem.compute) ? -1 : 0), beta(-3, is_complex(problem.compute) ? 1 : 0);
  const std::vector<char> alpha_bytes = stored({alpha}, problem.compute),
                          beta_bytes = stored({beta}, problem.compute);
  const DeviceArray<char> outer(stored(a.outer, problem.index_type)),
      inner(stored(a.inner, problem.index_type)), values(stored(a.values, problem.a)),
      b_values(stored(b.values, problem.b)), c_values(stored(c.values, problem.c));

  const auto nonzeros = static_cast<std::int64_t>(a.values.size() / problem.batch);
  cusparseSpMatDescr_t matrix = nullptr;
  if (problem.format == CUSPARSE_FORMAT_COO) {
    SUCCEED(cusparseCreateCoo(&matrix, rows, columns, nonzeros, outer, inner, values, problem.index_type,
                              problem.base, problem.a));
    if (problem.batch > 1) SUCCEED(cusparseCooSetStridedBatch(matrix, problem.batch, nonzeros));
  } else {
    const auto create = problem.format == CUSPARSE_FORMAT_CSR ? cusparseCreateCsr : cusparseCreateCsc;
    SUCCEED(create(&matrix, rows, columns, nonzeros, outer, inner, values, problem.index_type,
                   problem.index_type, problem.base, problem.a));
    if (problem.batch > 1) SUCCEED(cusparseCsrSetStridedBatch(matrix, problem.batch, rows + 1, nonzeros));
  }

  // `call` passes its last argument to one of a routine's three steps.
  const auto take_steps = [&](auto call, auto measure, auto preprocess, auto multiply) {
    std::size_t bytes = 0;
    SUCCEED(call(measure, &bytes));
    const Results<char> buffer(static_cast<int>(bytes));
    SUCCEED(call(preprocess, buffer.data()));
    SUCCEED(call(multiply, buffer.data()));
  };
  if (problem.width == 0) {
    cusparseConstDnVecDescr_t x = nullptr;
    cusparseDnVecDescr_t y = nullptr;
    SUCCEED(cusparseCreateConstDnVec(&x, k, b_values, problem.b));
    SUCCEED(cusparseCreateDnVec(&y, m, c_values, problem.c));
    const auto call = [&](auto step, auto last) {
      return step(handle, problem.on_a, alpha_bytes.data(), matrix, x, beta_bytes.data(), y, problem.compute,
                  CUSPARSE_SPMV_ALG_DEFAULT, last);
    };
    take_steps(call, cusparseSpMV_bufferSize, cusparseSpMV_preprocess, cusparseSpMV);
    SUCCEED(cusparseDestroyDnVec(x));
    SUCCEED(cusparseDestroyDnVec(y));
  } else {
    cusparseDnMatDescr_t right = nullptr, result = nullptr;
    SUCCEED(cusparseCreateDnMat(&right, b.height, b.width, b.leading, b_values, problem.b, b.order));
    SUCCEED(cusparseCreateDnMat(&result, m, n, c.leading, c_values, problem.c, c.order));
    SUCCEED(cusparseDnMatSetStridedBatch(right, problem.batch, b.stride));
    SUCCEED(cusparseDnMatSetStridedBatch(result, problem.batch, c.stride));
    const auto call = [&](auto step, auto last) {
      return step(handle, problem.on_a, problem.on_b, alpha_bytes.data(), matrix, right, beta_bytes.data(),
                  result, problem.compute, CUSPARSE_SPMM_ALG_DEFAULT, last);
    };
    take_steps(call, cusparseSpMM_bufferSize, cusparseSpMM_preprocess, cusparseSpMM);
    SUCCEED(cusparseDestroyDnMat(right));
    SUCCEED(cusparseDestroyDnMat(result));
  }
  SUCCEED(cusparseDestroySpMat(matrix));

  const auto apply = [](cusparseOperation_t operation, Number value) {
    return operation == CUSPARSE_OPERATION_CONJUGATE_TRANSPOSE ? std::conj(value) : value;
  };
  for (int element = 0; element < problem.batch * m * n; ++element) {
    const int batch = element / (m * n), i = element / n % m, j = element % n;
    Number sum = 0;
    for (int l = 0; l < k; ++l) {
      sum += apply(problem.on_a,
                   a.dense[batch * rows * columns + (transposes_a ? l * columns + i : i * columns + l)]) *
             apply(problem.on_b, transposes_b ? b.at(batch, j, l) : b.at(batch, l, j));
    }
    c.at(batch, i, j) = alpha * sum + beta * c.at(batch, i, j);
  }
  // A zero may have either sign.
  const std::vector<char> found = c_values.read(), expected = stored(c.values, problem.c);
  const std::size_t part_bytes = stored({0}, problem.c).size() / (is_complex(problem.c) ? 2 : 1);
  const auto is_zero = [&](const char* part) {
    for (std::size_t i = 0; i + 1 < part_bytes; ++i) {
      if (part[i] != 0) return false;
    }
    return (part[part_bytes - 1] & 0x7f) == 0;
  };
  for (std::size_t i = 0; i < found.size(); i += part_bytes) {
    if (std::memcmp(&found[i], &expected[i], part_bytes) != 0 &&
        !(is_zero(&found[i]) && is_zero(&expected[i])))
      return false;
  }
  return true;
}

/// SpMV and then SpMM, in each of the three formats.
void show_case(cusparseHandle_t handle, const char* title, Case problem) {
  std::cout << title << ':';
  for (const int width : {0, 3}) {
    for (const cusparseFormat_t format : {CUSPARSE_FORMAT_CSR, CUSPARSE_FORMAT_COO, CUSPARSE_FORMAT_CSC}) {
      problem.width = width;
      problem.format = format;
      std::cout << ' ' << multiplies(handle, problem);
    }
  }
  std::cout << '\n';
}

void show_products(cusparseHandle_t handle) {
  constexpr auto transpose = CUSPARSE_OPERATION_TRANSPOSE, adjoint = CUSPARSE_OPERATION_CONJUGATE_TRANSPOSE;
  show_case(handle, "float", {});
  show_case(handle, "64-bit indices from 1",
            {.index_type = CUSPARSE_INDEX_64I, .base = CUSPARSE_INDEX_BASE_ONE});
  show_case(handle, "double, transposed", {.a = CUDA_R_64F, .on_a = transpose});
  show_case(handle, "complex, transposed", {.a = CUDA_C_32F, .on_a = transpose});
  show_case(handle, "complex double, adjoint", {.a = CUDA_C_64F, .on_a = adjoint});
  show_case(handle, "real times complex", {.a = CUDA_R_32F, .b = CUDA_C_32F});
  show_case(handle, "half", {.a = CUDA_R_16F, .compute = CUDA_R_32F});
  show_case(handle, "bfloat16 to float", {.a = CUDA_R_16BF, .c = CUDA_R_32F});
  show_case(handle, "complex half", {.a = CUDA_C_16F, .compute = CUDA_C_32F});
  show_case(handle, "int8 to int32", {.a = CUDA_R_8I, .c = CUDA_R_32I});
  show_case(handle, "int8 to float", {.a = CUDA_R_8I, .c = CUDA_R_32F});
  show("float times double", multiplies(handle, {.a = CUDA_R_32F, .b = CUDA_R_64F}));
  show("orders",
       multiplies(handle, {.b_order = CUSPARSE_ORDER_ROW, .c_order = CUSPARSE_ORDER_ROW, .width = 4}),
       multiplies(handle, {.on_b = transpose, .b_order = CUSPARSE_ORDER_ROW, .width = 4}),
       multiplies(handle, {.a = CUDA_C_32F, .on_b = adjoint, .c_order = CUSPARSE_ORDER_ROW, .width = 4}));
  show("batches", multiplies(handle, {.width = 2, .batch = 3}),
       multiplies(handle, {.format = CUSPARSE_FORMAT_COO, .width = 2, .batch = 3}));
}

/// The scalars are read on the device, each time that the graph runs. Where beta is 0, y is not read.
void show_graph(cusparseHandle_t handle) {
  const DeviceArray<int> offsets({0, 2, 3}), indices({0, 2, 1});
  const DeviceArray<float> values({1, 2, 3}), x({1, 10, 100}), y({NAN, NAN}), scalars({2, 0, 1});
  cudaStream_t stream = nullptr;
  cusparseConstSpMatDescr_t a = nullptr;
  cusparseDnVecDescr_t from = nullptr, to = nullptr;
  std::size_t bytes = 0;
  CHECK(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
  SUCCEED(cusparseSetStream(handle, stream));
  SUCCEED(cusparseSetPointerMode(handle, CUSPARSE_POINTER_MODE_DEVICE));
  SUCCEED(cusparseCreateConstCsr(&a, 2, 3, 3, offsets, indices, values, CUSPARSE_INDEX_32I,
                                 CUSPARSE_INDEX_32I, CUSPARSE_INDEX_BASE_ZERO, CUDA_R_32F));
  SUCCEED(cusparseCreateDnVec(&from, 3, x, CUDA_R_32F));
  SUCCEED(cusparseCreateDnVec(&to, 2, y, CUDA_R_32F));
  const auto call = [&](auto step, auto last) {
    SUCCEED(step(handle, CUSPARSE_OPERATION_NON_TRANSPOSE, scalars + 0, a, from, scalars + 1, to, CUDA_R_32F,
                 CUSPARSE_SPMV_CSR_ALG1, last));
  };
  call(cusparseSpMV_bufferSize, &bytes);
  const DeviceArray<char> buffer{std::vector<char>(bytes)};
  run_as_graph(stream, 3, [&] {
    call(cusparseSpMV, buffer.data());
    CHECK(cudaMemcpyAsync(scalars + 1, scalars + 2, sizeof(float), cudaMemcpyDeviceToDevice, stream));
  });
  y.show("a graph, three times");
  SUCCEED(cusparseDestroySpMat(a));
  SUCCEED(cusparseDestroyDnVec(from));
  SUCCEED(cusparseDestroyDnVec(to));
  SUCCEED(cusparseSetPointerMode(handle, CUSPARSE_POINTER_MODE_HOST));
  SUCCEED(cusparseSetStream(handle, nullptr));
  CHECK(cudaStreamDestroy(stream));
}

}  // namespace

int main([[maybe_unused]] int count, char**) {
#ifdef POLYGPU_PORT_ON_SIM
  if (count > 1) {
    show_simulator();
    return 0;
  }
#endif
  cusparseHandle_t handle = nullptr;
  SUCCEED(cusparseCreate(&handle));
  show_products(handle);
  show_graph(handle);
  show_conversions(handle);
  show_descriptors();
  show_hip_dialect();
  show_misuse(handle);
  SUCCEED(cusparseDestroy(handle));
}
