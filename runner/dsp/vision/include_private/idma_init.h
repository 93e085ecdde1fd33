// Lets the checkout's own header of this name, which lays out the DMA buffers, compile on the host.
#pragma once

#include "../idma.h"
#include "../include/api.h"

// That header includes two of Cadence's, which need its compiler. These guards leave them empty.
#define __DTYPES_H__
#define __COMMON_H__

// ASan does not guard a variable in a section of its own.
#define PLACE_IN_DRAM0
#define PLACE_IN_DRAM1

#include_next <include_private/idma_init.h>
