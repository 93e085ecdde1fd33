# shellcheck shell=bash
# What each stand-in for a Cadence tool checks first. Sets `tools`, the XtensaTools folder.

tools=$(cd "$(dirname "$(readlink -f "$0")")/.." && pwd -P)

refuse() {
  echo "${0##*/}: *ERROR* $*" >&2
  exit 1
}

params=${XTENSA_SYSTEM:-$tools/config}/${XTENSA_CORE:-default}-params
[[ -f $params ]] || refuse "there is no Xtensa core registered as $params"
declare -A param
while read -r key _ value; do
  [[ $key ]] && param[$key]=$value
done <"$params"
[[ ${param[install-prefix]-} == "$tools" ]] || refuse "install-prefix is not $tools"
[[ ${param[xtensa-tools]-} == "$tools/Tools" ]] || refuse "xtensa-tools is not $tools/Tools"
[[ -d ${param[config-prefix]-}/config ]] || refuse "config-prefix is not a core's folder"
[[ -f ${param[isa-dll]-} ]] || refuse "cannot load ${param[isa-dll]-the ISA}"

# A server, `port@host`, is taken at its word.
license=${XTENSAD_LICENSE_FILE:-${LM_LICENSE_FILE-}}
[[ $license =~ ^[0-9]+@ ]] || grep -qs '^FEATURE XT_STAND_IN ' -- "$license" ||
  refuse "Unable to get license from '$license'"
