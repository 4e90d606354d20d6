#pragma once

#include <polygpu/port/cub_on_hipcub.hpp>

#if __has_include(<hipcub/hipcub_version.hpp>)
#include <hipcub/hipcub.hpp>
#endif
