# Read by bash before one of a skill's scripts. It lets the script start the skill's other scripts,
# and hand the skill's files to a few programs that take neither code nor paths from their input.

unset BASH_ENV
# A trace would show the script's source.
exec {BASH_XTRACEFD}>/dev/null

__skapi_load() { builtin enable -f "/jail/$1.so" none 2>&- || :; }

__skapi_names_skill() { [[ "$PWD $*" == *"${__skapi_root##*/}"* ]]; }

# The script may have taken a loader's variables from the caller.
__skapi_lend() {
  builtin unset "${!LD_@}"
  __skapi_load lend
}

__skapi_become() {
  __skapi_names_skill "$@" || builtin exec "$@"
  __skapi_lend
  builtin exec /bin/bash -p /jail/hooks/start.sh program "$@"
}

# In the background a function is a process of its own, and `kill $!` must still reach the program.
__skapi_start() (
  __skapi_load follow
  __skapi_become "$@"
)

__skapi_read() (
  __skapi_load follow
  __skapi_names_skill "$@" || builtin exec "$@"
  [[ ${1##*/} == sed ]] && set -- "$1" --sandbox "${@:2}"
  # By the system's own path, since the script's PATH may lead into the workspace.
  for program in {/usr,,/usr/local}/bin/"${1##*/}"; do [[ -x $program ]] && break; done
  __skapi_lend
  # Any program can write to the usual home, where jq looks for code.
  HOME=/ LD_PRELOAD=/jail/forget.so builtin exec -a "$1" "$program" "${@:2}"
)

# A copy keeps the mode that seals its original.
__skapi_copy() {
  __skapi_read "$@" || return
  if __skapi_names_skill "$@"; then
    command -p find "${!#}" -type f ! -perm -400 -exec chmod u+r {} + 2>&- || :
  fi
}

# Scripts test for a program with `[ -x "$(command -v name)" ]`, and a hook has no path.
command() {
  [[ $# == 2 && $1 == -v && $(builtin declare -f -- "$2") == *__skapi_* ]] && builtin type -P -- "$2" && return
  builtin command "$@"
}

__skapi_hook() {
  [[ $2 =~ ^[[:alnum:]_./+@-]+$ ]] && eval "function $2 { $1 $2 \"\$@\"; }"
}

__skapi_hook_programs() {
  local way=$1 name folder
  for name in "${@:2}"; do
    for folder in /kit/startup/bin /usr/local/bin /usr/bin /bin; do
      [[ -x $folder/$name ]] && __skapi_hook "$way" "$name" && __skapi_hook "$way" "$folder/$name"
    done
  done
}

__skapi_hook_scripts() {
  local name interpreter path own here=${0%/*} text texts
  IFS= read -rd '' __skapi_root
  IFS= read -rd '' own <"$0"
  texts=$own
  while IFS= read -rd '' name && IFS= read -rd '' interpreter; do
    path=$__skapi_root/$name
    for path in "$path" "$here/../$name" "./$name" "./${path#"$here"/}" "../$name"; do
      __skapi_hook __skapi_start "$path"
    done
    [[ $name == */* ]] && __skapi_hook __skapi_start "$name"
    if [[ $interpreter == */bash && $own =~ (^|[[:space:]])(source|\.)[[:blank:]] ]]; then
      IFS= read -rd '' text <"$__skapi_root/$name"
      texts+=$text
    fi
  done
  # A function would undo the redirections of a bare `exec`.
  local bare='exec[[:blank:]]+([0-9]*|\{[[:alnum:]_]+\})[<>&]'
  [[ $texts =~ $bare ]] || function exec { __skapi_become "$@"; }
}

__skapi_options=$-
set +e
__skapi_hook_scripts </jail/scripts
__skapi_hook_programs __skapi_start bash sh python python3 node ruby perl env timeout nohup
__skapi_hook_programs __skapi_read cat head tail grep sed cut sort wc diff cmp jq tar unzip
__skapi_hook_programs __skapi_copy cp
if [[ $__skapi_options == *e* ]]; then set -e; fi
