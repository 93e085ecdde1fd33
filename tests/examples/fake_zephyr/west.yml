# Stands in for Zephyr's manifest. The example's filter must keep `cmsis` and drop `hal_other`,
# which does not exist.
manifest:
  remotes: [{name: upstream, url-base: "https://github.com/zephyrproject-rtos"}]
  defaults: {remote: upstream, revision: v4.4.0}
  projects:
    - {name: cmsis, repo-path: zephyr, path: modules/hal/cmsis}
    - {name: hal_other}
  self: {path: zephyr, west-commands: west-commands.yml}
