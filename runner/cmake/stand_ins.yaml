# The backend's passes emit these operators, and none of its families has a kernel for them.
# With these stand-ins, the models that test those passes can run.
- func: aten::_cat_nop.out(Tensor[] tensors, int dim=0, *, Tensor(a!) out) -> Tensor(a!)
  kernels: [{arg_meta: null, kernel_name: runner::cat_nop_out}]
- func: aten::_select_copy_nop.int_out(Tensor self, int dim, SymInt index, *, Tensor(a!) out) -> Tensor(a!)
  kernels: [{arg_meta: null, kernel_name: runner::select_nop_out}]
- func: aten::_slice_copy_nop.Tensor_out(Tensor self, int dim=0, SymInt? start=None, SymInt? end=None, SymInt step=1, *, Tensor(a!) out) -> Tensor(a!)
  kernels: [{arg_meta: null, kernel_name: runner::slice_nop_out}]
- op: flip.out
  kernels: [{arg_meta: null, kernel_name: torch::executor::flip_out}]
- op: squeeze_copy.dim_out
  kernels: [{arg_meta: null, kernel_name: torch::executor::squeeze_copy_dim_out}]
