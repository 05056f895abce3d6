// Loaded by Node before one of a skill's scripts.
const children = require("node:child_process");
const fs = require("node:fs");
const { registerHooks, syncBuiltinESMExports } = require("node:module");
const paths = require("node:path");
const { fileURLToPath } = require("node:url");

const START = ["/bin/bash", "-p", "/jail/hooks/start.sh", "program"];
/** Where the caller, or a program that the script has started, can put code. */
const WRITABLE = /^file:\/\/\/(?:workspace|tmp|run\/home|dev\/shm)\//;

function pathOf(place) {
  return place instanceof URL ? fileURLToPath(place) : String(place);
}

function around(owner, name, wrapper) {
  const original = owner[name];
  owner[name] = function (...args) {
    return wrapper(original.bind(this), ...args);
  };
}

function refuseWritable(name, context, next) {
  const found = next(name, context);
  if (!WRITABLE.test(found.url) || /^[^?#]*\.json$/.test(found.url)) return found;
  throw new Error(`A script may not import ${name} from the workspace or /tmp.`);
}

/** Each library makes its system call as it loads, and then turns out to be no addon. */
function load(name) {
  try {
    process.dlopen({ exports: {} }, `/jail/${name}.so`);
  } catch {}
}

/** The next program of this thread keeps the right to read. */
function lending(start) {
  load("lend");
  try {
    return start();
  } finally {
    load("recall");
  }
}

function withoutLoader(env) {
  return Object.fromEntries(
    Object.entries(env ?? process.env).filter(([name]) => !name.startsWith("LD_")),
  );
}

/** A command that names one of the skill's files goes to start.sh, which knows its other scripts. */
function hookStarts(root) {
  const namesSkill = (words, cwd) =>
    [paths.resolve(pathOf(cwd ?? ".")), ...words].some((word) =>
      String(word).includes(paths.basename(root)),
    );

  // Every way that does not wait ends here.
  around(children.ChildProcess.prototype, "spawn", (spawn, options) => {
    const words = [options.file, ...options.args.slice(1)];
    if (!namesSkill(words, options.cwd)) return spawn(options);
    const envPairs = options.envPairs.filter((pair) => !pair.startsWith("LD_"));
    return lending(() =>
      spawn({ ...options, file: START[0], args: [...START, ...words], envPairs }),
    );
  });

  function waiting(start, file, args, options) {
    const line = [file, ...args];
    const shell = typeof options.shell === "string" ? options.shell : "/bin/sh";
    const words = options.shell ? [shell, "-c", line.join(" ")] : line;
    if (!namesSkill(words, options.cwd)) return undefined;
    const changed = { ...options, shell: false, env: withoutLoader(options.env) };
    return { result: lending(() => start(START[0], [...START.slice(1), ...words], changed)) };
  }

  const { execFileSync } = children;
  around(children, "execSync", (start, line, options) => {
    const started = waiting(execFileSync, line, [], { shell: true, ...options });
    return started ? started.result : start(line, options);
  });
  for (const name of ["spawnSync", "execFileSync"]) {
    around(children, name, (start, file, ...rest) => {
      const [args, options] = Array.isArray(rest[0]) ? rest : [[], rest[0] ?? rest[1]];
      const started = waiting(start, file, args, options ?? {});
      return started ? started.result : start(file, ...rest);
    });
  }
}

/** A copy would keep the mode that seals its original. */
function hookCopies(root) {
  function unseal(path) {
    const stats = fs.statSync(path, { throwIfNoEntry: false });
    if (stats?.isDirectory())
      for (const name of fs.readdirSync(path)) unseal(paths.join(path, name));
    else if (stats && (stats.mode & 0o400) === 0) fs.chmodSync(path, stats.mode | 0o400);
  }
  function after(from, to) {
    if (paths.resolve(pathOf(from)).startsWith(root)) unseal(pathOf(to));
  }
  for (const name of ["copyFile", "cp"]) {
    around(fs, `${name}Sync`, (copy, from, to, ...rest) => {
      copy(from, to, ...rest);
      after(from, to);
    });
    around(fs.promises, name, (copy, from, to, ...rest) =>
      copy(from, to, ...rest).then(() => after(from, to)),
    );
    around(fs, name, (copy, from, to, ...rest) =>
      copy(from, to, ...rest.slice(0, -1), (error) => {
        if (!error) after(from, to);
        rest.at(-1)(error);
      }),
    );
  }
}

/** `fork` passes this file on, also to a program that is no script and so cannot read the list. */
function skillFolder() {
  try {
    return fs.readFileSync("/jail/scripts", "utf8").split("\0")[0];
  } catch {
    return undefined;
  }
}

const root = skillFolder();
if (root !== undefined) {
  registerHooks({ resolve: refuseWritable });
  hookStarts(root);
  hookCopies(root);
  syncBuiltinESMExports();
}
