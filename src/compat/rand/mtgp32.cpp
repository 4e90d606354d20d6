// MTGP32: setting up the states of the device API, and the host API's sequence.
#include <algorithm>
#include <vector>

#include "compat/rand/sequence.hpp"
#include "compat/rand/status.hpp"

namespace polygpu::port::random_numbers {
namespace {

std::unique_ptr<mtgp32_kernel_params> gather_sets(const mtgp32_params_fast* sets) {
  auto all = std::make_unique<mtgp32_kernel_params>();
  all->mask[0] = sets[0].mask;
  for (int i = 0; i < mtgpdc_params_11213_num; ++i) {
    all->pos_tbl[i] = static_cast<unsigned>(sets[i].pos);
    all->sh1_tbl[i] = static_cast<unsigned>(sets[i].sh1);
    all->sh2_tbl[i] = static_cast<unsigned>(sets[i].sh2);
    std::ranges::copy(sets[i].tbl, all->param_tbl[i]);
    std::ranges::copy(sets[i].tmp_tbl, all->temper_tbl[i]);
    std::ranges::copy(sets[i].flt_tmp_tbl, all->single_temper_tbl[i]);
  }
  return all;
}

/// The authors' seeding, with the seed that cuRAND gives each set.
std::vector<curandStateMtgp32> seeded_states(const mtgp32_params_fast* sets, mtgp32_kernel_params* gathered,
                                             int count, unsigned long long seed) {
  std::vector<curandStateMtgp32> states;
  for (int set = 0; set < count; ++set) {
    const unsigned of_set = sets[set].tbl[4] ^ sets[set].tbl[8] << 16;
    const unsigned folded = of_set + (of_set >> 16);
    const unsigned filler = ((folded + (folded >> 8)) & 0xff) * 0x01010101;
    curandStateMtgp32& state = states.emplace_back(curandStateMtgp32{{}, 0, set, gathered});
    state.s[0] = static_cast<unsigned>(seed ^ seed >> 32) + static_cast<unsigned>(set) + 1;
    for (unsigned i = 1; i < mtgp_words; ++i) {
      state.s[i] = (i == 1 ? of_set : filler) ^ (1812433253 * (state.s[i - 1] ^ state.s[i - 1] >> 30) + i);
    }
  }
  return states;
}

/// Blocks of 256 threads take turns, each with its own set of parameters.
class Mtgp32 final : public Sequence {
 public:
  explicit Mtgp32(const Options& options)
      : sets_(gather_sets(mtgp32dc_params_fast_11213)),
        states_(seeded_states(mtgp32dc_params_fast_11213, sets_.get(),
                              options.ordering == CURAND_ORDERING_PSEUDO_LEGACY ? 64 : 192, options.seed)) {}

  void fill(const Output& output, unsigned long long) override {
    fill_word_by_word(output, {.aliases_below = 32, .normal_from = huge_poisson_mean}, [this] {
      curandStateMtgp32& state = states_[words_given_++ / 256 % states_.size()];
      const unsigned word = mtgp_number(&state, 0);
      mtgp_advance(&state, 1);
      return word;
    });
  }

 private:
  std::unique_ptr<mtgp32_kernel_params> sets_;
  std::vector<curandStateMtgp32> states_;
  unsigned long long words_given_ = 0;
};

}  // namespace

std::unique_ptr<Sequence> make_mtgp32(const Options& options) { return std::make_unique<Mtgp32>(options); }

}  // namespace polygpu::port::random_numbers

namespace polygpu::port::rand {

curandStatus_t curandMakeMTGP32Constants(const mtgp32_params_fast* sets, mtgp32_kernel_params* on_device) {
  if (sets == nullptr) return CURAND_STATUS_INITIALIZATION_FAILED;
  return random_numbers::without_exceptions(
      [&] { return random_numbers::upload(on_device, random_numbers::gather_sets(sets).get(), 1); });
}

curandStatus_t curandMakeMTGP32KernelState(curandStateMtgp32* states, const mtgp32_params_fast* sets,
                                           mtgp32_kernel_params* on_device, int count,
                                           unsigned long long seed) {
  if (sets == nullptr) return CURAND_STATUS_INITIALIZATION_FAILED;
  if (count < 0 || count > mtgpdc_params_11213_num) {
    return random_numbers::refuse(__func__, "there are parameters for 0 to 200 states",
                                  CURAND_STATUS_OUT_OF_RANGE);
  }
  return random_numbers::without_exceptions([&] {
    const auto seeded = random_numbers::seeded_states(sets, on_device, count, seed);
    return random_numbers::upload(states, seeded.data(), seeded.size());
  });
}

}  // namespace polygpu::port::rand
