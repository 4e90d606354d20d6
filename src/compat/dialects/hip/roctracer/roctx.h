#pragma once

#include <polygpu/port/roctx.h>
