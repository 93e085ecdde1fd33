# ExecuTorch on the DSP of NXP's i.MX RT600. Paths start at the top of an ExecuTorch checkout.
name: RT600
tool: ./third-party/gen-ci
root: . # this folder stands for a repository
repository: pytorch/executorch

store:
  variables: {role: RT600_CI_AWS_ROLE, region: RT600_CI_AWS_REGION, bucket: RT600_CI_S3_BUCKET}

layout: {backend: backends/cadence}

toolchains:
  RI-2023.11:
    kind: xtensa
    archive: {key: XtensaTools_RI_2023_11_linux.tgz}

x-hifi4: &hifi4
  family: hifi
  toolchain: RI-2023.11
  config: {name: nxp_rt600_RI23_11_newlib, archive: {key: nxp_rt600_RI23_11_newlib_linux.tgz}}

cores:
  rt600: # the image for the board, linked with the SDK's linker package
    <<: *hifi4
    archives:
      MCUXPRESSO_SDK: {key: SDK_25_12_00_EVK-MIMXRT685.zip}
    cmake:
      CMAKE_EXE_LINKER_FLAGS: -mlsp=$ENV{MCUXPRESSO_SDK}/devices/MIMXRT685S/xtensa/min-rt
    memory:
      sram: {origin: 0x200000, size: 2560KiB, reserve: {stack: 32KiB, heap: 64KiB}}
      uncached: {origin: 0x20060000, size: 64KiB}
      dtcm: {origin: 0x24000000, size: 64KiB}
      itcm: {origin: 0x24020000, size: 64KiB}
  rt600-iss: # the same build with the compiler's default package, because min-rt has no console
    <<: *hifi4
    simulator:
      command: [xt-run, --mem_model, --exit_with_target_code, "{program}"]
  fusion_g3: {family: fusion_g3, disabled: not on this board} # so its faults do not fail the audit

x-torch: &torch | # the checkout's pin and index; install_requirements.sh would also build tokenizers
  version=$(python -c 'import torch_pin; print(torch_pin.TORCH_VERSION)')
  index=$(python -c 'import install_requirements as r; print(r.TORCH_URL_BASE)')
  pip install --no-compile pyyaml "torch==$version" --extra-index-url "$index/cpu"

stages:
  model:
    python: 3.12
    env: {PYTHONPATH: ..} # imports the checkout as `executorch`; exporting needs no C++ build
    setup:
      - *torch
      - pip install --no-compile flatbuffers numpy ruamel.yaml tabulate
      - cp schema/program.fbs schema/scalar_type.fbs exir/_serialize
    run: python -m examples.portable.scripts.export --model_name=add
    artifacts: add.pte

  build:
    needs: model
    cores: [rt600, rt600-iss]
    python: 3.12
    timeout: 90
    submodules: [
      third-party/flatbuffers, third-party/flatcc, third-party/gflags, third-party/json,
      backends/xnnpack/third-party/FXdiv, backends/cadence/utils/FACTO,
    ]
    setup: [*torch, backends/cadence/install_requirements.sh] # clones nnlib and installs FACTO
    cmake:
      env: {CMAKE_GENERATOR: Unix Makefiles, CXXFLAGS: -fno-exceptions -fno-rtti}
      source: $ENV{GEN_CI_RUNNER}
      toolchain_file: backends/cadence/cadence.cmake
      models: add.pte # the whole kernel library does not fit, so register only what this needs
      options:
        CMAKE_BUILD_TYPE: Release
        EXECUTORCH_BUILD_CADENCE: ON
        EXECUTORCH_NNLIB_OPT: ON
        HAVE_FNMATCH_H: OFF
        PYTHON_EXECUTABLE: python3
        RUNNER_EXECUTORCH_SOURCE: $ENV{GEN_CI_ROOT}
        RUNNER_KERNELS: cadence_ops_lib
        RUNNER_METHOD_POOL: 262144
        RUNNER_MODEL: $ENV{GEN_CI_ROOT}/add.pte
    artifacts: cmake-out/runner
    compare: true

  iss-test:
    needs: build
    cores: rt600-iss
    compare: true
    tests:
      add:
        program: cmake-out/runner
        expect: {contains: Model executed successfully, values: {equal: 2.0}}
