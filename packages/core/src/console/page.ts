import { execFile } from "node:child_process";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { promisify } from "node:util";
import type { Home } from "@skapi/host/home/home";
import { BUNDLED, shippedPath } from "@skapi/host/shipped";

export const PAGE_FILES = [
  { path: "/", file: "index.html", type: "text/html; charset=utf-8" },
  { path: "/main.js", file: "main.js", type: "text/javascript; charset=utf-8" },
  { path: "/main.css", file: "main.css", type: "text/css; charset=utf-8" },
  { path: "/icon.svg", file: "icon.svg", type: "image/svg+xml" },
];

export const PAGE_HEADERS = {
  "content-security-policy": [
    "default-src 'none'",
    "script-src 'self'",
    "style-src 'self'",
    "img-src 'self'",
    "connect-src 'self'",
    "base-uri 'none'",
    "form-action 'none'",
    "frame-ancestors 'none'",
    "require-trusted-types-for 'script'",
  ].join("; "),
  "cache-control": "no-store",
  "cross-origin-opener-policy": "same-origin",
  "cross-origin-resource-policy": "same-origin",
  "referrer-policy": "no-referrer",
  "x-content-type-options": "nosniff",
};

async function builtFolder(home: Home): Promise<string> {
  if (BUNDLED) return shippedPath("dist/console");
  const folder = join(home.run, "console");
  await promisify(execFile)(process.execPath, [shippedPath("packages/console/build.ts"), folder]);
  return folder;
}

/** Each file by its path. A checkout builds them anew, so that they are never stale. */
export async function loadPage(home: Home): Promise<Map<string, Buffer>> {
  const folder = await builtFolder(home);
  const reads = PAGE_FILES.map(
    async ({ path, file }) => [path, await readFile(join(folder, file))] as const,
  );
  return new Map(await Promise.all(reads));
}
