import { isBuiltin } from "node:module";
import { extname, join, relative, sep } from "node:path";
import { pathToFileURL } from "node:url";
import type { BuildFailure, BuildOptions, Loader, Message, Plugin } from "esbuild";
import { SECOND } from "@skapi/protocol/units";
import type { Bundle, FolderSnapshot } from "../skill.ts";
import { digestOf, readFromSnapshot } from "./folder.ts";
import { badSkill } from "./front-matter.ts";

const LOADERS: Record<string, Loader> = {
  ".js": "js",
  ".mjs": "js",
  ".cjs": "js",
  ".ts": "ts",
  ".mts": "ts",
  ".cts": "ts",
  ".json": "json",
};

const WAYS_FORWARD =
  "Either use ctx.readFile, ctx.writeFile and ctx.fetch, declared under skapi.authority, " +
  "or, if you trust the code, serve it with --unsandboxed";

/** The bundler sees only what was digested, so that an approval covers all the code that runs. */
function fromSnapshot(root: string, snapshot: FolderSnapshot, sandboxed: boolean): Plugin {
  return {
    name: "snapshot",
    setup(build) {
      build.onLoad({ filter: /./, namespace: "file" }, ({ path }) => {
        const name = relative(root, path).replaceAll(sep, "/");
        if (snapshot.files.has(name)) {
          const contents = readFromSnapshot(root, snapshot, name);
          return { contents, loader: LOADERS[extname(name)] ?? "text" };
        }
        const text =
          `${path} is not one of the skill's files. A handler imports from its own folder only, ` +
          "less dotfiles, and a skill that is served as a file has no folder";
        return sandboxed ? { errors: [{ text }] } : undefined;
      });
    },
  };
}

/** Outside the sandbox Node loads packages itself, since they may have native parts. */
const packagesByPath: Plugin = {
  name: "packages",
  setup(build) {
    build.onResolve({ filter: /^[^./#]/ }, async ({ path, kind, resolveDir, pluginData }) => {
      if (pluginData || kind === "entry-point" || isBuiltin(path)) return undefined;
      const found = await build.resolve(path, { kind, resolveDir, pluginData: true });
      if (found.errors.length > 0) return undefined;
      const isRequired = kind === "require-call";
      return { path: isRequired ? found.path : pathToFileURL(found.path).href, external: true };
    });
  },
};

function hostOptions(root: string, entry: string): BuildOptions {
  const url = JSON.stringify(pathToFileURL(join(root, entry)).href);
  const [filename, dirname] = [JSON.stringify(join(root, entry)), JSON.stringify(root)];
  return {
    platform: "node",
    conditions: [],
    banner: { js: `const require = process.getBuiltinModule("module").createRequire(${url});` },
    define: {
      "import.meta.url": url,
      "import.meta.filename": filename,
      "import.meta.dirname": dirname,
      __filename: filename,
      __dirname: dirname,
    },
  };
}

const SANDBOX_OPTIONS: BuildOptions = { platform: "browser", define: { global: "globalThis" } };

function missingModule(message: Message | undefined): string | undefined {
  return /^Could not resolve "(.*)"/.exec(message?.text ?? "")?.[1];
}

function firstMessage(error: unknown): Message | undefined {
  return (error as Partial<BuildFailure>).errors?.[0];
}

function describe(message: Message): string {
  const { text, location } = message;
  const at = location ? `${location.file}, line ${location.line}: ` : "";
  const missing = missingModule(message);
  if (missing === undefined) return `${at}${text}.`;
  if (isBuiltin(missing)) return `${at}the sandbox has no ${missing}. ${WAYS_FORWARD}.`;
  const next = missing.startsWith(".") ? "" : " Install it in the skill's folder.";
  return `${at}cannot find ${missing}.${next}`;
}

let building = 0;
let idleTimer: NodeJS.Timeout | undefined;

/** esbuild runs as a child process, which an agent should not keep for the rare edit. */
async function withBundler<Value>(
  use: (esbuild: typeof import("esbuild")) => Promise<Value>,
): Promise<Value> {
  const esbuild = await import("esbuild");
  building += 1;
  clearTimeout(idleTimer);
  try {
    return await use(esbuild);
  } catch (error) {
    const first = firstMessage(error);
    throw first ? badSkill(describe(first)) : error;
  } finally {
    building -= 1;
    if (building === 0) idleTimer = setTimeout(() => void esbuild.stop(), SECOND).unref();
  }
}

/** Runs none of the skill's code. */
export async function bundleHandler(
  root: string,
  entry: string,
  snapshot: FolderSnapshot,
  sandboxed: boolean,
): Promise<Bundle> {
  const options = {
    ...(sandboxed ? SANDBOX_OPTIONS : hostOptions(root, entry)),
    absWorkingDir: root,
    entryPoints: [`./${entry}`],
    outfile: "bundle.js",
    bundle: true,
    format: "esm",
    target: "es2024",
    sourcemap: "external",
    sourcesContent: false,
    metafile: true,
    write: false,
    logLevel: "silent",
    plugins: [fromSnapshot(root, snapshot, sandboxed), ...(sandboxed ? [] : [packagesByPath])],
  } satisfies BuildOptions;
  const { outputFiles, metafile } = await withBundler(async (esbuild) => {
    const build = (verbatimModuleSyntax: boolean) =>
      esbuild.build({ ...options, tsconfigRaw: { compilerOptions: { verbatimModuleSyntax } } });
    // As Node reads TypeScript, an import counts whether or not it is used. As tsc does, one that
    // gives only types needs no package.
    return build(true).catch((error: unknown) => {
      const missing = missingModule(firstMessage(error));
      if (missing === undefined || isBuiltin(missing)) throw error;
      return build(false);
    });
  });
  if (!metafile.outputs["bundle.js"]?.exports.includes("default")) {
    throw badSkill(`${entry} has no default export. Write: export default async (input, ctx) => …`);
  }
  const remote = metafile.outputs["bundle.js"].imports.find(({ path }) =>
    /^(https?:)?\/\//.test(path),
  );
  if (remote) throw badSkill(`It imports ${remote.path}. Put a copy in the skill's folder.`);
  const textOf = (end: string): string =>
    outputFiles.find((file) => file.path.endsWith(end))?.text ?? "";
  const code = textOf(".js");
  const sources = Object.keys(metafile.inputs).filter((name) => snapshot.files.has(name));
  return { code, digest: digestOf(code), sourceMap: textOf(".map"), sources };
}
