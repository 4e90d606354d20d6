#pragma once

#include <hiprand/hiprand_mtgp32_host.h>
