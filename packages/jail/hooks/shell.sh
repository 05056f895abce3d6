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
  case ${1-} in
    run) shift ;;
    init | lock | sync) echo "There is nothing to set up: Python has its packages already." && return ;;
    add)
      python3 - "${@:2}" <<'CHECK'
import importlib.metadata as installed, re, sys
for name in (re.match(r"[\w.-]*", one)[0] for one in sys.argv[1:] if one[:1].isalnum()):
    try:
        print(name, installed.version(name), "is there already.")
    except installed.PackageNotFoundError:
        sys.exit(f"error: No matching distribution found for {name}")
CHECK
      return
      ;;
    *) command uv "$@"; return ;;
  esac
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
