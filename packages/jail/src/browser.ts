// The system's Chromium, under the names and at the places where skills look for a browser.

import { mkdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { unlessThrown } from "@skapi/protocol/result";
import { shellWord } from "@skapi/protocol/shell";
import { findPrograms } from "./find-program.ts";
import { isMachine, pretendLinksFilter } from "./seccomp.ts";

export interface JailBrowser {
  /** A shell script that starts it. */
  launcher: string;
  /** Its paths in the kit's start-up folder. */
  paths: string[];
}

const NAMES = ["chromium", "chromium-browser", "google-chrome", "google-chrome-stable"];
const LAUNCHER = "browser";
const PLAYWRIGHT = "playwright";
/** Where each Playwright has kept its own download, on either kind of processor. */
const DOWNLOADS: Record<string, string[]> = {
  chromium: ["linux", "linux64", "linux-arm64"].map((kind) => `chrome-${kind}/chrome`),
  "chromium-headless-shell": [
    "chrome-linux/headless_shell",
    ...["linux64", "linux-arm64"].map(
      (kind) => `chrome-headless-shell-${kind}/chrome-headless-shell`,
    ),
  ],
};

/** 22 is PR_SET_SECCOMP, and 2 its mode for a filter. */
const UNDER_FILTER = `import ctypes, os, struct, sys
code = bytes.fromhex(sys.argv[1])
held = ctypes.create_string_buffer(code)
program = struct.pack("HP", len(code) // 8, ctypes.addressof(held))
ctypes.CDLL(None).prctl(22, ctypes.c_ulong(2), program)
os.execv(sys.argv[2], sys.argv[2:])`;

/**
 * Its own sandbox needs namespaces, which nothing in the jail can make. It also locks its profile
 * with links, which a script's programs cannot make, and which it can do without.
 */
function launcherOf(program: string, python: string | undefined, filter: Buffer): string {
  const pretending = [python ?? "python3", "-I", "-c", UNDER_FILTER, filter.toString("hex")];
  return `#!/bin/sh
set -- ${shellWord(program)} --no-sandbox "$@"
[ -e /jail/scripts ] && exec ${pretending.map(shellWord).join(" ")} "$@"
exec "$@"
`;
}

function playwrightPaths(listing: string): string[] {
  const paths = (): string[] => {
    const { browsers } = JSON.parse(readFileSync(listing, "utf8")) as {
      browsers: { name: string; revision: string }[];
    };
    return browsers
      .filter(({ name, revision }) => Object.hasOwn(DOWNLOADS, name) && /^\d+$/.test(revision))
      .flatMap(({ name, revision }) =>
        DOWNLOADS[name]!.map(
          (path) => `${PLAYWRIGHT}/${name.replaceAll("-", "_")}-${revision}/${path}`,
        ),
      );
  };
  return unlessThrown(paths) ?? [];
}

/** `folders` has the skill's own packages, among which may be a Playwright. */
export function findBrowser(
  systemPath: string[],
  python: string | undefined,
  folders: { python: string | undefined; node: string },
): JailBrowser | undefined {
  const { platform, arch } = process;
  const [program] = NAMES.slice(0, 2).flatMap((name) => findPrograms(name, systemPath));
  if (program === undefined || platform !== "linux" || !isMachine(arch)) return undefined;
  const listings = [
    join(folders.node, "playwright-core/browsers.json"),
    ...(folders.python ? [join(folders.python, "playwright/driver/package/browsers.json")] : []),
  ];
  return {
    launcher: launcherOf(program, python, pretendLinksFilter(arch)),
    paths: [
      ...new Set([...NAMES.map((name) => `bin/${name}`), ...listings.flatMap(playwrightPaths)]),
    ],
  };
}

export function writeBrowser({ launcher, paths }: JailBrowser, startup: string): void {
  writeFileSync(join(startup, LAUNCHER), launcher, { mode: 0o700 });
  for (const path of paths) {
    mkdirSync(join(startup, dirname(path)), { recursive: true });
    symlinkSync(relative(dirname(`/${path}`), `/${LAUNCHER}`), join(startup, path));
  }
}

/** `startup` is as a program sees it. */
export function browserVariables(startup: string): Record<string, string> {
  const path = `${startup}/bin/chromium`;
  return {
    CHROME_BIN: path,
    CHROME_PATH: path,
    PUPPETEER_EXECUTABLE_PATH: path,
    PLAYWRIGHT_BROWSERS_PATH: `${startup}/${PLAYWRIGHT}`,
  };
}
