// A texture unit in software: finds the texels round a point, and their weights.
#pragma once

#include <polygpu/port/textures/coordinates.hpp>

namespace polygpu::port::textures {

/// Where a fetch looks. On a cube, x, y and z are a direction.
struct SamplePoint {
  Geometry geometry;
  float x, y = 0, z = 0;
  int layer = 0;
};

/// The same within a level: on a cube, x and y lie on the face that `slice` is.
struct SlicePoint {
  float x, y, z;
  int slice;
};

__device__ inline SlicePoint point_in_slice(const Descriptor& texture, const SamplePoint& point) {
  const bool is_cube = point.geometry == Geometry::cube;
  const int layers = texture.levels[0].slices / (is_cube ? cube_faces : 1);
  const int layer = point.layer >= 0 && point.layer < layers ? point.layer : layers - 1;
  if (!is_cube) return {point.x, point.y, point.z, layer};
  const FacePoint on_face = point_on_face({point.x, point.y, point.z});
  return {static_cast<float>((on_face.s + 1) / 2), static_cast<float>((on_face.t + 1) / 2), 0,
          layer * cube_faces + on_face.face};
}

/// Null if any index is the border's.
__device__ inline const void* texel_address(const Descriptor& texture, const Level& level, int x, int y,
                                            int slice) {
  if ((x | y | slice) < 0) return nullptr;
  return row_address(level, y, slice) + static_cast<std::size_t>(x) * texture.texel_bytes;
}

__device__ inline const void* nearest_texel(const Descriptor& texture, const Level& level,
                                            const SlicePoint& point) {
  const int x = nearest_index(texture, 0, point.x, level.width);
  const int y = texture.geometry == Geometry::row ? 0 : nearest_index(texture, 1, point.y, level.height);
  const int slice =
      texture.geometry == Geometry::volume ? nearest_index(texture, 2, point.z, level.slices) : point.slice;
  return texel_address(texture, level, x, y, slice);
}

/// The share of a weight that a fraction stands for.
__device__ inline int share_of_weight(int weight, int fraction) {
  return (weight * fraction + whole_weight / 2) >> fraction_bits;
}

/// Divides `weight` among the four texels. Each division rounds, and the sum is kept.
__device__ inline Footprint footprint_at(const Descriptor& texture, const Level& level, Between x, Between y,
                                         int slice, int weight) {
  const int right = share_of_weight(weight, x.fraction), left = weight - right;
  const int upper_left = share_of_weight(left, whole_weight - y.fraction);
  const int lower_right = share_of_weight(right, y.fraction);
  const int x0 = addressed_index(texture, 0, x.first, level.width),
            x1 = addressed_index(texture, 0, x.first + 1, level.width);
  const int y0 = addressed_index(texture, 1, y.first, level.height),
            y1 = addressed_index(texture, 1, y.first + 1, level.height);
  return {{texel_address(texture, level, x0, y0, slice), texel_address(texture, level, x1, y0, slice),
           texel_address(texture, level, x0, y1, slice), texel_address(texture, level, x1, y1, slice)},
          {upper_left, right - lower_right, left - upper_left, lower_right}};
}

/// Takes the texels that lie beyond a face's edges from the faces there. Beyond a corner there is none, and
/// the other three share its weight.
__device__ inline void reach_over_edges(const Descriptor& texture, const Level& level, Between x, Between y,
                                        int slice, Footprint& footprint) {
  const int size = level.width, face = slice % cube_faces;
  for (int tap = 0; tap < 4; ++tap) {
    const int column = x.first + tap % 2, row = y.first + tap / 2;
    const bool is_beside = column < 0 || column >= size, is_above_or_below = row < 0 || row >= size;
    if (is_beside && is_above_or_below) {
      int(&weights)[4] = footprint.weights;
      const int third = (weights[tap] + 1) / 3;
      weights[tap ^ 1] += third;
      weights[tap ^ 2] += third;
      weights[tap ^ 3] += weights[tap] - 2 * third;
      weights[tap] = 0;
    } else if (is_beside || is_above_or_below) {
      const FacePoint there =
          point_on_face(direction_to({face, (2.0 * column + 1) / size - 1, (2.0 * row + 1) / size - 1}));
      footprint.texels[tap] =
          texel_address(texture, level, integer_below((there.s + 1) / 2 * size),
                        integer_below((there.t + 1) / 2 * size), slice - face + there.face);
    }
  }
}

/// The sums of a filter's weighted channels.
template <int Count>
struct ChannelSums {
  double of[Count];
};

template <int Count>
__device__ inline void add_footprint(const Descriptor& texture, const Footprint& footprint,
                                     ChannelSums<Count>& sums) {
  for (int channel = 0; channel < Count && channel < texture.channels; ++channel)
    sums.of[channel] += weighted_channel(texture, footprint, channel);
}

template <int Count>
__device__ inline void add_level(const Descriptor& texture, const Level& level, const SlicePoint& point,
                                 int weight, ChannelSums<Count>& sums) {
  if (!texture.blends_texels)
    return add_footprint(texture, {{nearest_texel(texture, level, point)}, {weight}}, sums);
  const bool is_volume = texture.geometry == Geometry::volume;
  const Between x = filter_position(texture, 0, point.x, level.width);
  const Between y =
      texture.geometry == Geometry::row ? Between{} : filter_position(texture, 1, point.y, level.height);
  const Between z = is_volume ? filter_position(texture, 2, point.z, level.slices) : Between{};
  const int behind = weight - share_of_weight(weight, whole_weight - z.fraction);
  for (int side = 0; side < (behind != 0 ? 2 : 1); ++side) {
    const int slice = is_volume ? addressed_index(texture, 2, z.first + side, level.slices) : point.slice;
    Footprint footprint = footprint_at(texture, level, x, y, slice, side == 0 ? weight - behind : behind);
    if (texture.blends_faces) reach_over_edges(texture, level, x, y, slice, footprint);
    add_footprint(texture, footprint, sums);
  }
}

/// It is long, and a copy in each fetch would make kernels slow to compile.
template <int Count>
[[gnu::noinline]] __device__ Texel<Count> filtered_texel(const Descriptor& texture, SlicePoint point,
                                                         Between level) {
  ChannelSums<Count> sums;
  for (double& sum : sums.of) sum = -0.0;  // Adding to it changes nothing, not even the sign of a zero.
  for (int side = 0; side < (level.fraction != 0 ? 2 : 1); ++side)
    add_level(texture, texture.levels[level.first + side], point,
              side == 0 ? whole_weight - level.fraction : level.fraction, sums);
  Texel<Count> result{};
  for (int channel = 0; channel < Count && channel < texture.channels; ++channel)
    result.words[channel] = blended_channel(texture, sums.of[channel], channel);
  return result;
}

/// `level` is in 256ths.
template <int Count>
__device__ inline Texel<Count> sampled_texel(const Descriptor& texture, const SamplePoint& point, int level) {
  if (texture.geometry != point.geometry) return {};
  const SlicePoint in_slice = point_in_slice(texture, point);
  const Between levels = between_levels(texture, level);
  if (texture.blends_texels || texture.blends_levels) return filtered_texel<Count>(texture, in_slice, levels);
  return unfiltered_texel<Count>(texture, nearest_texel(texture, texture.levels[levels.first], in_slice));
}

/// One channel of each texel that a filter would blend, anticlockwise from the lower left.
__device__ inline Texel<4> gathered_channels(const Descriptor& texture, float x, float y, int channel) {
  if (texture.geometry != Geometry::plane) return {};
  const Level& level = texture.levels[0];
  const Footprint footprint = footprint_at(texture, level, between_texels(texture, 0, x, level.width),
                                           between_texels(texture, 1, y, level.height), 0, whole_weight);
  constexpr int order[4] = {2, 3, 1, 0};
  Texel<4> result{};
  for (int at = 0; at < 4; ++at)
    result.words[at] = unfiltered_texel<1>(texture, footprint.texels[order[at]], channel & 3).words[0];
  return result;
}

}  // namespace polygpu::port::textures
