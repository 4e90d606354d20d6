// For comparing our declarations of a vendor's functions with its own.
#pragma once

#include <type_traits>
#include <utility>

namespace test {

template <std::size_t bytes>
struct ByValue {};

/// A parameter as the calling convention sees it.
template <class T>
using Passed =
    std::conditional_t<std::is_pointer_v<T>, void*,
                       std::conditional_t<std::is_class_v<T> || std::is_enum_v<T> || std::is_integral_v<T>,
                                          ByValue<sizeof(T)>, T>>;

template <class Result, class... Parameters>
auto convention_of(Result (*)(Parameters...)) -> Passed<Result> (*)(Passed<Parameters>...);

template <class Ours, class Theirs>
constexpr bool is_called_alike = std::is_same_v<decltype(convention_of(std::declval<Ours*>())),
                                                decltype(convention_of(std::declval<Theirs*>()))>;

}  // namespace test
