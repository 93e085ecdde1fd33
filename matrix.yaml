# ExecuTorch's Cadence backend. Paths start at the top of an ExecuTorch checkout.
name: Cadence Build & Test
output: workflows_out/build-cadence-runner.yml
repository: pytorch/executorch
tool: ./third-party/gen-ci
runner: {variable: CADENCE_CI_RUNNER, default: ubuntu-24.04}
container: # has a host compiler and the open toolchain's packages; PyTorch's runners need one
  buildpack-deps:bookworm@sha256:88c9154b6b438be20b616e2e74c158cfd79feafc6bcf1d9a3b47874b38c91992

triggers:
  branches: [main, release/*]
  reviewed_tags: ciflow/cadence/* # never one that pytorchbot pushes: it follows later commits
  schedule: 0 8 * * *

store: # names of CI variables, never their values
  environment: cadence
  variables: {role: CADENCE_CI_AWS_ROLE, region: CADENCE_CI_AWS_REGION, bucket: CADENCE_CI_S3_BUCKET}

layout:
  backend: backends/cadence
  examples: examples/cadence

ignore: &unread [ # all but what the cores' jobs read; one that reads more fails, and says what to add
  /*, "!/CMakeLists.txt", "!/Test.cmake", "!/version.txt", "!/install_utils.py", "!/configurations/",
  "!/backends/cadence/", "!/codegen/", "!/runtime/", "!/schema/", "!/third-party/", "!/tools/cmake/",
  "!/extension/data_loader/", "!/extension/evalue_util/", "!/extension/flat_tensor/",
  "!/extension/runner_util/", "!/kernels/portable/", "!/kernels/prim_ops/",
  test/, "!/kernels/test/TestUtil.h", "!/test/utils/DeathTest.h",
  /backends/cadence/aot/**/*.py, "!/backends/cadence/aot/ops_registrations.py",
  /tools/cmake/preset/, "!/tools/cmake/preset/default.cmake",
  "*.md", BUCK, TARGETS, "*.bzl", "!build_variables.bzl",
]

toolchains:
  open: # Debian's Xtensa compiler and QEMU, which need no licence
    setup: bash "$GEN_CI_RUNNER/boards/qemu-xtensa/install.sh"
  sanitized: # the host's compiler, in 32 bits and under ASan and UBSan
    setup: bash "$GEN_CI_RUNNER/boards/sanitized-host/install.sh"
  RI-2022.9:
    kind: xtensa
    archive: {key: XtensaTools_RI_2022_9_linux.tgz}
  RJ-2025.5:
    kind: xtensa
    archive: {key: XtensaTools_RJ_2025_5_linux.tgz}

x-hifi-faults: &hifi-faults # gen-ci's docs/known-faults.md shows each
  "aten.atan2.bpte/broadcast/0": &rank it broadcasts a lower rank with a shape that it never sets
  "aten.bitwise_*.Tensor.bpte/broadcast/0": *rank
  "aten.pow.Tensor_Tensor.bpte/broadcast/0": *rank
  aten.add.Tensor-mixed.bpte: &mixed it tests only the output's type, and takes integers for floats
  aten.sub.Tensor-mixed.bpte: *mixed
  aten.atan2-mixed.bpte: *mixed
  aten.fmod.Tensor-integers.bpte: it gives integers to the function for floats
  aten.remainder.Tensor-integers.bpte: its result has the sign of the dividend, as C's has
  cadence.dequantize_per_tensor_asym32s.bpte: &asym16s the kernel list names the asym16s kernel
  cadence.quantize_per_tensor_asym16u.bpte/uint16/0: *asym16s
  cadence.quantize_per_tensor_asym32s.bpte/ties/0: it rounds a half away from zero
  "cadence.quantized_conv1d_nlc.per_tensor-*/pad*_int8_groups1/0": it pads the height
  "cadence.quantized_conv1d_*-departures.bpte/one_channel_uint8*":
    &padding the library needs the weights' channels padded to a multiple of 4
  cadence.quantized_conv2d_nchw.bpte/plain_int8_groups2/0: &groups it writes nothing for groups
  cadence.quantized_conv2d_nchw.per_tensor.bpte/plain_int8_groups2/0: *groups
  cadence.quantized_conv2d_nchw.per_tensor-high_zero_point.bpte: *groups
  "cadence.quantized_conv2d_nchw*-departures.bpte/*_groups2/0": *groups
  cadence.quantized_conv2d_nchw.per_tensor.bpte/padded_int8_groups1/0:
    &weights it ignores the zero point of int8 weights
  cadence.quantized_conv2d_nchw.per_tensor.bpte/plain_int8_groups3/0: *weights
  cadence.quantized_depthwise_conv1d_nlc.per_tensor.bpte/plain_1d_int8_groups3/0: *weights
  "cadence.quantized_conv2d_n???_asym8u*.per_tensor.bpte":
    &uint8 it gives uint8 to the function for int8
  "cadence.quantized_conv2d_n???_depthwise_asym8u*.per_tensor.bpte": *uint8
  "cadence.quantized_conv2d_n???_depthwise_asym8s*/dilated*": &dilation it ignores dilation
  cadence.quantized_max_pool2d_nhwc.bpte/dilated_int8/0: *dilation
  "cadence.quantized_conv2d_nhwc_asym8s*.per_tensor.bpte": it reads its shapes as NCHW
  cadence.quantized_linear-per_channel.bpte: it uses the first channel's multiplier for all
  "cadence.quantized_matmul.bpte/*int8/0": &transpose it transposes Y by the shape of X
  "cadence.quantized_matmul_*_asym8?.bpte/*int8/0": *transpose
  cadence.quantized_relu.bpte: &relu it clamps at the type's minimum, not at the zero point
  cadence.quantized_relu-wide.bpte: *relu
  "cadence.quantized_relu*.per_tensor.bpte": *relu
x-vision-faults: &vision-faults
  operators: &vision-operators
    aten.add.Tensor-integers.bpte: &floats it aborts on any type but float
    aten.add.Tensor-mixed.bpte: *floats
    "cadence.im2row*/*_last/0": with channels last, it orders each row otherwise than the reference
    "cadence.quantized_conv2d_nhwc-departures.bpte/*_groups8/0":
      &packed it aborts on depthwise weights, which have no dimension for input channels
    cadence.quantized_linear-per_channel.bpte: it takes only one multiplier
    cadence.quantized_linear.bpte/int16/0: &int16 it has no branch for int16
    cadence.quantized_linear.per_tensor.bpte/int16/0: *int16
    "cadence.quantized_matmul.bpte/int16*": *int16
    cadence.quantized_relu-wide.bpte: it holds input minus zero point in an int8
  models: {int16_linear.bpte: *int16, int16_matmul.bpte: *int16}

cores:
  lx106:
    family: generic
    toolchain: open
    simulator:
      command: [qemu-system-xtensa, -M, sim, -cpu, lx106, -nodefaults, -display, none,
                -icount, "shift=5,sleep=off", # the board's clock then counts instructions
                -semihosting-config, "enable=on,arg={program},arg={args}", -kernel, "{program}"]
  generic_host:
    family: generic
    toolchain: sanitized
    cmake: {RUNNER_KERNELS: cadence_ops_lib;unlisted_ops_lib}
    simulator: &directly {command: ["{program}", "{args}"]}
  hifi_host:
    family: hifi
    toolchain: sanitized
    cmake: {EXECUTORCH_NNLIB_OPT: ON, RUNNER_DSP: ON}
    simulator: *directly
    note: &modelled >-
      This tests the operators' own logic on the host, with a model in place of Cadence's library.
      It does not test that library, or Cadence's compiler.
    broken:
      operators:
        <<: *hifi-faults
        aten.bmm.bpte: its scratch buffer is too small, which only a sanitizer sees
  vision_host:
    family: vision
    toolchain: sanitized
    cmake: {EXECUTORCH_VISION_OPT: ON, RUNNER_DSP: ON}
    simulator: *directly
    note: *modelled
    broken: *vision-faults
  hifi4:
    family: hifi
    toolchain: RI-2022.9
    config: {name: hifi4_ss_spfpu_7_et_ci2, archive: {key: hifi4_ss_spfpu_7_et_ci2_linux.tgz}}
    cmake: {EXECUTORCH_NNLIB_OPT: ON}
    broken:
      operators: # with no process for each case, an abort ends the whole bundle
        <<: *hifi-faults
        aten.atan2.bpte: *rank
        aten.bitwise_*.Tensor.bpte: *rank
        aten.pow.Tensor_Tensor.bpte: *rank
        "cadence.quantized_conv1d_*-departures.bpte": *padding
    simulator: &xt-run
      command: [xt-run, --turbo, --exit_with_target_code, "{program}", "{args}"]
  vision:
    family: vision
    toolchain: RJ-2025.5
    config: {name: XRC_Vision_110_AO_et_ci2, archive: {key: XRC_Vision_110_AO_et_ci2_linux.tgz}}
    cmake: {EXECUTORCH_VISION_OPT: ON, RUNNER_KERNELS: cadence_ops_lib;idma}
    broken:
      <<: *vision-faults
      operators: # with no process for each case, an abort ends the whole bundle
        <<: *vision-operators
        cadence.quantized_conv2d_nhwc-departures.bpte: *packed
        cadence.quantized_linear.bpte: *int16
        cadence.quantized_matmul.bpte: *int16
    simulator: *xt-run
  fusion_g3:
    disabled: its operators and the pinned nnlib disagree, so the runner does not link
    family: fusion_g3
    toolchain: RI-2022.9
    config: {name: XRC_FuG3_TYP_SPVFPU_et_c2, archive: {key: XRC_FuG3_TYP_SPVFPU_et_c2_linux.tgz}}
    cmake: {EXECUTORCH_FUSION_G3_OPT: ON, RUNNER_KERNELS: cadence_ops_lib;idma}
    simulator: *xt-run

x-torch: &torch | # the checkout's pin and index; install_requirements.sh would also build tokenizers
  version=$(python -c 'import torch_pin; print(torch_pin.TORCH_VERSION)')
  index=$(python -c 'import install_requirements as r; print(r.TORCH_URL_BASE)')
  pip install --no-compile pyyaml "torch==$version" --extra-index-url "$index/cpu"
x-ccache: &ccache | # in the container alone, where the job is root; a laptop can do without
  command -v ccache || test -z "${GITHUB_ACTIONS-}" || (apt-get -qq update && apt-get -qq install ccache)
x-export: &export | # with PYTHONPATH, all that exporting needs: no C++ build
  version=$(python -c 'import install_requirements as r; print(r.TORCHAO_NIGHTLY_VERSION)')
  index=$(python -c 'import install_requirements as r; print(r.TORCHAO_URL_BASE)')
  pip install --no-compile "torchao==$version" --extra-index-url "$index/cpu"
  pip install --no-compile flatbuffers numpy pandas ruamel.yaml tabulate
x-schemas: &schemas | # installing ExecuTorch would put them there
  cp schema/program.fbs schema/scalar_type.fbs exir/_serialize
  cp devtools/bundled_program/schema/*.fbs devtools/bundled_program/serialize
x-host: &host
  python: 3.12
  timeout: 90
x-pytest: &pytest
  <<: *host
  ignore: [ # a change to C++ reaches these jobs through cpu-build's runner
    /*, "!/conftest.py", "!/pytest.ini", "!/pyproject.toml", "!/install_utils.py", "!/schema/",
    "!/*/conftest.py", "!/*/__init__.py", "!/extension/**/__init__.py", "!/exir/", "!/devtools/",
    "!/backends/cadence/", "!/backends/test/*_builder.py", "!/backends/transforms/",
    "!/examples/cadence/", "!/extension/flat_tensor/", "!/extension/pytree/",
    "!/extension/llm/custom_ops/op_fallback.py", /exir/**/test*/, /devtools/**/test*/,
    /backends/transforms/test/, "!/exir/tests/models.py",
    "*.md", "*.c", "*.cpp", "*.h", CMakeLists.txt, BUCK, TARGETS, "*.bzl",
  ]
  needs: cpu-build
  runner: {variable: CADENCE_CI_TEST_RUNNER, default: ubuntu-24.04}
  submodules: [backends/cadence/utils/FACTO]
  env:
    PYTHONPATH: ..:backends/cadence/utils/FACTO
    FLATC_EXECUTABLE: $ENV{GEN_CI_ROOT}/cmake-out/third-party/flatc_ep/bin/flatc
    PYTEST_ADDOPTS: --reruns 2 --reruns-delay 1
  setup:
    - *torch
    - *export
    - *schemas
    - pip install --no-compile -r requirements-dev.txt beartype later parameterized pyre_extensions
x-licensed-build: &licensed-build
  cores: all # so a new core gets each of these stages, unless `except` names it
  except: [lx106, generic_host, hifi_host, vision_host]
  python: 3.12
  timeout: 90
  cache: {public: true} # its objects are built from open sources
  submodules: [
    third-party/flatbuffers, third-party/flatcc, third-party/gflags, third-party/json,
    third-party/googletest, backends/xnnpack/third-party/FXdiv, backends/cadence/utils/FACTO,
  ]
  setup: # the script clones nnlib, which vision does without, and installs FACTO
    - *ccache
    - *torch
    - test "$GEN_CI_CORE" = vision || backends/cadence/install_requirements.sh
x-runner-options: &runner-options # for gen-ci's runner, with the family's kernels
  CMAKE_BUILD_TYPE: Release
  EXECUTORCH_BUILD_CADENCE: ON
  EXECUTORCH_ENABLE_LOGGING: ON
  HAVE_FNMATCH_H: OFF
  PYTHON_EXECUTABLE: python3
  RUNNER_EXECUTORCH_SOURCE: $ENV{GEN_CI_ROOT}
  RUNNER_KERNELS: cadence_ops_lib
x-reach: &reach # the gaps that the sweep is known to have; any other fails the job
  generic:
    skipped: &dsp-only
      only other families list these operators: [
        aten.add.Scalar*, aten.atan2*, aten.bitwise*, aten.clamp*, aten.eq.Tensor*, aten.fmod*,
        aten.ge.*, aten.gt*, aten.le*, aten.lt*, aten.masked*, aten.maximum*, aten.minimum*,
        aten.mm*, aten.ne.*, aten.pow*, aten.remainder*, aten.sqrt*, aten.sub.Scalar*, aten.tanh*,
      ]
    unreached:
      its output format has no reference or documentation: cadence::roi_align_box_processor.out
    also: cmake-out/unlisted.yaml
    unlisted:
      only the sweep registers these kernels: [
        "*::_softmax_f32*", "*::avg_pool2d.*", "*::conv?d.*", "*::fully_connected.*", "*::idma_*",
        "*::linalg_svd.*", "*::quantized_add.out", "*::quantized_mul.out", "*::quantized_*_Scalar.*",
        "*::quantized_conv1d_n??.out", "*::quantized_embedding*", "*::quantized_max_pool2d_nchw.*",
        "*::quantized_softmax.*", "*::roi_align*", "*::rope*", "*::sdpa*", "*transposed_*",
        "*::where_Scalar.*",
      ]
      the passes emit these, and the sweep has stand-ins: ["*_nop.*", "*::flip.*", "*::squeeze_copy.*"]
  hifi:
    skipped:
      <<: &generic-only
        these need a kernel that no DSP family lists: [
          cadence._softmax*, cadence.avg*, "cadence.conv?d*", cadence.fully*, cadence.idma*,
          cadence.quantized_embedding*, cadence.quantized_mul*, cadence.quantized_softmax*,
          "*transposed*", cadence.rope*, cadence.sdpa*, cadence.where*, float_average*, float_cat*,
          float_choices*, float_convolution*, float_in_place*, float_lifetimes*, float_pads*,
          float_permutes_around*, float_repeats*, float_slices*, float_splits*, float_svd*,
          float_transfer*, float_vector*, int8_branches*, int8_depthwise*, int16_softmax*,
        ]
      hifi does not list these operators: [
        aten.add.Scalar*, aten.any*, aten.clamp.bpte, aten.empty*, aten.eq.Scalar*, aten.expand*,
        aten.logical*, aten.mul.Scalar*, aten.native_group*, aten.sqrt*, aten.sub.Scalar*, aten.sum*,
        cadence.quantized_add.*, cadence.quantized_add_Scalar*, "cadence.quantized_conv1d_n??.bpte",
        cadence.quantized_conv2d_depthwise*, cadence.quantized_max_pool2d.*, cadence.requantize*,
        int8_moved*, int8_residual*,
      ]
    unreached:
      the backend does not declare it in Python: cadence::quantized_relu_per_tensor.out
  vision:
    skipped:
      <<: [*dsp-only, *generic-only]
      vision does not list these operators: [
        aten.exp.*, aten.native_layer*, aten.neg*, "*quantize_per_tensor_*", cadence.quantized_add*,
        "*conv1d*", cadence.quantized_conv2d_depthwise*, "cadence.quantized_conv2d_n???.per*",
        "cadence.quantized_conv2d_n???_*", cadence.quantized_fully_connected_*,
        cadence.quantized_linear_*, cadence.quantized_matmul_*, cadence.quantized_max*,
        cadence.quantized_relu_*, audio*, image*, float_constants*, float_means*, float_permutes*,
        float_views*, int8_batch*, int8_fused*, int8_max*, int8_one*, int8_pointwise*,
        int8_residual*, int8_typed*, int16_image*,
      ]
    unreached:
      the backend does not declare them in Python: cadence::quantized_conv.*
  fusion_g3:
    skipped:
      <<: *generic-only
      fusion_g3 does not list these operators: [
        aten.any*, aten.atan2*, aten.bitwise*, aten.empty*, aten.eq*, aten.expand*, aten.fmod*,
        aten.ge*, aten.gt*, aten.le*, aten.logical*, aten.masked*, aten.max*, aten.minimum*, aten.mm*,
        aten.native_group*, aten.ne*, aten.pow*, aten.remainder*, aten.select*, aten.sum*,
        "*quantize_per_tensor_*", cadence.im2row*, cadence.quantized*, cadence.requantize*, attention*,
        audio*, image*, perceptron*, float_constants*, float_means*, float_permutes*, float_views*, int*,
      ]

stages:
  # Open stages, which run for every pull request that can affect them.

  cpu-build:
    <<: *host
    ignore: [
      /*, "!/CMakeLists.txt", "!/Test.cmake", "!/version.txt", "!/install_utils.py",
      "!/configurations/", "!/codegen/", "!/runtime/", "!/schema/", "!/third-party/", "!/tools/cmake/",
      "!/backends/cadence/CMakeLists.txt", "!/backends/cadence/aot/functions.yaml",
      "!/backends/cadence/generic/", "!/kernels/portable/", "!/kernels/prim_ops/",
      "!/devtools/CMakeLists.txt", "!/devtools/bundled_program/", "!/devtools/etdump/",
      "!/examples/devtools/example_runner/", "!/examples/portable/executor_runner/",
      "!/extension/data_loader/", "!/extension/evalue_util/", "!/extension/flat_tensor/",
      "!/extension/kernel_util/", "!/extension/runner_util/", "!/extension/tensor/",
      "!/extension/threadpool/", /tools/cmake/preset/, "!/tools/cmake/preset/default.cmake",
      test/, tests/, "!/runtime/**/test/", "*.md", BUCK, TARGETS, "*.bzl", "!build_variables.bzl",
    ]
    submodules: [
      third-party/flatbuffers, third-party/flatcc, third-party/gflags, third-party/json,
      backends/xnnpack/third-party/FXdiv, backends/xnnpack/third-party/cpuinfo,
      backends/xnnpack/third-party/pthreadpool,
    ]
    setup: [*ccache, *torch, "pip install 'cmake>=3.24,<4'"]
    run: backends/cadence/build_cadence_runner.sh
    artifacts: [cmake-out/backends/cadence/cadence_runner, cmake-out/third-party/flatc_ep/bin/flatc]

  cpu-test-aot:
    <<: *pytest
    run: python -m pytest backends/cadence/aot/tests -v -n auto --junitxml=junit/aot.xml
    junit: {files: junit/*.xml, at_least: 500}

  cpu-test-operators:
    <<: *pytest
    run: | # eight tests to a process: each export quadruples a global list, until memory runs out
      python -m pytest examples/cadence/operators --collect-only -q | grep :: |
        xargs -n 8 -P "$(nproc)" sh -c 'python -m pytest -v --junitxml="junit/$$.xml" "$@"' sh
    junit: {files: junit/*.xml, at_least: 300}

  dsp-headers: # each family's operators, against the headers of its pinned nnlib
    python: 3.12
    ignore: *unread
    submodules: [backends/cadence/utils/FACTO]
    setup:
      - bash "$GEN_CI_RUNNER/boards/sanitized-host/install.sh"
      - PIP_NO_DEPS=1 backends/cadence/install_requirements.sh
    run: >- # for hifi, this also holds the declarations of the models against those headers
      gen-ci audit --compile fusion_g3 --compile hifi --compile vision
      --compiler 'g++ -m32 -I backends/cadence/sweep/nnlib'

  export:
    python: 3.12
    ignore: [ # it reads no C++, so the base of a kernel's change needs no second export
      /*, "!/*/__init__.py", "!/install_utils.py", "!/exir/", "!/devtools/",
      "!/backends/cadence/aot/", "!/backends/cadence/sweep/", "!/backends/transforms/",
      "!/examples/models/*.py", "!/examples/models/toy_model/", "!/extension/export_util/",
      "!/extension/flat_tensor/", "!/extension/pytree/", "!/extension/llm/custom_ops/op_fallback.py",
      "!/backends/cadence/__init__.py", "!/extension/**/__init__.py", test/, tests/,
      "*.md", "*.c", "*.cpp", "*.h", CMakeLists.txt, BUCK, TARGETS, "*.bzl",
    ]
    env: {PYTHONPATH: ..} # imports the checkout as `executorch`
    setup: [*torch, *export]
    run:
      - *schemas
      - python "$GEN_CI_RUNNER/export_sweep.py" sweep
      - python -m examples.portable.scripts.export --model_name=add
    artifacts: [sweep, add.pte]

  open-build: &open-build
    cores: lx106
    python: 3.12
    submodules: [
      third-party/flatbuffers, third-party/flatcc, third-party/gflags, third-party/json,
      backends/xnnpack/third-party/FXdiv,
    ]
    setup: # building flatc would take as long as the kernels; its version must be the submodule's
      - *torch
      - pip install --no-deps --upgrade --target "$VIRTUAL_ENV/prebuilt" executorch==1.5.1
    cmake:
      env: {CFLAGS: -g1, CXXFLAGS: -g1} # line tables, for the profile
      source: $ENV{GEN_CI_RUNNER}
      toolchain_file: $ENV{GEN_CI_RUNNER}/boards/qemu-xtensa/toolchain.cmake
      options:
        <<: *runner-options
        EXECUTORCH_OPTIMIZE_SIZE: ON
        RUNNER_KERNELS: cadence_ops_lib;unlisted_ops_lib
        FLATC_EXECUTABLE: &flatc $ENV{VIRTUAL_ENV}/prebuilt/executorch/data/bin/flatc
    artifacts: [cmake-out/runner, cmake-out/unlisted.yaml]
    compare: true

  open-test:
    needs: [export, open-build]
    reach: *reach
    profile: true
    compare: true
    tests: &exact-tests
      operators:
        each: sweep/operators/*.bpte
        program: cmake-out/runner
        args: ["--model_path={each}", --atol=1e-5]
        timeout: 60
        expect: {tap: 1}
        broken:
          <<: &wrong-reference
            "*-reference_sign.bpte": the Python reference gives out_multiplier the wrong sign
            "*-reference_order.bpte": the Python reference joins the halves of the whole tensor
            "*-reference_default.bpte": the Python reference has another default than the schema
            "*-uneven_last.bpte": the export takes the output's size from the wrong dimensions
          cadence.quantized_relu-wide.bpte: the kernel holds input minus zero point in an int8
          cadence.quantized_conv2d_nchw.per_tensor-high_zero_point.bpte:
            the kernel aborts on a uint8 weight zero point above 127
      models: &models
        each: sweep/models/*.bpte
        program: cmake-out/runner
        args: ["--model_path={each}", --atol=1e-5, --steps=1]
        expect: {tap: 1}

  host-build: &host-build
    <<: *open-build
    cores: [hifi_host, vision_host]
    cmake:
      source: $ENV{GEN_CI_RUNNER}
      toolchain_file: $ENV{GEN_CI_RUNNER}/boards/sanitized-host/toolchain.cmake
      options:
        <<: *runner-options
        CMAKE_BUILD_TYPE: Debug
        FLATC_EXECUTABLE: *flatc
        RUNNER_DSP_MODELS: $ENV{GEN_CI_ROOT}/backends/cadence/sweep/nnlib
    artifacts: cmake-out/runner
    compare: false

  host-test:
    needs: [export, host-build]
    reach: *reach
    tests:
      operators: &dsp-operators # fixed-point arithmetic may round the other way, as whole models may
        <<: *models
        each: sweep/operators/*.bpte
        broken: *wrong-reference
      models: *models

  generic-host-build: # apart from host-build, since only this family has unlisted kernels
    <<: *host-build
    cores: generic_host
    artifacts: [cmake-out/runner, cmake-out/unlisted.yaml]

  generic-host-test:
    needs: [export, generic-host-build]
    reach: *reach
    tests: *exact-tests

  # Licensed stages.

  xtensa-build:
    <<: *licensed-build
    cmake:
      env: &bare-metal {CMAKE_GENERATOR: Unix Makefiles, CXXFLAGS: -fno-exceptions -fno-rtti}
      toolchain_file: backends/cadence/cadence.cmake
      targets: [cadence_executor_runner]
      options:
        <<: &cross-options
          CMAKE_BUILD_TYPE: Release
          EXECUTORCH_BUILD_CADENCE: ON
          EXECUTORCH_BUILD_PORTABLE_OPS: ON
          EXECUTORCH_BUILD_EXTENSION_RUNNER_UTIL: ON
          EXECUTORCH_ENABLE_LOGGING: ON
          EXECUTORCH_BUILD_CPUINFO: OFF
          EXECUTORCH_BUILD_DEVTOOLS: OFF
          EXECUTORCH_BUILD_EXECUTOR_RUNNER: OFF
          EXECUTORCH_BUILD_KERNELS_LLM: OFF
          EXECUTORCH_BUILD_PTHREADPOOL: OFF
          EXECUTORCH_USE_DL: OFF
          FLATCC_ALLOW_WERROR: OFF
          HAVE_FNMATCH_H: OFF
          PYTHON_EXECUTABLE: python3
        EXECUTORCH_BUILD_CADENCE_RUNNER: ON
    artifacts: [cmake-out/backends/cadence/cadence_executor_runner]

  sweep-build:
    <<: *licensed-build
    cmake:
      env: *bare-metal
      source: $ENV{GEN_CI_RUNNER}
      toolchain_file: backends/cadence/cadence.cmake
      options: *runner-options
    artifacts: cmake-out/runner

  iss-test:
    needs: [export, sweep-build, xtensa-build]
    reach: *reach
    tests:
      add:
        program: cmake-out/backends/cadence/cadence_executor_runner
        args: [--model_path=add.pte]
        timeout: 120
        expect:
          contains: [Model executed successfully]
          values: {equal: [2.0], pattern: '\] {3}(\S+)$'}
      operators: *dsp-operators
      models: *models

  op-tests: # a second configuration, because gtest needs exceptions and RTTI
    <<: *licensed-build
    except: [lx106, generic_host, hifi_host, vision_host, vision, fusion_g3] # only the hifi family has these tests
    cmake:
      env: {CMAKE_GENERATOR: Unix Makefiles}
      toolchain_file: backends/cadence/cadence.cmake
      targets: [cadence_hifi_op_tests]
      options: {<<: *cross-options, EXECUTORCH_BUILD_CADENCE_OP_TESTS: ON}
    tests:
      ops:
        program: cmake-out/backends/cadence/hifi/operators/tests/cadence_hifi_op_tests
        timeout: 1800
        expect: {gtest: 51}
