- op: add.out
  kernels:
    - arg_meta: null
      kernel_name: impl::hifi::add_out

- func: cadence::delay.out(Tensor input, Tensor seconds, *, Tensor(a!) out) -> Tensor(a!)
  kernels:
    - arg_meta: null
      kernel_name: impl::hifi::delay_out
