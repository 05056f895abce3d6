import { spawnSync } from "node:child_process";
import { chmodSync, chownSync, mkdirSync } from "node:fs";
import { dirname, join } from "node:path";
import { launcherPath, shippedPath } from "@skapi/host/shipped";
import type { Agent, AgentOptions } from "./agent.ts";
import type { Net } from "./net.ts";

/** `nobody`, on Linux. */
export const ORDINARY_ID = 65534;

/** Only root can, and only if that user may read Node and this checkout. */
export function canBeOrdinaryUser(): boolean {
  if (process.getuid?.() !== 0) return false;
  const read = `require("node:fs").readFileSync(${JSON.stringify(shippedPath("package.json"))})`;
  const options = { uid: ORDINARY_ID, gid: ORDINARY_ID, cwd: "/" };
  return spawnSync(process.execPath, ["-e", read], options).status === 0;
}

/** A running agent whose processes are all an ordinary user's, in a test that runs as root. */
export async function ordinaryAgent(net: Net, name: string, options: AgentOptions): Promise<Agent> {
  const own = join(net.dir, "users", name);
  mkdirSync(own, { recursive: true });
  // The test's folder, and that of the built package, which holds node_modules/skapi/bin.
  chmodSync(net.dir, 0o755);
  const [packageFolder = "", installed] = dirname(launcherPath()).split("/node_modules/skapi/");
  if (installed !== undefined) chmodSync(packageFolder, 0o755);
  const launcher = net.file(
    `users/${name}.cjs`,
    `process.chdir("/");
     process.setgroups([]);
     process.setgid(${ORDINARY_ID});
     process.setuid(${ORDINARY_ID});
     require(${JSON.stringify(launcherPath())});`,
  );
  const env = { ...options.env, HOME: own, NODE_COMPILE_CACHE: join(own, "cache") };
  const agent = net.home(name, { ...options, env, launcher, network: await net.relayUrl() });
  for (const path of [own, agent.home.dir, agent.home.config]) {
    chownSync(path, ORDINARY_ID, ORDINARY_ID);
  }
  return agent.start();
}
