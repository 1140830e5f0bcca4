// Time, for rates and for the length of launches. No result depends on it.
#ifndef HOST_BASE_CLOCK_H
#define HOST_BASE_CLOCK_H

#include "host/base/os.h"

#define clock_seconds os_seconds

#endif
