// `gen-ci audit --compile hifi` compiles this with the real nnlib's headers. A C function has one
// type, so a declaration of ours that differs from the real one is an error.
#include <kernels/kernels.h>

#include "nnlib.h"
