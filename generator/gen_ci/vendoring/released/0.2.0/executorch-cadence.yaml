# ExecuTorch's Cadence backend. Paths start at the top of an ExecuTorch checkout.
name: Cadence Build & Test
output: workflows_out/build-cadence-runner.yml
repository: pytorch/executorch
tool: ./third-party/gen-ci
runner: {variable: CADENCE_CI_RUNNER, default: ubuntu-24.04}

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

ignore: &unread [ # a pull request that changes only these needs no core's job
  /backends/*/, "!/backends/cadence/",
  /examples/*/, "!/examples/portable/", "!/examples/models/*.py", "!/examples/models/toy_model/",
  /.github/, /docs/, /website/, /zephyr/, /extension/android/, /extension/apple/, "*.md",
]

x-debian: &debian # has the open toolchain's packages and a host compiler, whatever the runner has
  buildpack-deps:bookworm@sha256:88c9154b6b438be20b616e2e74c158cfd79feafc6bcf1d9a3b47874b38c91992

toolchains:
  open: # Debian's Xtensa compiler and QEMU, which need no licence
    container: *debian
    setup: bash "$GEN_CI_RUNNER/boards/qemu-xtensa/install.sh"
  RI-2022.9:
    kind: xtensa
    container: *debian
    archive: {key: XtensaTools_RI_2022_9_linux.tgz}
  RJ-2025.5:
    kind: xtensa
    container: *debian
    archive: {key: XtensaTools_RJ_2025_5_linux.tgz}

cores:
  lx106:
    family: generic
    toolchain: open
    simulator:
      command: [qemu-system-xtensa, -M, sim, -cpu, lx106, -nodefaults, -display, none,
                -icount, "shift=5,sleep=off", # the board's clock then counts instructions
                -semihosting-config, "enable=on,arg={program},arg={args}", -kernel, "{program}"]
  hifi4:
    family: hifi
    toolchain: RI-2022.9
    config: {name: hifi4_ss_spfpu_7_et_ci2, archive: {key: hifi4_ss_spfpu_7_et_ci2_linux.tgz}}
    cmake: {EXECUTORCH_NNLIB_OPT: ON}
    simulator: &xt-run
      command: [xt-run, --turbo, --exit_with_target_code, "{program}", "{args}"]
  vision:
    family: vision
    toolchain: RJ-2025.5
    config: {name: XRC_Vision_110_AO_et_ci2, archive: {key: XRC_Vision_110_AO_et_ci2_linux.tgz}}
    cmake: {EXECUTORCH_VISION_OPT: ON, RUNNER_KERNELS: cadence_ops_lib;idma}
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
  pip install pyyaml "torch==$version" --extra-index-url "$index/cpu"
x-ccache: &ccache | # in the container alone, where the job is root; a laptop can do without
  command -v ccache || test -z "${GITHUB_ACTIONS-}" || (apt-get -qq update && apt-get -qq install ccache)
x-export: &export | # with PYTHONPATH, all that exporting needs: no C++ build
  version=$(python -c 'import install_requirements as r; print(r.TORCHAO_NIGHTLY_VERSION)')
  index=$(python -c 'import install_requirements as r; print(r.TORCHAO_URL_BASE)')
  pip install "torchao==$version" --extra-index-url "$index/cpu"
  pip install flatbuffers numpy pandas ruamel.yaml tabulate
x-schemas: &schemas | # installing ExecuTorch would put them there
  cp schema/program.fbs schema/scalar_type.fbs exir/_serialize
  cp devtools/bundled_program/schema/*.fbs devtools/bundled_program/serialize
x-host: &host
  container: *debian
  python: 3.12
  timeout: 90
  ignore: [/.github/, /docs/, /website/, /zephyr/, "*.md"]
x-pytest: &pytest
  <<: *host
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
    - pip install -r requirements-dev.txt beartype later parameterized pyre_extensions
x-licensed-build: &licensed-build
  cores: all # so a new core gets each of these stages, unless `except` names it
  except: lx106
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

stages:
  # Open stages, which run for every pull request that can affect them.

  cpu-build:
    <<: *host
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
    container: *debian
    ignore: *unread
    submodules: [backends/cadence/utils/FACTO]
    setup: PIP_NO_DEPS=1 backends/cadence/install_requirements.sh
    run: gen-ci audit --compile fusion_g3 --compile vision

  export:
    python: 3.12
    ignore: [ # it reads no C++, so the base of a kernel's change needs no second export
      /backends/*/, "!/backends/cadence/",
      /examples/*/, "!/examples/portable/", "!/examples/models/*.py", "!/examples/models/toy_model/",
      /.github/, /docs/, /website/, /zephyr/, /extension/android/, /extension/apple/, "*.md",
      "*.c", "*.cpp", "*.h",
    ]
    env: {PYTHONPATH: ..} # imports the checkout as `executorch`
    setup: [*torch, *export]
    run:
      - *schemas
      - python "$GEN_CI_RUNNER/export_sweep.py" sweep
      - python -m examples.portable.scripts.export --model_name=add
    artifacts: [sweep, add.pte]

  open-build:
    cores: lx106
    python: 3.12
    submodules: [
      third-party/flatbuffers, third-party/flatcc, third-party/gflags, third-party/json,
      backends/xnnpack/third-party/FXdiv,
    ]
    setup: # building flatc would take as long as the kernels; its version must be the submodule's
      - *torch
      - pip install --no-deps --upgrade --target "$VIRTUAL_ENV/wheel" executorch==1.5.1
    cmake:
      source: $ENV{GEN_CI_RUNNER}
      toolchain_file: $ENV{GEN_CI_RUNNER}/boards/qemu-xtensa/toolchain.cmake
      options:
        <<: *runner-options
        EXECUTORCH_OPTIMIZE_SIZE: ON
        FLATC_EXECUTABLE: $ENV{VIRTUAL_ENV}/wheel/executorch/data/bin/flatc
    artifacts: cmake-out/runner
    compare: true

  open-test:
    needs: [export, open-build]
    compare: true
    tests:
      operators:
        each: sweep/operators/*.bpte
        program: cmake-out/runner
        args: ["--model_path={each}", --atol=1e-5]
        timeout: 60
        expect: {tap: 1}
        broken:
          <<: &wrong-reference
            "*-reference_sign.bpte": the Python reference gives out_multiplier the wrong sign
          cadence.quantized_relu-wide.bpte: the kernel holds input minus zero point in an int8
          cadence.quantized_conv2d_nchw.per_tensor-high_zero_point.bpte:
            the kernel aborts on a uint8 weight zero point above 127
      models: &models
        each: sweep/models/*.bpte
        program: cmake-out/runner
        args: ["--model_path={each}", --atol=1e-5, --steps=1]
        expect: {tap: 1}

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
    tests:
      add:
        program: cmake-out/backends/cadence/cadence_executor_runner
        args: [--model_path=add.pte]
        timeout: 120
        expect:
          contains: [Model executed successfully]
          values: {equal: [2.0], pattern: '\] {3}(\S+)$'}
      operators: # a DSP's fixed-point arithmetic may round the other way, as whole models may
        <<: *models
        each: sweep/operators/*.bpte
        broken: *wrong-reference
      models: *models

  op-tests: # a second configuration, because gtest needs exceptions and RTTI
    <<: *licensed-build
    except: [lx106, vision, fusion_g3] # only the hifi family has these tests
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
