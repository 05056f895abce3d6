import { join } from "node:path";

/** The entry point of each child process, as source. The bundle has each as `dist/<name>.js`. */
export const PROGRAMS = {
  core: "packages/core/src/main.ts",
  bridge: "packages/bridge/src/main.ts",
  relay: "packages/relay/src/main.ts",
  daemon: "packages/host/src/processes/daemon-main.ts",
};
export type Program = keyof typeof PROGRAMS;

export const BUNDLED: boolean = !import.meta.filename.endsWith(".ts");

/** A path from the root of the checkout or of the installed package, such as `docs/examples`. */
export function shippedPath(...segments: string[]): string {
  return join(import.meta.dirname, BUNDLED ? ".." : "../../..", ...segments);
}

export function programPath(program: Program): string {
  return shippedPath(BUNDLED ? `dist/${program}.js` : PROGRAMS[program]);
}

/** The script that is the `skapi` command, for `node` to run. */
export function launcherPath(): string {
  return shippedPath("bin/skapi.cjs");
}
