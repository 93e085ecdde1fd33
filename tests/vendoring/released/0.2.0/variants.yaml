# Enough variants for batches, with further triggers and settings of jobs.
name: Variants
tool: ./third-party/gen-ci
output: variants.yml
repository: acme/firmware
ignore: [/docs/, /flags/]

triggers:
  tags: [v*]
  reviewed_tags: [ci/*]
  inputs:
    filter: {description: Which tests to run, default: all}
    level: {type: choice, options: [quick, full]}
  events:
    release: {types: published}
    pull_request: {types: [opened, synchronize, reopened, ready_for_review]}

toolchains:
  gcc: {installed: /usr}
  armclang: {installed: /opt/armclang, secrets: ARM_ACTIVATION_CODE}

cores: {m0: {}, m4: {runner: ubuntu-24.04-arm}}

stages:
  build:
    cores: all
    variants:
      cc: {gcc: {toolchain: gcc}, armclang: {toolchain: armclang}}
      opt: {O2: {cmake: {OPT: -O2}}, Os: {cmake: {OPT: "@flags/small.txt"}}}
      type: [f16, f32, q7, q15, q31, int4]
    except: [m0-armclang-*]
    permissions: {packages: read}
    cmake: {options: {TYPE: "$ENV{GEN_CI_VARIANT_TYPE}"}}
    artifacts: cmake-out/app.elf
  test:
    needs: build
    env: {FILTER: "${{ inputs.filter }}", LEVEL: "${{ inputs.level }}"}
    before:
      - {if: env.GEN_CI_VARIANT_TYPE == 'f16', run: tools/fetch-vectors}
    run: tools/test cmake-out/app.elf
