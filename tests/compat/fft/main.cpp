// cuFFT against the definition of the transform. It prints the same on every backend.
#include <cufftXt.h>

#include <polygpu/half.hpp>

#include <array>
#include <complex>

#include "device_array.hpp"

void show_hip_dialect();
void show_simulator();

namespace {

using Complex = std::complex<double>;

Complex turn(long long steps, int length) {
  return std::polar(1.0, 2 * std::acos(-1.0) * static_cast<double>(steps % length) / length);
}

/// How one side of a batch lies in memory, in elements.
struct Layout {
  std::vector<int> embed;
  int stride = 1, distance = 0;
};

struct Case {
  std::vector<int> lengths;
  int batch = 1;
  bool is_in_place = false;
  Layout signal{}, spectrum{};  ///< Empty for the basic layout.
};

int product_of(const std::vector<int>& lengths) {
  int product = 1;
  for (const int length : lengths) product *= length;
  return product;
}

Layout layout_or_basic(const Layout& layout, std::vector<int> lengths, int width) {
  if (!layout.embed.empty()) return layout;
  lengths.back() = width;
  return {lengths, 1, product_of(lengths)};
}

/// Where the element lies that has this number in a dense array of those lengths.
int place_of(int number, int batch, const std::vector<int>& lengths, const Layout& layout) {
  int place = batch * layout.distance, stride = layout.stride;
  for (std::size_t dimension = lengths.size(); dimension-- > 0;) {
    place += number % lengths[dimension] * stride;
    number /= lengths[dimension];
    stride *= layout.embed[dimension];
  }
  return place;
}

std::vector<Complex> forward_by_definition(std::vector<Complex> values, const std::vector<int>& lengths) {
  int stride = product_of(lengths);
  for (const int length : lengths) {
    stride /= length;
    std::vector<Complex> sums(values.size());
    for (int number = 0; number < product_of(lengths); ++number) {
      const int k = number / stride % length;
      for (int j = 0; j < length; ++j)
        sums[number] += values[number + (j - k) * stride] * turn(-j * k, length);
    }
    values = sums;
  }
  return values;
}

cufftHandle plan_for(Case problem, cufftType type, bool is_forward) {
  Layout& in = is_forward ? problem.signal : problem.spectrum;
  Layout& out = is_forward ? problem.spectrum : problem.signal;
  std::vector<int>& n = problem.lengths;
  cufftHandle plan = 0;
  if (!in.embed.empty()) {
    SUCCEED(cufftPlanMany(&plan, n.size(), n.data(), in.embed.data(), in.stride, in.distance,
                          out.embed.data(), out.stride, out.distance, type, problem.batch));
  } else if (n.size() == 1) {
    SUCCEED(cufftPlan1d(&plan, n[0], type, problem.batch));
  } else if (problem.batch > 1) {  // Without embedding, the strides and distances mean nothing.
    SUCCEED(cufftPlanMany(&plan, n.size(), n.data(), nullptr, 2, 5, nullptr, 3, 7, type, problem.batch));
  } else {
    SUCCEED(n.size() == 2 ? cufftPlan2d(&plan, n[0], n[1], type)
                          : cufftPlan3d(&plan, n[0], n[1], n[2], type));
  }
  return plan;
}

cufftResult execute(cufftHandle plan, cufftType type, void* in, void* out, int direction) {
  switch (type) {
    case CUFFT_C2C: return cufftExecC2C(plan, static_cast<float2*>(in), static_cast<float2*>(out), direction);
    case CUFFT_R2C: return cufftExecR2C(plan, static_cast<float*>(in), static_cast<float2*>(out));
    case CUFFT_C2R: return cufftExecC2R(plan, static_cast<float2*>(in), static_cast<float*>(out));
    case CUFFT_Z2Z:
      return cufftExecZ2Z(plan, static_cast<double2*>(in), static_cast<double2*>(out), direction);
    case CUFFT_D2Z: return cufftExecD2Z(plan, static_cast<double*>(in), static_cast<double2*>(out));
    default: return cufftExecZ2D(plan, static_cast<double2*>(in), static_cast<double*>(out));
  }
}

/// Whether the forward transform is the definition's, and the inverse gives the signal times its size.
template <class Real>
bool goes_there_and_back(const Case& problem, cufftType there, cufftType back) {
  const bool is_real = there != back;
  const int parts = is_real ? 1 : 2, size = product_of(problem.lengths), length = problem.lengths.back();
  std::vector<int> kept = problem.lengths;
  if (is_real) kept.back() = length / 2 + 1;
  const Layout signal =
      layout_or_basic(problem.signal, kept, is_real && problem.is_in_place ? 2 * kept.back() : length);
  const Layout spectrum = layout_or_basic(problem.spectrum, kept, kept.back());

  constexpr Real unused = 99;
  std::vector<Real> input(4096, unused), expected(input);
  for (int batch = 0; batch < problem.batch; ++batch) {
    std::vector<Complex> values(size);
    for (int number = 0; number < size; ++number) {
      Real* element = &input.at(place_of(number, batch, problem.lengths, signal) * parts);
      for (int part = 0; part < parts; ++part) element[part] = static_cast<Real>(next_small_number());
      values[number] = {element[0], is_real ? 0 : element[1]};
    }
    values = forward_by_definition(values, problem.lengths);
    for (int number = 0; number < product_of(kept); ++number) {
      const Complex value = values[number / kept.back() * length + number % kept.back()];
      Real* element = &expected.at(2 * place_of(number, batch, kept, spectrum));
      element[0] = static_cast<Real>(value.real());
      element[1] = static_cast<Real>(value.imag());
    }
  }

  const DeviceArray<Real> first(input), second(std::vector<Real>(input.size(), unused));
  const DeviceArray<Real>& transformed = problem.is_in_place ? first : second;
  const auto transform = [&](cufftType type, const DeviceArray<Real>& from, const DeviceArray<Real>& to,
                             int direction) {
    const cufftHandle plan = plan_for(problem, type, direction == CUFFT_FORWARD);
    SUCCEED(execute(plan, type, from.data(), to.data(), direction));
    std::vector<Real> result = to.read();
    SUCCEED(cufftDestroy(plan));
    return result;
  };
  const std::vector<Real> forward = transform(there, first, transformed, CUFFT_FORWARD);
  const std::vector<Real> inverse = transform(back, transformed, first, CUFFT_INVERSE);
  const double tolerance = (sizeof(Real) == 4 ? 2e-5 : 1e-13) * size;
  for (std::size_t i = 0; i < input.size(); ++i) {
    const bool is_known =
        expected[i] != unused || !problem.is_in_place;  // Out of place, gaps stay as they are.
    if (is_known && !(std::abs(forward[i] - expected[i]) <= tolerance)) return false;
    if (input[i] != unused && !(std::abs(inverse[i] - input[i] * static_cast<Real>(size)) <= tolerance))
      return false;
  }
  return true;
}

void show_case(const char* title, const Case& complex_case, const Case& real_case) {
  show(title, goes_there_and_back<float>(complex_case, CUFFT_C2C, CUFFT_C2C),
       goes_there_and_back<double>(complex_case, CUFFT_Z2Z, CUFFT_Z2Z),
       goes_there_and_back<float>(real_case, CUFFT_R2C, CUFFT_C2R),
       goes_there_and_back<double>(real_case, CUFFT_D2Z, CUFFT_Z2D));
}

void show_case(const char* title, const Case& problem) { show_case(title, problem, problem); }

/// An impulse becomes a wave. At this length, a transform in quadratic time would not end for minutes.
void show_large_prime() {
  constexpr int length = 131071, delay = 12345;
  std::vector<double2> values(length, double2{0, 0});
  values[delay].x = 1;
  const DeviceArray<double2> data(values);
  cufftHandle plan = 0;
  SUCCEED(cufftPlan1d(&plan, length, CUFFT_Z2Z, 1));
  SUCCEED(cufftExecZ2Z(plan, data, data, CUFFT_INVERSE));
  values = data.read();
  SUCCEED(cufftDestroy(plan));
  int right = 0;
  for (long long k = 0; k < length; ++k)
    right += std::abs(Complex(values[k].x, values[k].y) - turn(k * delay, length)) < 1e-12;
  show("a large prime", right);
}

template <class Narrow>
void show_16_bits(const char* title, cudaDataType real, cudaDataType complex) {
  long long length = 4;
  std::size_t bytes = 0;
  const DeviceArray<Narrow> signal({Narrow(1), Narrow(2), Narrow(3), Narrow(5)}),
      spectrum(std::vector(6, Narrow(0)));
  cufftHandle plan = 0;
  SUCCEED(cufftCreate(&plan));
  SUCCEED(
      cufftXtMakePlanMany(plan, 1, &length, nullptr, 1, 0, real, nullptr, 1, 0, complex, 1, &bytes, complex));
  SUCCEED(cufftXtExec(plan, signal.data(), spectrum.data(), CUFFT_FORWARD));
  std::cout << title << ':';
  for (const Narrow value : spectrum.read()) std::cout << ' ' << static_cast<int>(static_cast<float>(value));
  std::cout << '\n';
  SUCCEED(cufftDestroy(plan));
}

/// Four transforms multiply by the square of the length.
void show_graph_with_own_work_area() {
  long long length = 2;
  std::size_t asked = 0, made = 0, later = 0;
  const DeviceArray<float> data({1, 2, 3, 4});
  cudaStream_t stream = nullptr;
  cufftHandle plan = 0;
  CHECK(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
  SUCCEED(cufftCreate(&plan));
  SUCCEED(cufftSetAutoAllocation(plan, 0));
  SUCCEED(cufftGetSizeMany64(plan, 1, &length, nullptr, 1, 0, nullptr, 1, 0, CUFFT_C2C, 1, &asked));
  SUCCEED(cufftMakePlanMany64(plan, 1, &length, nullptr, 1, 0, nullptr, 1, 0, CUFFT_C2C, 1, &made));
  SUCCEED(cufftGetSize(plan, &later));
  const DeviceArray<char> work_area(std::vector<char>(made + 1));
  SUCCEED(cufftSetWorkArea(plan, work_area.data()));
  SUCCEED(cufftSetStream(plan, stream));
  run_as_graph(stream, 4, [&] { SUCCEED(cufftXtExec(plan, data.data(), data.data(), CUFFT_FORWARD)); });
  show("the work area's size", asked == made, made == later);
  data.show("a graph, four times");
  SUCCEED(cufftDestroy(plan));
  CHECK(cudaStreamDestroy(stream));
}

void show_misuse() {
  std::array<int, 4> n{4, 4, 4, 4};
  long long length = 8;
  std::size_t bytes = 0;
  cufftHandle plan = -1, unmade = 0;
  const DeviceArray<float2> data(std::vector<float2>(8));
  const auto many = [&](int rank, int* in_embed, int stride, int distance) {
    return cufftPlanMany(&plan, rank, n.data(), in_embed, stride, distance, n.data(), 1, 16, CUFFT_C2C, 2);
  };
  show("bad sizes", cufftPlan1d(&plan, 0, CUFFT_C2C, 1), cufftPlan1d(&plan, 8, CUFFT_C2C, -1),
       cufftEstimate1d(-1, CUFFT_C2C, 1, &bytes));
  show("bad layouts", many(0, n.data(), 1, 16), many(4, n.data(), 1, 16), many(2, nullptr, 1, 16),
       many(2, n.data(), 0, 16), many(2, n.data(), 1, 0));
  show("no place for a result", cufftCreate(nullptr), cufftPlan2d(nullptr, 8, 8, CUFFT_C2C),
       cufftEstimate3d(2, 2, 2, CUFFT_C2C, nullptr));

  SUCCEED(cufftCreate(&unmade));
  const auto with_types = [&](cudaDataType in, cudaDataType out) {
    return cufftXtMakePlanMany(unmade, 1, &length, nullptr, 1, 0, in, nullptr, 1, 0, out, 1, &bytes,
                               CUDA_C_32F);
  };
  show("bad types", cufftPlan1d(&plan, 8, static_cast<cufftType>(3), 1), with_types(CUDA_R_32F, CUDA_R_32F),
       with_types(CUDA_C_32F, CUDA_C_64F));
  show("a plan that is not made", cufftExecC2C(unmade, data, data, CUFFT_FORWARD),
       cufftGetSize(unmade, &bytes));
  SUCCEED(cufftMakePlan1d(unmade, 8, CUFFT_C2C, 1, &bytes));
  show("made twice, and no direction", cufftMakePlan2d(unmade, 2, 4, CUFFT_C2C, &bytes),
       cufftExecC2C(unmade, data, data, 0));
  SUCCEED(cufftDestroy(unmade));
  show("a destroyed plan", cufftDestroy(unmade), cufftSetStream(unmade, nullptr));
}

}  // namespace

int main([[maybe_unused]] int count, char**) {
#ifdef POLYGPU_PORT_ON_SIM
  if (count > 1) {
    show_simulator();
    return 0;
  }
#endif
  show_case("one number", {{1}});
  show_case("a batch", {{60}, 3});
  show_case("a batch in place", {{16}, 3, true});
  show_case("an odd length in place", {{77}, 2, true});
  show_case("a prime", {{101}});
  show_case("two dimensions", {{37, 6}});
  show_case("two dimensions in place", {{6, 9}, 2, true});
  show_case("three dimensions", {{3, 4, 5}, 2});
  show_case("three dimensions in place", {{5, 3, 8}, 1, true});
  show_case("interleaved", {{12}, 4, false, {{12}, 4, 1}, {{12}, 1, 13}});
  show_case("embedded", {{3, 4, 6}, 2, false, {{3, 5, 8}, 2, 250}, {{4, 4, 7}, 3, 340}});
  show_case("embedded in place", {{4, 6}, 3, true, {{4, 7}, 1, 30}, {{4, 7}, 1, 30}},
            {{4, 6}, 3, true, {{4, 10}, 1, 44}, {{4, 5}, 1, 22}});
  show_large_prime();
  show_16_bits<polygpu::Half>("half", CUDA_R_16F, CUDA_C_16F);
  show_16_bits<polygpu::BFloat16>("bfloat16", CUDA_R_16BF, CUDA_C_16BF);
  show_graph_with_own_work_area();
  show_hip_dialect();
  show_misuse();
}
