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

/// The neurons of each layer, from the inputs to the one output.
constexpr std::array<std::size_t, 4> widths{4, 24, 24, 1};
/// Of weights. weights(layer) leads from the neurons of `layer` to those of the next.
constexpr std::size_t layers = widths.size() - 1;
constexpr std::size_t batch = 96;
constexpr float learning_rate = 0.1F;
/// The first weights are random, up to this over the root of a neuron's inputs.
constexpr float initial_gain = 1.5F;
/// Each layer's weights use the next seed.
constexpr std::uint64_t seed_of_samples = 0;
constexpr std::size_t max_steps = 100'000;
/// Relative. Ranks add the gradients in another order than one device does, and so round differently.
constexpr double loss_tolerance = 1e-3;

/// From -1 to 1.
POLYGPU_DEVICE float random_signed(std::uint64_t seed, std::size_t at) {
  return static_cast<float>(2 * random_uniform(seed, at) - 1);
}

/// What the network is to learn, of a sample's four inputs.
POLYGPU_DEVICE float target_of(const float* sample) {
  return sinf(sample[0] + sample[1]) - sample[2] * sample[3] / 2;
}

/// Where element `i` of a matrix that is `width` wide lies once each row has a 1 added at its end.
POLYGPU_DEVICE std::size_t skipping_ones(std::size_t i, std::size_t width) { return i + i / width; }

/// One rank's copy of the network, on one device. All its work is queued on `stream`.
struct Replica {
  Replica(pg::Device device, pg::Share its_samples, std::size_t steps)
      : stream(device), samples(std::move(its_samples)), losses(stream, steps) {
    for (std::size_t layer = 0; layer <= layers; ++layer) {
      activations.emplace_back(stream, samples.size() * (widths[layer] + 1));
      pg::fill(stream, activations.back(), 1.0F);
      deltas.emplace_back(stream, samples.size() * widths[layer]);
    }
    for (std::size_t layer = 0; layer < layers; ++layer) {
      const std::size_t size = (widths[layer] + 1) * widths[layer + 1];
      weights.emplace_back(stream, size);
      gradients.emplace_back(stream, size);
      gradient_done.emplace_back(device);
    }
  }

  /// A row for each sample. It ends in a 1, which meets the biases in the last row of the weights.
  pg::MatrixView<float> activation_matrix(std::size_t layer) {
    return {activations[layer], samples.size(), widths[layer] + 1};
  }
  /// A row for each sample: the neurons' sums in the forward pass, and their errors in the backward pass.
  pg::MatrixView<float> delta_matrix(std::size_t layer) {
    return {deltas[layer], samples.size(), widths[layer]};
  }
  pg::MatrixView<float> weight_matrix(std::size_t layer) {
    return {weights[layer], widths[layer] + 1, widths[layer + 1]};
  }
  pg::MatrixView<float> gradient_matrix(std::size_t layer) {
    return {gradients[layer], widths[layer] + 1, widths[layer + 1]};
  }

  pg::Stream stream;
  pg::Share samples;               ///< This rank's part of each batch.
  pg::DeviceBuffer<float> losses;  ///< This rank's part of each step's loss.
  std::vector<pg::DeviceBuffer<float>> activations, deltas, weights, gradients;
  std::vector<pg::Event> gradient_done;  ///< What each layer's all-reduce waits for.
};

/// Every rank starts with the same weights.
void initialize(Replica& net) {
  for (std::size_t layer = 0; layer < layers; ++layer) {
    const float scale = initial_gain / std::sqrt(static_cast<float>(widths[layer]));
    const std::uint64_t seed = seed_of_samples + 1 + layer;
    const auto weights = net.weights[layer].span();
    pg::parallel_for(net.stream, weights.size(),
                     [=] POLYGPU_DEVICE(std::size_t i) { weights[i] = scale * random_signed(seed, i); });
  }
}

/// A sample depends on its number alone, not on the rank that takes it.
void make_samples(Replica& net, std::size_t step) {
  constexpr std::size_t inputs = widths[0];
  const std::size_t first_sample = step * batch + (net.samples.empty() ? 0 : net.samples[0]);
  const auto x = net.activations[0].span();
  pg::parallel_for(net.stream, net.samples.size() * inputs, [=] POLYGPU_DEVICE(std::size_t i) {
    x[skipping_ones(i, inputs)] = random_signed(seed_of_samples, first_sample * inputs + i);
  });
}

/// Leaves the network's outputs in the last deltas.
void forward(Replica& net) {
  for (std::size_t layer = 1; layer <= layers; ++layer) {
    pg::gemm(net.stream, net.activation_matrix(layer - 1), net.weight_matrix(layer - 1),
             net.delta_matrix(layer));
    if (layer == layers) break;  // the output has no tanh
    const auto sums = net.deltas[layer].span();
    const auto activations = net.activations[layer].span();
    const std::size_t width = widths[layer];
    pg::parallel_for(net.stream, sums.size(), [=] POLYGPU_DEVICE(std::size_t i) {
      activations[skipping_ones(i, width)] = tanhf(sums[i]);
    });
  }
}

/// Turns the outputs into errors, and stores this rank's part of their mean square.
void compute_loss(Replica& net, std::size_t step) {
  constexpr std::size_t sample_pitch = widths[0] + 1;
  const auto x = net.activations[0].span();
  const auto errors = net.deltas[layers].span();
  pg::parallel_for(net.stream, errors.size(),
                   [=] POLYGPU_DEVICE(std::size_t i) { errors[i] -= target_of(&x[i * sample_pitch]); });
  // A column's transpose times the column is the sum of its squares.
  const auto column = net.delta_matrix(layers);
  const pg::MatrixView loss(net.losses.subspan(step, 1), 1, 1);
  pg::gemm(net.stream, column.transposed(), column, loss, {.alpha = 1.0 / batch});
}

/// From the last layer to the first, computes the gradient and passes the errors back.
void backward(Replica& net) {
  for (std::size_t next = layers; next > 0; --next) {
    const std::size_t layer = next - 1;
    const auto next_errors = net.delta_matrix(next);
    pg::gemm(net.stream, net.activation_matrix(layer).transposed(), next_errors, net.gradient_matrix(layer),
             {.alpha = 1.0 / batch});
    if (layer == 0) break;  // the inputs need no errors
    net.gradient_done[layer].record(net.stream);

    const std::size_t width = widths[layer];
    const auto without_biases = net.weight_matrix(layer).block(0, 0, width, widths[next]);
    pg::gemm(net.stream, next_errors, without_biases.transposed(), net.delta_matrix(layer));
    const auto errors = net.deltas[layer].span();
    const auto activations = net.activations[layer].span();
    pg::parallel_for(net.stream, errors.size(), [=] POLYGPU_DEVICE(std::size_t i) {
      const float y = activations[skipping_ones(i, width)];
      errors[i] *= 1 - y * y;  // the slope of tanh
    });
  }
}

std::vector<pg::DeviceSpan<float>> gradients_of(std::vector<Replica>& nets, std::size_t layer) {
  std::vector<pg::DeviceSpan<float>> gradients;
  for (Replica& net : nets) gradients.push_back(net.gradients[layer]);
  return gradients;
}

/// For all layers but the first. The communicator's own streams wait for one layer at a time, and so work
/// beside the backward pass.
void sum_gradients_beside(pg::Communicator& ranks, std::vector<Replica>& nets) {
  for (std::size_t layer = layers - 1; layer > 0; --layer) {
    for (std::size_t place = 0; place < nets.size(); ++place)
      ranks.stream(place).wait(nets[place].gradient_done[layer]);
    ranks.all_reduce(gradients_of(nets, layer));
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
  // One for each device of this process: all the ranks, or under mpiexec one of them.
  std::vector<Replica> nets;
  std::vector<pg::Stream> streams;
  for (std::size_t place = 0; place < ranks.group().size(); ++place) {
    nets.emplace_back(ranks.group()[place], shares[ranks.rank(place)], steps);
    initialize(nets.back());
    streams.push_back(nets.back().stream);
  }
  // This handle queues on the replicas' own streams, so its collectives need no waits around them.
  pg::Communicator in_order = ranks.on(streams);
  for (std::size_t step = 0; step < steps; ++step) {
    for (Replica& net : nets) {
      make_samples(net, step);
      forward(net);
      compute_loss(net, step);
    }
    for (Replica& net : nets) backward(net);
    sum_gradients_beside(ranks, nets);
    in_order.all_reduce(gradients_of(nets, 0));  // It comes last, and has nothing left to overlap.
    for (std::size_t place = 0; place < nets.size(); ++place) {
      nets[place].stream.wait(ranks.stream(place));
      descend(nets[place]);
    }
  }

  std::vector<pg::DeviceSpan<float>> parts;
  for (Replica& net : nets) parts.push_back(net.losses);
  in_order.all_reduce(parts);
  in_order.synchronize();
  std::vector<float> losses(steps);
  pg::copy(nets[0].stream, parts[0], losses);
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
    if (steps < 1 || steps > max_steps) throw UsageError("--steps must be from 1 to 100000");
    pg::Communicator ranks =
        launched != nullptr ? std::move(*launched) : pg::Communicator(program.group(), options);
    const std::vector<double> losses = train(ranks, steps);
    if (ranks.rank() != 0) return 0;

    pg::Communicator alone({ranks.group().primary()});
    const std::vector<double> expected = train(alone, steps);
    double difference = 0;
    for (std::size_t step = 0; step < steps; ++step) {
      const double here = std::abs(losses[step] / expected[step] - 1);
      if (std::isnan(here) || here >= loss_tolerance)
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
