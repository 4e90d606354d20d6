#pragma once

#include <rccl/rccl.h>
