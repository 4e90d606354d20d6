#pragma once

#include <polygpu/kernel/parallel_for.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <type_traits>

namespace polygpu {

namespace detail {

/// The widest load or store that one GPU thread can make.
inline constexpr std::size_t vector_access_bytes = 16;

template <class T>
inline constexpr bool is_packable =
    vector_access_bytes % sizeof(T) == 0 && std::is_trivially_default_constructible_v<T>;

/// How many elements a thread handles at once: as many of the widest type as fit one access, or 1 if any type
/// cannot be packed.
template <class... T>
inline constexpr std::size_t pack_width =
    // NOLINTNEXTLINE(misc-redundant-expression): a type may come twice
    (is_packable<T> && ...) ? vector_access_bytes / std::max({sizeof(T)...}) : 1;

template <class T, std::size_t width>
struct alignas(sizeof(T) * width) Pack {
  T values[width];
};

template <class Function, class Out, class... In>
struct TransformElement {
  Function function;
  std::size_t size;

  template <std::size_t width>
  POLYGPU_DEVICE Pack<Out, width> of(Pack<In, width>... inputs) const {
    Pack<Out, width> result;
    POLYGPU_UNROLL
    for (std::size_t i = 0; i < width; ++i) result.values[i] = function(inputs.values[i]...);
    return result;
  }
};

/// Each thread takes `width` elements, and the last one whatever is left.
template <std::size_t width, class Function, class Out, class... In>
__global__ void __launch_bounds__(index_block_threads)
    transform_packs(TransformElement<Function, Out, In...> element, std::size_t first_pack, Out* output,
                    const In*... inputs) {
  const std::size_t pack = first_pack + (blockIdx.x * index_block_threads + threadIdx.x);
  if constexpr (width > 1) {
    if (pack < element.size / width) {
      // In two steps, since g++ does not tell the checker of a call's result that goes straight to memory.
      const auto results =
          element.template of<width>(reinterpret_cast<const Pack<In, width>*>(inputs)[pack]...);
      reinterpret_cast<Pack<Out, width>*>(output)[pack] = results;
      return;
    }
  }
  const std::size_t end = (pack + 1) * width < element.size ? (pack + 1) * width : element.size;
  for (std::size_t i = pack * width; i < end; ++i) output[i] = element.function(inputs[i]...);
}

template <class Function, class Out, class... In>
void transform_pointers(const StreamAt& stream, const Function& function, std::size_t size, Out* output,
                        const In*... inputs) {
  constexpr std::size_t width = pack_width<Out, In...>;
  const auto is_aligned = [](const auto* data) {
    return reinterpret_cast<std::uintptr_t>(data) % (sizeof *data * width) == 0;
  };
  const bool packed = (is_aligned(output) && ... && is_aligned(inputs));
  void (*kernel)(TransformElement<Function, Out, In...>, std::size_t, Out*, const In*...) =
      transform_packs<1, Function, Out, In...>;
  if (packed) kernel = transform_packs<width, Function, Out, In...>;
  const TransformElement<Function, Out, In...> element{function, size};
  for_each_index_launch(divide_up(size, packed ? width : 1),
                        [&](const LaunchShape& shape, std::size_t first, unsigned) {
                          launch(stream, shape, kernel, element, first, output, inputs...);
                        });
}

}  // namespace detail

/// Queues output[i] = function(inputs[i]...) over buffers or spans of one size, with 16-byte loads and stores
/// where their alignment allows. The output may be one of the inputs.
template <class Function, detail::Located Output, detail::Located... Inputs>
void transform(StreamAt stream, const Function& function, Output&& output, const Inputs&... inputs) {
  detail::check_transform(stream, {output.size(), detail::region_of(output)},
                          {{inputs.size(), detail::region_of(inputs)}...});
  detail::transform_pointers(stream, function, output.size(), output.used_on(stream).data(),
                             BasicSpan<const detail::ElementOf<const Inputs>, Inputs::space>(inputs.span())
                                 .used_on(stream)
                                 .data()...);
}

}  // namespace polygpu
