// An operator that doubles its input, in the way that its second argument chooses.
#include <executorch/runtime/kernel/kernel_runtime_context.h>
#include <executorch/runtime/kernel/operator_registry.h>
#include <limits.h>
#include <xa_nnlib_kernels_api.h>

using namespace executorch::runtime;

extern "C" int xa_nn_declared_here(float* out);

static void probe(KernelRuntimeContext& context, Span<EValue*> stack) {
  const float* in = stack[0]->toTensor().const_data_ptr<float>();
  float* out = stack[2]->toTensor().mutable_data_ptr<float>();
  const int count = stack[0]->toTensor().numel();
  float* scratch = static_cast<float*>(context.allocate_temp(sizeof(float)).get());
  switch (stack[1]->toInt()) {
    case 0: xa_nn_elm_add_f32xf32_f32(out, in, in, count); break;  // right
    case 1: xa_nn_repository_double(out, in, count); break;  // added
    case 2: out[count] = 0; break;  // past_output
    case 3: out[0] = in[count]; break;  // past_input
    case 4: xa_nn_memset_f32_f32(scratch, 0, count); break;  // past_scratch
    case 5: out[0] = INT_MAX - 1 + count; break;  // overflow
    case 6: xa_nn_elm_add_f32xf32_f32(out, in, in, 0); break;  // refused
    case 7: xa_nn_undeclared(out, in, count); break;  // undeclared
    case 8: xa_nn_declared_here(out); break;  // declared_here
    case 9: for (int at = 0; at < count; ++at) out[at] += 2 * in[at]; break;  // adds_to_output
  }
}

static const Error registered = register_kernel(Kernel("test::probe.out", probe));
