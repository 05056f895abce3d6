// The builds that the benchmarks measure. Each is made once, when it is first needed.

import { mkdtempSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { AgentOptions } from "../../src/agent.ts";
import { buildPackage, buildRelease, launcherOf } from "../../src/builds.ts";
import { Net } from "../../src/net.ts";

export type Release = "this" | 1 | 2;

const dir = realpathSync(mkdtempSync(join(tmpdir(), "skapi-builds-")));
process.on("exit", () => rmSync(dir, { recursive: true, force: true }));
const builds: Partial<Record<Release, Promise<string>>> = {};

/** A net whose agents, relay and commands are those of an installed package. */
export async function installedNet(
  release: Release = "this",
  options: AgentOptions = {},
): Promise<Net> {
  builds[release] ??=
    release === "this" ? buildPackage(dir) : buildRelease(release, join(dir, `${release}`));
  const env = { NODE_COMPILE_CACHE: join(dir, "cache"), ...options.env };
  return new Net({ ...options, env, launcher: launcherOf(await builds[release]) });
}
