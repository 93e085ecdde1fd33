#!/usr/bin/env bash
# What a job runs as `ccache`. It gives the real one only those compilations whose every input it
# can put in the key, and whose only outputs are an object and its dependency file. The compiler
# gets all others, and also any that goes wrong on the way.
#
# It is a shell script because it starts once for each compilation. ccache.py sets it up.
set -o pipefail
shopt -s extglob

# Options that neither read a file that the preprocessor does not list, nor write one.
is_known() {
  case $1 in
    -Wa,* | -Wp,* | -m*/* | -mllvm | -mdynconfig* | -module*) return 1 ;;
    -[DUIOWLlm]* | -std?(lib)=* | -ansi | -pedantic* | -[sw] | -pipe | -pthread | -nostd* | -nostartfiles) ;;
    -isystem* | -iquote* | -idirafter* | -include | -imacros | --sysroot* | --target=*) ;;
    -g | -g[0-3] | -ggdb* | -gdwarf* | -gno-* | -gstrict-dwarf | --param* | --xtensa-core=*) ;;
    -fno-* | -f[Pp][Ii][CcEe] | -flto | -flto=* | -ffat-lto-objects | -fvisibility*) ;;
    -f@(function|data)-sections | -f@(file|debug|macro)-prefix-map=* | -fsanitize?(-recover)=*) ;;
    -f@(exceptions|rtti|permissive|common|freestanding|builtin|ms-extensions|openmp|wrapv)) ;;
    -f?(un)signed-@(char|bitfields) | -fshort-@(enums|wchar) | -fstrict-* | -fstack-protector*) ;;
    -f?(asynchronous-)unwind-tables | -fomit-frame-pointer | -fstack-clash-protection) ;;
    -f@(fast-math|single-precision-constant|unroll-loops|merge-constants|merge-all-constants)) ;;
    -f@(fp-contract|tls-model|cf-protection|template-depth|message-length|max-errors)=*) ;;
    -ftrivial-auto-var-init=*) ;;
    -falign-* | -finline* | -fdiagnostics-@(color*|show-option) | -fcolor-diagnostics) ;;
    *) return 1 ;;
  esac
}

# Sets `options` to the arguments that say what to compile and how, without those that name outputs.
read_arguments() {
  local sources=0 object=
  while (($#)); do
    case $1 in
      -c | -MP) ;;
      -o) object=$2 && shift ;;
      -MD | -MMD) lists_dependencies=yes ;;
      -MF | -MT | -MQ) shift ;;
      -M[FTQ]*) ;;
      -[DUI] | -isystem | -iquote | -idirafter | -include | -imacros | --sysroot | --param | -target)
        options+=("$1" "$2") && shift ;;
      -?(-)specs=*) options+=("$1") && has_specs=yes ;;
      -*) is_known "$1" && options+=("$1") || return ;;
      [!@]*.@(c|cc|cpp|cxx)) options+=("$1") && ((++sources)) ;;
      *) return 1 ;;
    esac
    shift
  done
  [[ $sources == 1 && $object != @(-|/dev/*) && ! $DEPENDENCIES_OUTPUT$SUNPRO_DEPENDENCIES ]]
}

# Prints the digests of a program and its libraries, which a job works out once. It fails for a
# script, which may do anything around the program that it calls.
identify() {
  local file magic digests
  file=$(type -P "$1") && LC_ALL=C read -r -n 4 magic <"$file" && [[ $magic == $'\x7fELF' ]] || return
  digests=$GEN_CI_CCACHE_FILES/program-$(stat -L -c %d-%i-%.9Z "$file") || return
  if [[ ! -e $digests ]]; then
    { echo "$file" && { ldd "$file" || true; } | sed -n 's/.* => \(.*\) (0x.*/\1/p'; } |
      xargs -d '\n' b2sum | cut -d ' ' -f 1 >"$work/digests" && mv "$work/digests" "$digests" || return
  fi
  echo "$(<"$digests")"
}

# Prints the commands that the compiler's driver would run, and what their programs are. They show
# the effect of specs files, of -march=native and of the driver's own variables.
describe_commands() {
  local plan line word found=
  identify "$compiler" && plan=$(TMPDIR=$work "$@" '-###' 2>&1) || return
  while IFS= read -r line; do
    [[ $line =~ ^\ (\"([^\"]+)\"|([^\ \(]+))\ (.*) ]] || continue
    found=yes line=${BASH_REMATCH[4]}
    identify "${BASH_REMATCH[2]}${BASH_REMATCH[3]}" || return
    for word in ${has_specs:+${line//\"/}}; do # a specs file can add any option
      case $word in
        [!-]* | -[oM]* | -quiet | -imulti* | -iprefix | -isysroot | -dumpdir | -dumpbase*) ;;
        --32 | --64 | --gdwarf* | --longcalls | --text-section-literals) ;;
        *) is_known "$word" || return ;;
      esac
    done
    while [[ $line =~ (.*)"$work"/[^\ \"]*(.*) ]]; do # the names of temporary files are random
      line=${BASH_REMATCH[1]}${BASH_REMATCH[2]}
    done
    echo "$line"
  done <<<"$plan"
  [[ $found ]]
}

# preprocess NAME OPTION... writes the text to $work/NAME, and the files read to $work/NAME.d.
preprocess() {
  "$compiler" "${options[@]}" -E -fpch-preprocess -MD -MT '' -MF "$work/$1.d" "${@:2}" >"$work/$1"
}

# ccache alone checks only the headers that were read last time, and so misses a new one that hides
# them. Here the preprocessor looks for them anew. It is much quicker if it expands no macros.
write_key() {
  echo "$GEN_CI_CCACHE_KEY $XTENSA_CORE $XTENSA_GNU_CONFIG $PWD"
  describe_commands "$@" || return
  { preprocess text -fdirectives-only || preprocess text; } 2>&1 || return # its warnings count too
  sed '1s/^[^:]*://; s/\\$//' "$work/text.d" | xargs b2sum
} >"$work/key" 2>/dev/null

# Nothing lists the clock, a precompiled header or what inline assembly includes. A result that rests
# on one is never stored, so a hit need not ask. `tr` joins the pieces of a string.
may_be_stored() {
  preprocess expanded -w -D__{DATE,TIME,TIMESTAMP}__=reads_the_clock &&
    cmp -s "$work/text.d" "$work/expanded.d" &&
    tr -d '"[:space:]' <"$work/expanded" >"$work/joined" || return
  LC_ALL=C grep -qiE 'reads_the_clock|pch_preprocess|\.incbin|\.include' "$work/joined"
  [[ $? == 1 ]]
} 2>/dev/null

# The user's settings say where the cache is and how large. None may change the command.
real_ccache() (
  unset CCACHE_{DISABLE,CC,HARDLINK,NOCPP2,NODIRECT,NODEPEND}
  export CCACHE_{BASEDIR,COMPILER,PATH,PREFIX_CPP}='' CCACHE_{NOHARDLINK,CPP2,DIRECT,DEPEND}=1
  export CCACHE_EXTRAFILES=$work/key:$work/text CCACHE_COMPILERCHECK=none
  # Every file of a clean job is new, and ccache would otherwise distrust it for that.
  export CCACHE_SLOPPINESS=include_file_mtime,include_file_ctime
  # With a dependency file to read, ccache does not run the preprocessor once more.
  [[ $lists_dependencies ]] || set -- "$@" -MD -MF "$work/unwanted.d"
  exec "$GEN_CI_CCACHE" "$@" 2>"$work/messages"
)

through_the_cache() {
  local compiler=$1 options=() lists_dependencies='' has_specs='' work outcome=1
  read_arguments "${@:2}" && work=$(mktemp -d "$GEN_CI_CCACHE_FILES/XXXXXX" 2>/dev/null) || return
  if write_key "$@"; then
    if CCACHE_PREFIX=false real_ccache "$@"; then # with `false` for a compiler, it only looks
      outcome=0 && echo hit >>"$GEN_CI_CCACHE_FILES/log"
    elif may_be_stored && CCACHE_PREFIX='' real_ccache "$@"; then
      outcome=0 && echo miss >>"$GEN_CI_CCACHE_FILES/log"
    fi
  fi
  [[ $outcome != 0 || ! -s $work/messages ]] || cat "$work/messages" >&2
  rm -rf "$work"
  return $outcome
}

if [[ $# == 0 || $1 == -* ]]; then # as in `ccache --show-stats`
  exec "${GEN_CI_CCACHE:-$(type -aP ccache | grep -v /ccache-launchers/ | head -n 1)}" "$@"
fi
while [[ $1 == [a-z]*([a-z_])=* ]]; do shift; done # settings, which ccache takes before the compiler
[[ $PWD != */CMakeFiles/CMakeScratch/* ]] || exec "$@" # CMake's checks have random names: none would hit
if [[ $CCACHE_DISABLE == except-through-gen-ci && -d $GEN_CI_CCACHE_FILES && " $* " == *" -c "* ]]; then
  set -f
  through_the_cache "$@" && exit
  echo miss >>"$GEN_CI_CCACHE_FILES/log"
fi
exec "$@"
