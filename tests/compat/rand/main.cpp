// cuRAND's host API. With an argument, it makes that mistake instead, for the simulator to report.
#include <curand.h>

#include <algorithm>
#include <random>

#include "checks.hpp"

namespace {

constexpr unsigned long long seed = 0x123456789abc;

class Generator {
 public:
  explicit Generator(curandRngType_t type) { SUCCEED(curandCreateGenerator(&handle_, type)); }
  Generator(const Generator&) = delete;
  Generator& operator=(const Generator&) = delete;
  ~Generator() { SUCCEED(curandDestroyGenerator(handle_)); }

  operator curandGenerator_t() const { return handle_; }

  template <class T, class... Parameters>
  std::vector<T> draw(curandStatus_t (*generate)(curandGenerator_t, T*, std::size_t, Parameters...),
                      int count, std::common_type_t<Parameters>... parameters) const {
    const Results<T> output(count);
    SUCCEED(generate(handle_, output, count, parameters...));
    return download(output.data(), count);
  }

 private:
  curandGenerator_t handle_ = nullptr;
};

/// Each call goes on from the last, so a call that takes too many words spoils all after it.
void show_distributions(const char* name, const Generator& generator, int count) {
  const auto floats = generator.draw(curandGenerateUniform, count + 1);
  const auto doubles = generator.draw(curandGenerateUniformDouble, count + 1);
  const auto normals = generator.draw(curandGenerateNormal, count, 1, 2);
  const auto normal_doubles = generator.draw(curandGenerateNormalDouble, count, 1, 2);
  const auto log_normals = generator.draw(curandGenerateLogNormal, count, 0, 0.5F);
  const auto log_normal_doubles = generator.draw(curandGenerateLogNormalDouble, count, 0, 0.5);
  const auto few_events = generator.draw(curandGeneratePoisson, count + 1, 3.5);
  const auto events = generator.draw(curandGeneratePoisson, count + 1, 900);
  const auto many_events = generator.draw(curandGeneratePoisson, count, 30000);

  const double log_mean = std::exp(0.125), log_variance = std::expm1(0.25) * std::exp(0.25);
  const auto [least, most] = std::minmax_element(floats.begin(), floats.end());
  show(name, *least > 0 && *most <= 1, has_moments(floats, 0.5, 1.0 / 12),
       has_moments(doubles, 0.5, 1.0 / 12), has_moments(normals, 1, 4), has_moments(normal_doubles, 1, 4),
       has_moments(log_normals, log_mean, log_variance),
       has_moments(log_normal_doubles, log_mean, log_variance), has_moments(few_events, 3.5, 3.5),
       has_moments(events, 900, 900), has_moments(many_events, 30000, 30000));
  show_nvidias(name, digest(floats), digest(doubles), rough_digest(normals), rough_digest(normal_doubles),
               rough_digest(log_normals), rough_digest(log_normal_doubles), digest(few_events),
               digest(events), many_events.back());
}

void show_pseudorandom(const char* name, curandRngType_t type, int count) {
  const Generator generator(type);
  SUCCEED(curandSetPseudoRandomGeneratorSeed(generator, seed));
  show_distributions(name, generator, count);
}

/// `count` is more than one round of the generator's threads.
void show_offsets(const std::string& name, curandRngType_t type, int count) {
  const Generator generator(type);
  const auto whole = generator.draw(curandGenerate, count);
  SUCCEED(curandSetGeneratorOffset(generator, count - 1001));
  auto pieces = generator.draw(curandGenerate, 2);
  for (const unsigned word : generator.draw(curandGenerate, 999)) pieces.push_back(word);

  curandGenerator_t on_host = nullptr;
  std::vector<unsigned> start(1000);
  SUCCEED(curandCreateGeneratorHost(&on_host, type));
  SUCCEED(curandGenerate(on_host, start.data(), start.size()));
  SUCCEED(curandDestroyGenerator(on_host));
  show((name + " in pieces, and on the host").c_str(),
       std::equal(pieces.rbegin(), pieces.rend(), whole.rbegin()),
       std::equal(start.begin(), start.end(), whole.begin()));

  SUCCEED(curandSetPseudoRandomGeneratorSeed(generator, seed));
  const auto after_new_seed = generator.draw(curandGenerate, 100);
  SUCCEED(curandSetGeneratorOrdering(generator, CURAND_ORDERING_PSEUDO_LEGACY));
  SUCCEED(curandSetGeneratorOffset(generator, 0xfedcba987654321));
  show_nvidias(name + " bits", digest(whole), digest(after_new_seed),
               digest(generator.draw(curandGenerate, 100)));
}

void show_orders() {
  const Generator seeded(CURAND_RNG_PSEUDO_XORWOW), mtgp(CURAND_RNG_PSEUDO_MTGP32),
      legacy_mtgp(CURAND_RNG_PSEUDO_MTGP32), twister(CURAND_RNG_PSEUDO_MT19937);
  SUCCEED(curandSetGeneratorOrdering(seeded, CURAND_ORDERING_PSEUDO_SEEDED));
  SUCCEED(curandSetGeneratorOrdering(legacy_mtgp, CURAND_ORDERING_PSEUDO_LEGACY));
  SUCCEED(curandSetPseudoRandomGeneratorSeed(twister, 5));
  show_nvidias("orders", digest(seeded.draw(curandGenerate, 5000)), digest(mtgp.draw(curandGenerate, 150000)),
               digest(legacy_mtgp.draw(curandGenerate, 50000)),
               twister.draw(curandGenerate, 1)[0] == std::mt19937(5)());
}

template <class Word>
std::vector<Word> show_sobol(const char* name, curandRngType_t type,
                             curandStatus_t (*generate)(curandGenerator_t, Word*, std::size_t)) {
  constexpr int dimensions = 300, log2_points = 7, points = 1 << log2_points;
  const Generator generator(type);
  SUCCEED(curandSetQuasiRandomGeneratorDimensions(generator, dimensions));
  SUCCEED(curandSetGeneratorOffset(generator, 5 * points));
  auto words = generator.draw(generate, dimensions * points);
  int stratified = 0;
  for (int i = 0; i < dimensions; ++i) stratified += is_stratified(&words[i * points], log2_points) ? 1 : 0;
  show(name, stratified, has_moments(generator.draw(curandGenerateNormal, dimensions * points, 0, 1), 0, 1));
  return words;
}

void show_quasirandom() {
  const auto plain = show_sobol("Sobol32", CURAND_RNG_QUASI_SOBOL32, curandGenerate);
  const auto wide = show_sobol("Sobol64", CURAND_RNG_QUASI_SOBOL64, curandGenerateLongLong);
  const auto scrambled = show_sobol("scrambled Sobol32", CURAND_RNG_QUASI_SCRAMBLED_SOBOL32, curandGenerate);
  const auto wide_scrambled =
      show_sobol("scrambled Sobol64", CURAND_RNG_QUASI_SCRAMBLED_SOBOL64, curandGenerateLongLong);
  show("scrambling changes the points", scrambled != plain, wide_scrambled != wide);
  show_nvidias("Sobol bits", digest(plain), digest(wide));
  show_distributions("Sobol32 in one dimension", Generator(CURAND_RNG_QUASI_DEFAULT), 2000);
}

void show_streams() {
  constexpr int count = 8;
  const Generator generator(CURAND_RNG_PSEUDO_DEFAULT);
  const auto expected = Generator(CURAND_RNG_PSEUDO_DEFAULT).draw(curandGenerate, 4096 + 2 * count);
  const Results<unsigned> output(count);
  CHECK(cudaDeviceSynchronize());
  cudaStream_t stream = nullptr;
  CHECK(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
  SUCCEED(curandSetStream(generator, stream));
  CHECK(cudaMemsetAsync(output, 1, count * sizeof(unsigned), stream));
  SUCCEED(curandGenerate(generator, output, count));
  CHECK(cudaMemsetAsync(output, 0, sizeof(unsigned), stream));
  CHECK(cudaStreamSynchronize(stream));
  const auto words = download(output.data(), count);
  show("in a stream's order", words[0], std::equal(words.begin() + 1, words.end(), expected.begin() + 1));

  // Each launch has the same threads go on in their subsequences.
  cudaGraph_t graph = nullptr;
  cudaGraphExec_t executable = nullptr;
  CHECK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  SUCCEED(curandGenerate(generator, output, count));
  CHECK(cudaStreamEndCapture(stream, &graph));
  CHECK(cudaGraphInstantiateWithFlags(&executable, graph, 0));
  for (const int first : {count, 4096 + count}) {
    CHECK(cudaGraphLaunch(executable, stream));
    CHECK(cudaStreamSynchronize(stream));
    show_nvidias("graph", download(output.data(), count).front() == expected[first]);
  }
  CHECK(cudaGraphExecDestroy(executable));
  CHECK(cudaGraphDestroy(graph));
  CHECK(cudaStreamDestroy(stream));
}

void show_misuse() {
  const Generator pseudo(CURAND_RNG_PSEUDO_MRG32K3A), quasi(CURAND_RNG_QUASI_SOBOL64),
      mtgp(CURAND_RNG_PSEUDO_MTGP32);
  const Results<float> floats(4);
  const Results<unsigned> words(4);
  curandGenerator_t none = nullptr;
  curandDirectionVectors32_t* vectors = nullptr;
  curandDiscreteDistribution_t distribution = nullptr;
  SUCCEED(curandSetQuasiRandomGeneratorDimensions(quasi, 3));
  show("misuse", curandGenerate(none, words, 4), curandSetPseudoRandomGeneratorSeed(quasi, 1),
       curandSetQuasiRandomGeneratorDimensions(pseudo, 2), curandSetQuasiRandomGeneratorDimensions(quasi, 0),
       curandSetQuasiRandomGeneratorDimensions(quasi, 20001), curandGenerateUniform(quasi, floats, 4),
       curandGeneratePoisson(pseudo, words, 4, -1), curandCreatePoissonDistribution(0, &distribution));
  show_nvidias("misuse", curandGenerateNormal(pseudo, floats, 3, 0, 1), curandGenerate(quasi, words, 3),
               curandSetGeneratorOffset(mtgp, 1),
               curandSetGeneratorOrdering(pseudo, CURAND_ORDERING_PSEUDO_SEEDED),
               curandSetGeneratorOrdering(quasi, CURAND_ORDERING_PSEUDO_BEST),
               curandGeneratePoisson(pseudo, words, 4, 400001),
               curandGetDirectionVectors32(&vectors, CURAND_DIRECTION_VECTORS_64_JOEKUO6),
               curandGenerate(pseudo, nullptr, 0));

  int version = 0, major = 0;
  SUCCEED(curandGetVersion(&version));
  SUCCEED(curandGetProperty(MAJOR_VERSION, &major));
  show("version", version / 1000 == major, major == CURAND_VER_MAJOR);
}

int make_mistake(const std::string& mistake) {
  const Generator generator(CURAND_RNG_PSEUDO_DEFAULT);
  const Results<unsigned> output(4);
  std::vector<unsigned> on_host(4);
  cudaStream_t stream = nullptr;
  CHECK(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
  CHECK(cudaDeviceSynchronize());
  SUCCEED(curandSetStream(generator, stream));
  SUCCEED(curandGenerate(generator, mistake == "host" ? on_host.data() : output.data(),
                         mistake == "short" ? 5 : 4));
  if (mistake != "race") CHECK(cudaStreamSynchronize(stream));
  download(output.data(), 4);
  CHECK(cudaStreamDestroy(stream));
  return 0;
}

}  // namespace

int main(int count, char** arguments) {
  if (count > 1) return make_mistake(arguments[1]);
  show_pseudorandom("XORWOW", CURAND_RNG_PSEUDO_XORWOW, 3000);
  show_pseudorandom("MRG32k3a", CURAND_RNG_PSEUDO_MRG32K3A, 3000);
  show_pseudorandom("Philox", CURAND_RNG_PSEUDO_PHILOX4_32_10, 3002);
  show_pseudorandom("MTGP32", CURAND_RNG_PSEUDO_MTGP32, 3000);
  show_pseudorandom("MT19937", CURAND_RNG_PSEUDO_MT19937,
                    50);  // Each eight numbers cost the simulator a jump.
  show_offsets("XORWOW", CURAND_RNG_PSEUDO_XORWOW, 10000);
  show_offsets("MRG32k3a", CURAND_RNG_PSEUDO_MRG32K3A, 82500);
  show_offsets("Philox", CURAND_RNG_PSEUDO_PHILOX4_32_10, 262500);
  show_orders();
  show_quasirandom();
  show_streams();
  show_misuse();
  show_device_api();
  show_hip_dialect();
}
