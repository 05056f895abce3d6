// An owner whose skill writes whatever its caller asks for, and a caller with projects.

import { mkdirSync, symlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Agent } from "./agent.ts";
import { connect, Net } from "./net.ts";
import { type Files, repositoryOf } from "./trees.ts";

/** It writes the files that its request names, and answers at the length that `say` asks for. */
const WRITER = `export default async ({ request }, ctx) => {
  const { say = 1, ...files } = JSON.parse(request);
  for (const [path, text] of Object.entries(files)) await ctx.writeFile("$task/" + path, text);
  return { result: "Done.\\n".repeat(say) };
};`;

export async function startWriter(): Promise<{
  net: Net;
  owner: Agent;
  caller: Agent;
  project: (files?: Files) => string;
  call: (cwd: string, files: object, ...flags: string[]) => Promise<any>;
  apply: (job: string, ...rest: string[]) => Promise<any>;
}> {
  const net = new Net();
  const [owner, caller] = await Promise.all([net.agent("acme"), net.agent("caller")]);
  await owner.serve([
    net.skill("write", { skapi: { workspace: true, sessions: true }, handler: WRITER }),
  ]);
  await connect(caller, owner);
  let projects = 0;
  return {
    net,
    owner,
    caller,
    project: (files = {}) => repositoryOf(net, `p${++projects}`, { "src/a.ts": "a\n", ...files }),
    call: async (cwd, files, ...flags) =>
      (await caller.cli([...writing(files), ...flags, "--json"], { cwd })).json,
    apply: async (job, ...rest) =>
      (await caller.cli(["jobs", "apply", job, ...rest, "--json"])).json,
  };
}

export function writing(files: object): string[] {
  return ["call", "acme", "write", `request=${JSON.stringify(files)}`];
}

export function paths(list: { path: string }[]): string[] {
  return list.map(({ path }) => path);
}

export function link(dir: string, path: string, target: string): void {
  mkdirSync(dirname(join(dir, path)), { recursive: true });
  symlinkSync(target, join(dir, path));
}
