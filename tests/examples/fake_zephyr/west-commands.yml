west-commands:
  - file: commands.py
    commands:
      - {name: build, class: Build, help: builds an application for QEMU}
      - {name: packages, class: Packages, help: installs nothing}
      - {name: sdk, class: Sdk, help: installs nothing}
