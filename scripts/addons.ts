// Two libraries carry a native addon for eight platforms, and npm would unpack them all: 430 MB. So
// they are bundled, and the package has only the addons that skapi can use.
import { hash } from "node:crypto";
import {
  constants,
  copyFileSync,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { brotliCompressSync, constants as zlib } from "node:zlib";
import type { Rolldown } from "tsdown";

const ROOT = join(import.meta.dirname, "..");
const XMTP = join(ROOT, "node_modules/@xmtp/node-bindings/dist");
const SQLITE = join(ROOT, "node_modules/better-sqlite3/prebuilds");
const PDFIUM = join(ROOT, "node_modules/@embedpdf/pdfium/dist");
const COMPRESSED = join(ROOT, "node_modules/.cache/skapi-addons");
/** skapi runs on Windows only through WSL2, and macOS's universal addon is its other two joined. */
const UNUSED = /win32|universal/;
/** The commonest, and the smallest, is used where it lies. */
const AS_IT_IS = "linux-x64-gnu";

/** Each library still picks the addon for the machine. Only where it looks is changed. */
const LOADERS: Record<string, [string | RegExp, string][]> = {
  "@xmtp/node-bindings/dist/index.js": [
    [
      /^/g,
      `import { loadAddon } from ${JSON.stringify(join(ROOT, "packages/host/src/addons.ts"))};`,
    ],
    [
      /try \{\s*return require\(('\.\/bindings_node\.[\w-]+\.node')\)\s*\} catch \(e\) \{[^}]*\}/g,
      '{ const addon = loadAddon(import.meta.dirname + "/addons", $1); if (addon) return addon; }',
    ],
  ],
  "packages/documents/src/formats/pdfium.ts": [
    [
      `import.meta.resolve("@embedpdf/pdfium/pdfium.wasm")`,
      `"./addons/pdfium.wasm", import.meta.url`,
    ],
  ],
  "better-sqlite3/lib/binding.js": [
    ["__dirname, '..', 'prebuilds'", "import.meta.dirname, 'addons'"],
    ["__dirname, '..', 'build'", "import.meta.dirname, 'addons'"],
  ],
};

function addonsIn(dir: string): string[] {
  return readdirSync(dir).filter((name) => name.endsWith(".node") && !UNUSED.test(name));
}

/** Kept between builds, since each run of the tests makes one. */
function compressed(name: string): string {
  const bytes = readFileSync(join(XMTP, name));
  const packed = `${name}.${hash("sha256", bytes)}.br`;
  if (existsSync(join(COMPRESSED, packed))) return packed;
  // A higher quality saves 3%, and adds a minute or more to an install from a git URL.
  const params = { [zlib.BROTLI_PARAM_QUALITY]: 6, [zlib.BROTLI_PARAM_LGWIN]: 24 };
  mkdirSync(COMPRESSED, { recursive: true });
  const draft = join(COMPRESSED, `${process.pid}.tmp`);
  writeFileSync(draft, brotliCompressSync(bytes, { params }));
  renameSync(draft, join(COMPRESSED, packed));
  return packed;
}

export function shipAddons(outDir: string): void {
  const dir = join(outDir, "addons");
  mkdirSync(dir, { recursive: true });
  function copy(from: string, name: string): void {
    copyFileSync(join(from, name), join(dir, name), constants.COPYFILE_FICLONE);
  }
  copy(PDFIUM, "pdfium.wasm");
  for (const name of addonsIn(SQLITE)) copy(SQLITE, name);
  for (const name of addonsIn(XMTP)) {
    if (name.includes(AS_IT_IS)) copy(XMTP, name);
    else copy(COMPRESSED, compressed(name));
  }
}

export const addonLoaders: Rolldown.Plugin = {
  name: "addon-loaders",
  transform(code, id) {
    const edits = Object.entries(LOADERS).find(([file]) => id.endsWith(`/${file}`))?.[1];
    return edits?.reduce((before, [from, to]) => {
      const after = before.replaceAll(from, to);
      return after === before ? this.error(`${id} no longer has ${from}.`) : after;
    }, code);
  },
};
