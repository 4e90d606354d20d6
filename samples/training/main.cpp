// Data-parallel training of a small network. Each rank takes a share of every batch, and a layer's gradient
// is all-reduced while the backward pass goes on with the layers before it.
#include <polygpu/kernel.hpp>
#include <polygpu/polygpu.hpp>

#include <array>
#include <cmath>

#include "counter_random.hpp"
#include "ranks.hpp"

namespace pg = polygpu;

namespace {

constexpr std::array<std::size_t, 4> widths{4, 24, 24, 1};
constexpr std::size_t layers = widths.size() - 1;
constexpr std::size_t batch = 96;
constexpr float learning_rate = 0.1F;

POLYGPU_DEVICE float random_signed(std::uint64_t seed, std::size_t at) {
  return static_cast<float>(2 * random_uniform(seed, at) - 1);
}

/// One rank's copy of the network. Each row of activations ends in a 1, for which the weights have biases.
struct Replica {
  Replica(pg::Device device, pg::Share its_samples, std::size_t steps)
      : stream(device), samples(std::move(its_samples)), losses(stream, steps) {
    for (std::size_t layer = 0; layer <= layers; ++layer) {
      pg::fill(stream, activations.emplace_back(stream, samples.size() * (widths[layer] + 1)), 1.0F);
      deltas.emplace_back(stream, samples.size() * widths[layer]);
    }
    for (std::size_t layer = 0; layer < layers; ++layer) {
      const std::size_t size = (widths[layer] + 1) * widths[layer + 1];
      weights.emplace_back(stream, size);
      gradients.emplace_back(stream, size);
      gradient_done.emplace_back(device);
    }
  }

  pg::MatrixView<float> rows(std::vector<pg::DeviceBuffer<float>>& of, std::size_t layer, std::size_t extra) {
    return {of[layer], samples.size(), widths[layer] + extra};
  }
  static pg::MatrixView<float> matrix(std::vector<pg::DeviceBuffer<float>>& of, std::size_t layer) {
    return {of[layer], widths[layer] + 1, widths[layer + 1]};
  }

  pg::Stream stream;
  pg::Share samples;
  pg::DeviceBuffer<float> losses;
  std::vector<pg::DeviceBuffer<float>> activations, deltas, weights, gradients;
  std::vector<pg::Event> gradient_done;
};

void initialize(Replica& net) {
  for (std::size_t layer = 0; layer < layers; ++layer) {
    const float scale = 1.5F / std::sqrt(static_cast<float>(widths[layer]));
    const auto weights = net.weights[layer].span();
    pg::parallel_for(net.stream, weights.size(),
                     [=] POLYGPU_DEVICE(std::size_t i) { weights[i] = scale * random_signed(layer + 1, i); });
  }
}

/// Leaves the errors in the last deltas. A sample depends on its number alone, not on who takes it.
void forward(Replica& net, std::size_t step) {
  constexpr std::size_t inputs = widths[0];
  const std::size_t first = (step * batch + (net.samples.empty() ? 0 : net.samples[0])) * inputs;
  const auto x = net.activations[0].span();
  pg::parallel_for(net.stream, net.samples.size() * inputs,
                   [=] POLYGPU_DEVICE(std::size_t i) { x[i + i / inputs] = random_signed(0, first + i); });
  for (std::size_t layer = 1; layer <= layers; ++layer) {
    pg::gemm(net.stream, net.rows(net.activations, layer - 1, 1), Replica::matrix(net.weights, layer - 1),
             net.rows(net.deltas, layer, 0));
    if (layer == layers) break;
    const auto sums = net.deltas[layer].span(), y = net.activations[layer].span();
    const std::size_t width = widths[layer];
    pg::parallel_for(net.stream, sums.size(),
                     [=] POLYGPU_DEVICE(std::size_t i) { y[i + i / width] = tanhf(sums[i]); });
  }
  const auto errors = net.deltas[layers].span();
  pg::parallel_for(net.stream, errors.size(), [=] POLYGPU_DEVICE(std::size_t i) {
    const float* sample = &x[i * (inputs + 1)];
    errors[i] -= sinf(sample[0] + sample[1]) - sample[2] * sample[3] / 2;
  });
  const auto column = net.rows(net.deltas, layers, 0);
  pg::gemm(net.stream, column.transposed(), column, pg::MatrixView(net.losses.subspan(step, 1), 1, 1),
           {.alpha = 1.0 / batch});
}

void backward(Replica& net) {
  for (std::size_t layer = layers; layer-- > 0;) {
    const auto after = net.rows(net.deltas, layer + 1, 0);
    pg::gemm(net.stream, net.rows(net.activations, layer, 1).transposed(), after,
             Replica::matrix(net.gradients, layer), {.alpha = 1.0 / batch});
    net.gradient_done[layer].record(net.stream);
    if (layer == 0) break;
    const std::size_t width = widths[layer];
    pg::gemm(net.stream, after,
             Replica::matrix(net.weights, layer).block(0, 0, width, after.columns()).transposed(),
             net.rows(net.deltas, layer, 0));
    const auto delta = net.deltas[layer].span(), y = net.activations[layer].span();
    pg::parallel_for(net.stream, delta.size(), [=] POLYGPU_DEVICE(std::size_t i) {
      delta[i] *= 1 - y[i + i / width] * y[i + i / width];
    });
  }
}

void descend(Replica& net) {
  const auto step = []
      POLYGPU_DEVICE(float weight, float gradient) { return weight - learning_rate * gradient; };
  for (std::size_t layer = 0; layer < layers; ++layer)
    pg::transform(net.stream, step, net.weights[layer], net.weights[layer], net.gradients[layer]);
}

/// The mean squared error of each step.
std::vector<double> train(pg::Communicator& ranks, std::size_t steps) {
  const std::vector<pg::Share> shares = pg::Distribution::block().split(batch, ranks.size());
  std::vector<Replica> nets;
  for (const pg::Device device : ranks.group()) {
    nets.emplace_back(device, shares[ranks.rank(nets.size())], steps);
    initialize(nets.back());
  }
  for (std::size_t step = 0; step < steps; ++step) {
    for (Replica& net : nets) forward(net, step);
    for (Replica& net : nets) backward(net);
    // The communicator's streams wait for one layer at a time, and so work beside the backward pass.
    for (std::size_t layer = layers; layer-- > 0;) {
      std::vector<pg::DeviceSpan<float>> gradients;
      for (Replica& net : nets) {
        ranks.stream(gradients.size()).wait(net.gradient_done[layer]);
        gradients.push_back(net.gradients[layer]);
      }
      ranks.all_reduce(gradients);
    }
    for (std::size_t place = 0; Replica & net : nets) {
      net.stream.wait(ranks.stream(place++));
      descend(net);
    }
  }

  std::vector<pg::DeviceSpan<float>> parts;
  for (Replica& net : nets) parts.push_back(net.losses);
  ranks.all_reduce(parts);
  ranks.synchronize();
  std::vector<float> losses(steps);
  pg::copy(ranks.stream(), parts[0], losses);
  return {losses.begin(), losses.end()};
}

}  // namespace

int main(int argc, char** argv) {
  std::size_t steps = 100;
  pg::CommunicatorOptions options;
  Program program("training",
                  "Trains a small network on several devices or ranks, and checks it against one.");
  program.option("--steps", steps, "From 1 to 100000 (default: 100)");
  program.choice("--transport", options.transport,
                 {{"auto", pg::Transport::automatic},
                  {"vendor", pg::Transport::vendor},
                  {"portable", pg::Transport::portable}},
                 "NCCL or RCCL, or the built-in algorithms or MPI's (default: the vendor's where it can)");
  return run_on_ranks(program, argc, argv, options, [&](pg::Communicator* launched) {
    if (steps < 1 || steps > 100'000) throw UsageError("--steps must be from 1 to 100000");
    pg::Communicator ranks =
        launched != nullptr ? std::move(*launched) : pg::Communicator(program.group(), options);
    const std::vector<double> losses = train(ranks, steps);
    if (ranks.rank() != 0) return 0;

    pg::Communicator alone({ranks.group().primary()});
    double difference = 0;
    for (std::size_t step = 0; const double expected : train(alone, steps)) {
      const double here = std::abs(losses[step++] / expected - 1);
      if (!(here < 1e-3))
        throw std::runtime_error("the loss differs from one device's by more than rounding");
      difference = std::max(difference, here);
    }
    program.report({{"ranks", ranks.size()},
                    {"transport", std::string(ranks.transport_name())},
                    {"losses", losses},
                    {"difference_from_one_device", difference}});
    return 0;
  });
}
