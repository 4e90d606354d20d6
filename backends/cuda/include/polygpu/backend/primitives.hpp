#pragma once

#include <polygpu/backend/cub_primitives.hpp>
