# ExecuTorch as a Zephyr module, on Arm's Corstone-300 simulator. Paths start at the top of an
# ExecuTorch checkout, whose zephyr/README.md and hello-executorch sample give the commands.
name: Zephyr
tool: ./third-party/gen-ci

cores:
  cortex-m55:
    env:
      FVP: $ENV{GEN_CI_ROOT}/examples/arm/arm-scratch/FVP-corstone300
    simulator:
      exits: false # Zephyr idles after main returns
      command: [
        env, "LD_LIBRARY_PATH=$ENV{FVP}/python/lib:$ENV{FVP}/models/Linux64_GCC-9.3",
        "$ENV{FVP}/models/Linux64_GCC-9.3/FVP_Corstone_SSE-300_Ethos-U55", -a, "{program}",
        -C, mps3_board.visualisation.disable-visualisation=1,
        -C, mps3_board.telnetterminal0.start_telnet=0,
        -C, mps3_board.uart0.unbuffered_output=1,
        -C, "mps3_board.uart0.out_file={uart}",
      ]

stages:
  hello-executorch:
    cores: all
    python: 3.12
    submodules: recursive
    timeout: 120
    env:
      WORKSPACE: $ENV{GEN_CI_ROOT}/gen-ci-out/west
    setup:
      - hash ccache 2>/dev/null || { sudo apt-get update && sudo apt-get install --yes ccache; }
      - python -m pip install --quiet west "cmake<4" pyelftools ninja jsonschema
      - |
        test -d "$WORKSPACE/.west" || west init --manifest-rev v4.4.0 "$WORKSPACE"
        cd "$WORKSPACE"
        west config manifest.project-filter -- '-.*,+cmsis,+cmsis_6,+cmsis-nn,+hal_ethos_u'
        west update
        west packages pip --install
        west sdk install --gnu-toolchains arm-zephyr-eabi
      - ./install_executorch.sh
      - examples/arm/setup.sh --i-agree-to-the-contained-eula # read Arm's licence for the FVP first
    run:
      - >-
        python -m backends.arm.scripts.aot_arm_compiler --quantize --target=cortex-m55
        --model_name=zephyr/samples/hello-executorch/models/add.py --output="$WORKSPACE/add.pte"
      - >-
        cd "$WORKSPACE" &&
        west build -b mps3/corstone300/fvp "$GEN_CI_ROOT/zephyr/samples/hello-executorch" --
        -DEXTRA_ZEPHYR_MODULES="$GEN_CI_ROOT" -DET_PTE_FILE_PATH="$WORKSPACE/add.pte"
    tests:
      add:
        program: gen-ci-out/west/build/zephyr/zephyr.elf
        timeout: 120
        expect:
          contains: "SUCCESS: Program complete"
          values: # x + x on five ones, within one step of int8
            {equal: [2.0, 2.0, 2.0, 2.0, 2.0], pattern: '\[\d+\] = (\S+)', tolerance: 0.01}
