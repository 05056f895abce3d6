# Sourced by the scripts of a checkout, with $root set. It finds or fetches Node, pnpm and the
# dependencies. When all are there it costs a millisecond or two, since every command pays it.

NODE_VERSION=24.24.0
PNPM_VERSION=12.26.0
tools=$root/.toolchain/node_modules/.bin

say() { printf 'skapi: %s\n' "$*" >&2; }

# Installers never touch standard input or output: those belong to the user's command.
fetch_tool() {
  command -v npm >/dev/null || { say "npm is needed to fetch $1. Install Node 24."; exit 1; }
  mkdir -p "$root/.toolchain" || exit 1
  [ -f "$root/.toolchain/package.json" ] || echo '{ "private": true }' >"$root/.toolchain/package.json"
  npm install --prefix "$root/.toolchain" --global=false --ignore-scripts=false --save-exact \
    --no-audit --no-fund --loglevel=error "$1" </dev/null >&2 ||
    { say "could not fetch $1 with npm. Check the network, and run this again."; exit 1; }
}

# Sets $node.
need_node() {
  node=$tools/node
  [ -x "$node" ] && return
  found=$(node --version 2>/dev/null) || found="missing"
  case $found in
    v24.1[1-9].* | v24.[2-9][0-9].* | v2[5-9].* | v[3-9][0-9].*) node=$(command -v node) ;;
    *)
      say "the Node on PATH is $found, and 24.11 is needed. Putting Node $NODE_VERSION in $root/.toolchain"
      fetch_tool "node@$NODE_VERSION"
      ;;
  esac
}

# Puts that Node, pnpm and the project's tools first on PATH.
use_tools() {
  PATH=$root/node_modules/.bin:$tools:$PATH
  export PATH
}

need_pnpm() {
  case $(pnpm --version 2>/dev/null </dev/null) in
    12.*) ;;
    *)
      say "putting pnpm $PNPM_VERSION in $root/.toolchain"
      fetch_tool "pnpm@$PNPM_VERSION"
      ;;
  esac
}

# pnpm keeps a copy of the lockfile that it last installed.
need_dependencies() {
  cmp -s "$root/pnpm-lock.yaml" "$root/node_modules/.pnpm/lock.yaml" && return
  (
    cd "$root" && use_tools && need_pnpm && hash -r
    say "installing the dependencies in $root/node_modules"
    pnpm install --frozen-lockfile --loglevel=warn </dev/null >&2 ||
      { say "pnpm could not install the dependencies. Check the network, and run this again."; exit 1; }
  ) || exit 1
}
