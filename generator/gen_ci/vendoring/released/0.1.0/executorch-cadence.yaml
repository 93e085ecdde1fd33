# ExecuTorch's Cadence backend. Paths start at the top of an ExecuTorch checkout.
name: Cadence Build & Test
output: workflows_out/build-cadence-runner.yml
repository: pytorch/executorch
tool: ./third-party/gen-ci
runner: {variable: CADENCE_CI_RUNNER, default: ubuntu-24.04}

triggers:
  branches: [main, release/*]
  reviewed_tags: [ciflow/cadence/*, ciflow/nightly/*]
  schedule: 0 8 * * *

store: # names of CI variables, never their values
  environment: cadence
  variables: {role: CADENCE_CI_AWS_ROLE, region: CADENCE_CI_AWS_REGION, bucket: CADENCE_CI_S3_BUCKET}

layout:
  backend: backends/cadence
  examples: examples/cadence

ignore: [ # a pull request that changes only these needs no licensed job
  /backends/*/, "!/backends/cadence/",
  /examples/*/, "!/examples/portable/", "!/examples/models/*.py", "!/examples/models/toy_model/",
  /.github/, /docs/, /website/, /zephyr/, /extension/android/, /extension/apple/, "*.md",
]

toolchains:
  RI-2022.9:
    kind: xtensa
    archive: {key: XtensaTools_RI_2022_9_linux.tgz}
  RJ-2025.5:
    kind: xtensa
    archive: {key: XtensaTools_RJ_2025_5_linux.tgz}

cores:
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
    cmake: {EXECUTORCH_VISION_OPT: ON}
    simulator: *xt-run
  fusion_g3:
    disabled: its operators and the pinned nnlib disagree, so the runner does not link
    family: fusion_g3
    toolchain: RI-2022.9
    config: {name: XRC_FuG3_TYP_SPVFPU_et_c2, archive: {key: XRC_FuG3_TYP_SPVFPU_et_c2_linux.tgz}}
    cmake: {EXECUTORCH_FUSION_G3_OPT: ON}
    simulator: *xt-run

x-sources: &sources {python: 3.12, submodules: recursive, timeout: 90}
x-install: &install ./install_requirements.sh && pip install -e . --no-build-isolation
x-nnlib: &nnlib # cloned, not vendored; vision does without
  test "$GEN_CI_CORE" = vision || backends/cadence/install_requirements.sh

stages:
  cpu-build:
    <<: *sources
    setup: ./install_requirements.sh
    run: backends/cadence/build_cadence_runner.sh
    artifacts: [cmake-out/backends/cadence/cadence_runner]

  cpu-test:
    <<: *sources
    needs: cpu-build
    env:
      PYTHONPATH: $ENV{GEN_CI_ROOT}/backends/cadence/utils/FACTO
    setup:
      - *install
      - pip install beartype later pyre_extensions pytest-rerunfailures==15.1 pytest-xdist
    run:
      - python -m pytest backends/cadence/aot/tests -v -n auto --reruns 2 --reruns-delay 1
      - python -m pytest examples/cadence/operators -v -n auto --reruns 2 --reruns-delay 1

  add-model: # apart from the builds, so that it takes no licensed minutes
    <<: *sources
    setup: *install
    run: python -m examples.portable.scripts.export --model_name=add
    artifacts: [add.pte]

  xtensa-build:
    <<: *sources
    cores: all
    env: {CMAKE_GENERATOR: Unix Makefiles, CXXFLAGS: -fno-exceptions -fno-rtti}
    setup: [./install_requirements.sh, *nnlib]
    cmake:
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

  op-tests-build: # a second configuration, because gtest needs exceptions and RTTI
    <<: *sources
    cores: [hifi4]
    env: {CMAKE_GENERATOR: Unix Makefiles}
    setup: [./install_requirements.sh, *nnlib]
    cmake:
      toolchain_file: backends/cadence/cadence.cmake
      targets: [cadence_hifi_op_tests]
      options: {<<: *cross-options, EXECUTORCH_BUILD_CADENCE_OP_TESTS: ON}
    artifacts: [&op-tests cmake-out/backends/cadence/hifi/operators/tests/cadence_hifi_op_tests]

  iss-test:
    needs: [add-model, op-tests-build, xtensa-build]
    tests:
      add:
        program: cmake-out/backends/cadence/cadence_executor_runner
        args: [--model_path=add.pte]
        timeout: 120
        expect:
          contains: [Model executed successfully]
          values: {equal: [2.0], pattern: '\] {3}(\S+)$'}
      ops:
        cores: [hifi4]
        program: *op-tests
        timeout: 1800
        expect: {gtest: 51}
