#include <xa_nnlib_common.h>
