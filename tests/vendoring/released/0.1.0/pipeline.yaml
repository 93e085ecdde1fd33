# The shape of ExecuTorch's Cadence pipeline, small enough to run anywhere with no licence.
name: Pipeline
tool: ./third-party/gen-ci
repository: example/pipeline

store: # without these variables, the jobs of lx106-vendor are skipped
  variables: {role: STORE_ROLE, region: STORE_REGION, bucket: STORE_BUCKET}

layout: {backend: backends/dsp}

toolchains:
  debian:
    setup: |
      command -v xtensa-lx106-elf-gcc && command -v qemu-system-xtensa && exit
      sudo apt-get update
      sudo apt-get install --yes gcc-xtensa-lx106 picolibc-xtensa-lx106-elf qemu-system-misc
  vendor: # the same compiler and QEMU, which gen-ci's tests pack in the shape of Cadence's archives
    kind: xtensa
    archive: {key: XtensaTools_RI_2022_9_linux.tgz}

cores:
  lx106:
    family: lx106
    toolchain: debian
    simulator:
      command: [qemu-system-xtensa, -M, sim, -cpu, lx106, -nodefaults, -display, none,
                -semihosting-config, "enable=on,arg={program},arg={args}", -kernel, "{program}"]
    memory: &memory
      rom: {origin: 0x50000000, size: 4KiB}
      ram: {origin: 0x60000000, size: 64KiB, reserve: {stack: 8KiB}}
  lx106-vendor:
    family: lx106
    toolchain: vendor
    config: {name: hifi4_ss_spfpu_7_et_ci2, archive: {key: hifi4_ss_spfpu_7_et_ci2_linux.tgz}}
    simulator:
      command: [xt-run, --turbo, --exit_with_target_code, "{program}", "{args}"]
    memory: *memory

x-executorch: &executorch # the runtime's headers and libraries, without torch, for any Python
  setup: |
    test -d gen-ci-out/wheel/executorch ||
      python3 -m pip install --quiet --no-deps --no-compile --python-version 3.11 \
        --target gen-ci-out/wheel executorch==1.5.1
  env:
    LD_LIBRARY_PATH: $ENV{GEN_CI_ROOT}/gen-ci-out/wheel/executorch/lib

stages:
  cpu-build:
    <<: *executorch
    cmake:
      source: $ENV{GEN_CI_RUNNER}
      options: {CMAKE_PREFIX_PATH: "$ENV{GEN_CI_ROOT}/gen-ci-out/wheel/executorch"}
    artifacts: cmake-out/runner

  cpu-test:
    <<: *executorch
    needs: cpu-build
    tests:
      add:
        program: cmake-out/runner
        args: --model_path=models/add.pte
        expect: {contains: Model executed successfully, values: {equal: 2.0}}

  xtensa-build:
    cores: all
    cmake:
      toolchain_file: $ENV{GEN_CI_RUNNER}/boards/qemu-xtensa/toolchain.cmake
      options: {CMAKE_BUILD_TYPE: MinSizeRel}
    artifacts: cmake-out/run_kernel

  iss-test:
    needs: xtensa-build
    tests: # the arguments are an operator and two tensors, with `/` between channels
      add:
        program: cmake-out/run_kernel
        args: [dsp::add.out, 3 -7 100 -100, 4 2 100 -100]
        timeout: 30
        expect: {values: {equal: [7, -5, 127, -128]}}
      depthwise-conv1d:
        program: cmake-out/run_kernel
        args: [dsp::depthwise_conv1d.out, 1 2 4 8 / 10 20 30 40, 1 0 -1 / 1 2 2]
        timeout: 30
        expect: {values: {equal: [-3, -6, 110, 127]}}
