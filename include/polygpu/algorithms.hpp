// Reductions, scans, sorts and their kin, for a span on a stream and for an array on many devices. It is for
// files with device code. It includes CUB or rocPRIM, which are slow to compile, so <polygpu/kernel.hpp>
// leaves it out. Functions that you pass are POLYGPU_DEVICE lambdas that capture by value, or std::plus and
// its kin.
#pragma once

#include <polygpu/array_algorithms/fill_random.hpp>
#include <polygpu/array_algorithms/histogram.hpp>
#include <polygpu/array_algorithms/permute.hpp>
#include <polygpu/array_algorithms/reduce.hpp>
#include <polygpu/array_algorithms/scan.hpp>
#include <polygpu/array_algorithms/select.hpp>
#include <polygpu/array_algorithms/sort.hpp>
