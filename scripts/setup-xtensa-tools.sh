# shellcheck shell=bash
# Usage: source scripts/setup-xtensa-tools.sh CORE [-f MATRIX]
#
# Installs the core's toolchain and leaves this shell, bash or zsh, ready for ExecuTorch's own build
# scripts. The matrix is ./matrix.yaml, or else this checkout's. No shell option changes.

_gen_ci_fetch() {
  unset -f _gen_ci_fetch
  local root program matrix=matrix.yaml exports
  root=$(CDPATH='' cd -- "$(dirname -- "$1")/.." >/dev/null && pwd) || return
  shift
  [[ -e $matrix ]] || matrix=$root/matrix.yaml
  case " $*" in
  *" -f"* | *" --file"*) ;;
  *) set -- -f "$matrix" "$@" ;;
  esac
  program=$root/.venv/bin/gen-ci
  [[ -x $program ]] || program=$(command -v gen-ci) || {
    echo "gen-ci is not installed: run $root/scripts/setup" >&2
    return 3
  }
  exports=$("$program" fetch "$@") || return
  case $exports in
  usage:*) echo "$exports" ;;
  *) eval "$exports" ;;
  esac
}

if [[ ${BASH_SOURCE[0]-} == "$0" ]]; then
  echo "this script sets variables, so it must be sourced: source $0 CORE" >&2
  exit 2
fi
_gen_ci_fetch "${BASH_SOURCE[0]:-$0}" "$@"
