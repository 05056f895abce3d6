# The one place where a new program keeps the right to read the skill. The kernel takes that right
# away at every other start, so a hook that misses one costs the program its files and nothing more.
#
#   start.sh first COMMAND...    the script that was asked for, after its interpreter
#   start.sh program COMMAND...  whatever a script starts that names one of the skill's files
#   start.sh worker COMMAND...   a Python script's own worker process

mode=$1
shift
[[ $mode == first ]] && exec 2>&8 8>&-

load() { enable -f "/jail/$1.so" none 2>&-; }
load forget

declare -A interpreters
{
  IFS= read -rd '' root
  while IFS= read -rd '' name && IFS= read -rd '' path; do interpreters[$name]=$path; done
} </jail/scripts

# With no expansion and no operator in it, a shell would only split it into words.
PLAIN=$'^[^][$`;|&<>(){}*?~#\\\n]+$'
INTERPRETER='^(python[0-9.]*|node|bash|sh|ruby|perl)$'
HARMLESS='^(-[uBOex]+|--(no-warnings|enable-source-maps|disable-sigusr1|experimental-[a-z-]+))$'
NODE_HOOK=--require=/jail/hooks/node.cjs
wrappers=()

# A script may have taken its variables from the caller, and these would load the caller's code.
set_variables() {
  local folder folders kept=/kit/startup
  export SKAPI_PACKAGES=/kit/packages PYTHONNOUSERSITE=1 NODE_PATH=/node_modules
  unset BASH_ENV PS4 GCONV_PATH NODE_OPTIONS PERL5{OPT,LIB} RUBY{OPT,LIB} PYTHON{HOME,INSPECT,WARNINGS}
  IFS=: read -ra folders <<<"$PYTHONPATH"
  for folder in "${folders[@]}"; do [[ $folder == "$root"* ]] && kept+=:$folder; done
  export PYTHONPATH=$kept:/skill:/kit/packages
}

become() {
  local interpreter=$1
  shift
  set_variables
  load lend
  ((${#wrappers[@]})) && exec "${wrappers[@]}" /bin/bash -p "$0" program "$script" "${arguments[@]}"
  case ${interpreter##*/} in
  bash) export BASH_ENV=/jail/hooks/bash.sh ;;
  # That signal opens a debugger, through which any program could run code in the script.
  node*) set -- --disable-sigusr1 "$NODE_HOOK" "$@" ;;
  esac
  LD_PRELOAD=/jail/forget.so exec "$interpreter" "$@"
}

# Returns only if the command is not one of the skill's scripts.
become_script() {
  local program=${1##*/} options=()
  if [[ $program == env ]]; then
    shift
    # Set here, one of them could replace a variable of this script's.
    while [[ $1 =~ ^[A-Za-z_][A-Za-z0-9_]*= && $1 != LD_* ]]; do
      wrappers+=(/usr/bin/env "$1")
      shift
    done
  elif [[ $program == timeout && $2 =~ ^[0-9.]+[smhd]?$ ]]; then
    wrappers+=(/usr/bin/timeout "$2")
    shift 2
  elif [[ $program == nohup ]]; then
    trap '' HUP
    shift
  elif [[ $program =~ ^(ba)?sh$ && $2 == -c && $# == 3 && $3 =~ $PLAIN ]]; then
    eval "set -- env $3" 2>&- || return
  else
    if [[ $program =~ $INTERPRETER ]]; then
      shift
      while [[ $1 =~ $HARMLESS || $1 == "$NODE_HOOK" ]]; do options+=("$1") && shift; done
    elif [[ $1 != */* ]]; then
      set -- "$(type -P -- "$1")" "${@:2}"
    fi
    script=$(command -p realpath -e -- "$1" 2>&-) && [[ $script == "$root"/* ]] || return
    arguments=("${@:2}")
    local interpreter=${interpreters[${script#"$root"/}]}
    [[ $interpreter ]] && become "$interpreter" "${options[@]}" "$script" "${arguments[@]}"
    return
  fi
  (($#)) && become_script "$@"
}

[[ $mode == worker ]] && become "$@"
[[ $mode == first ]] && become_script "${@:2}"
become_script "$@"
exec -- "$@"
