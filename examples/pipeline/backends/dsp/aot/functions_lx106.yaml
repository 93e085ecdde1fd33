# The family's kernel list. `a::b::f` names the C++ function a::b::native::f.

- func: dsp::add.out(Tensor a, Tensor b, *, Tensor(a!) out) -> Tensor(a!)
  kernels:
    - arg_meta: null
      kernel_name: impl::lx106::add_out

- func: dsp::depthwise_conv1d.out(Tensor input, Tensor weight, *, Tensor(a!) out) -> Tensor(a!)
  kernels:
    - arg_meta: null
      kernel_name: impl::lx106::depthwise_conv1d_out
