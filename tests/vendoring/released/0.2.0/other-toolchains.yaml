# Toolchains that are not Cadence's. Digests and commits here are placeholders.
name: Other toolchains
tool: git+https://example.org/gen-ci@1111111111111111111111111111111111111111
output: other-toolchains.yml
repository: acme/firmware
triggers: {schedule: 30 2 * * MON-FRI}
ignore: [/docs/]

toolchains:
  in-image:
    installed: /opt/dsp
    path: bin
    container:
      image: example.org/acme/dsp@sha256:2222222222222222222222222222222222222222222222222222222222222222
      username: acme-ci
      password_secret: REGISTRY_PASSWORD
  gcc:
    archive:
      url: https://example.org/gcc.tar.xz
      sha256: "3333333333333333333333333333333333333333333333333333333333333333"
    path: gcc/bin
  vendor:
    installed: {variable: VENDOR_HOME, default: /opt/vendor}
    path: bin
    secrets: VENDOR_ACTIVATION_CODE
    setup: vendor-licence activate "$VENDOR_ACTIVATION_CODE"

cores:
  dsp: {toolchain: in-image}
  m3-gcc: &m3
    toolchain: gcc
    simulator:
      command: [qemu-system-arm, -M, lm3s6965evb, -serial, "file:{uart}", -kernel, "{program}"]
      exits: false
  m3-vendor: {<<: *m3, toolchain: vendor}

stages:
  build:
    cores: all
    runner: {variable: BUILD_RUNNER, default: ubuntu-22.04}
    submodules: true
    cmake: {options: {SDK: 25.10}}
    artifacts: cmake-out/app.elf
  soak:
    needs: build
    cores: [m3-gcc, m3-vendor]
    nightly: true
    submodules: [third-party/unity, vendor/test data]
    timeout: 240
    tests:
      boot: {program: cmake-out/app.elf, expect: {contains: all good}}
