# Read by the shell before a model's command. It goes to the folder where the last command ended,
# and writes down where this one does.

trap "{ pwd -P >|$(printf %q "$SKAPI_REPORT") || :; } 2>/dev/null" EXIT
if ! cd -- "$SKAPI_FOLDER" 2>/dev/null; then
  # A command that was meant for another folder could do harm in this one.
  echo "This was not run, since its folder $SKAPI_FOLDER is gone. The current folder is now $PWD." >&2
  exit 1
fi
unset BASH_ENV OLDPWD SKAPI_FOLDER SKAPI_REPORT

# Skills often say `uv run`, which is only a way to Python with some packages, and those are here.
uv() {
  if [[ ${1-} != run ]]; then
    command uv "$@"
    return
  fi
  shift
  while [[ ${1-} == -* ]]; do
    case $1 in
      --with | -w | --with-requirements | --python | -p) shift 2 || return ;;
      --with=* | --python=* | --quiet | -q | --no-project | --isolated | --script | --) shift ;;
      *) echo "uv run takes no $1 here. Use python3." >&2 && return 2 ;;
    esac
  done
  if [[ ${1-} == *.py ]]; then python3 "$@"; else "$@"; fi
}
export -f uv
