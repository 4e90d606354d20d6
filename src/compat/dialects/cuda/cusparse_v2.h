#pragma once

#include <cusparse.h>

#define CUSPARSE_V2_H_
