# Read by the shell before a model's command. It goes to the folder where the last command ended,
# and writes down where this one does.

trap "{ pwd -P >|$(printf %q "$SKAPI_REPORT") || :; } 2>/dev/null" EXIT
if ! cd -- "$SKAPI_FOLDER" 2>/dev/null; then
  # A command that was meant for another folder could do harm in this one.
  echo "This was not run, since its folder $SKAPI_FOLDER is gone. The current folder is now $PWD." >&2
  exit 1
fi
unset BASH_ENV OLDPWD SKAPI_FOLDER SKAPI_REPORT
