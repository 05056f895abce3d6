// The memory and the disk that the soak's processes take, and what its jobs leave behind.

import { spawnSync } from "node:child_process";
import { globSync } from "node:fs";
import { KIB } from "@skapi/protocol/units";
import type { Agent } from "./agent.ts";
import type { SoakNetwork } from "./soak-networks.ts";

/** In a home. The soak gives each agent a `TMPDIR` there. */
const FOLDERS = {
  home: "*",
  bridge: "bridge",
  database: "core.db*",
  caches: "workspaces/*/{sent,from-*}",
  changes: "workspaces/*/jobs",
  checkpoints: "workspaces/*/{checkpoints,tmp}",
  runs: "workspaces/*/run-*",
  tmp: "tmp",
};

/** In MiB, by name: the most in the first half of a run, and the most in the second. */
export type Peaks = Record<string, [number, number]>;

function kibibytesIn(cwd: string, pattern: string): number {
  const paths = globSync(pattern, { cwd });
  if (paths.length === 0) return 0;
  // Files come and go as it counts, of which it complains.
  const { stdout } = spawnSync("du", ["-skc", ...paths], { cwd, encoding: "utf8" });
  return Number.parseInt(stdout.trimEnd().split("\n").at(-1)!);
}

function residentKibibytes(pid: number): number {
  return Number(spawnSync("ps", ["-o", "rss=", "-p", `${pid}`], { encoding: "utf8" }).stdout);
}

export class Footprint {
  readonly memory: Peaks = {};
  readonly disk: Peaks = {};
  readonly #agents: [owner: Agent, caller: Agent];
  readonly #networks: SoakNetwork[];

  constructor(agents: [Agent, Agent], networks: SoakNetwork[]) {
    this.#agents = agents;
    this.#networks = networks;
  }

  async measure(half: 0 | 1): Promise<void> {
    const note = (peaks: Peaks, name: string, kibibytes: number): void => {
      const both = (peaks[name] ??= [0, 0]);
      both[half] = Math.max(both[half], Math.ceil(kibibytes / KIB));
    };
    for (const agent of this.#agents) {
      for (const which of ["daemon", "core", "bridge"] as const)
        note(this.memory, `${agent.name} ${which}`, residentKibibytes(await agent.pid(which)));
      for (const [part, pattern] of Object.entries(FOLDERS))
        note(this.disk, `${agent.name} ${part}`, kibibytesIn(agent.home.dir, pattern));
    }
    for (const { kind, pid, dir } of this.#networks) {
      note(this.memory, `relay ${kind}`, residentKibibytes(await pid()));
      note(this.disk, `relay ${kind}`, kibibytesIn(dir, "*"));
    }
  }

  /** What should not outlast the last job. An owner keeps a few folders of runs for the next call. */
  leftovers(): string[] {
    const [owner, caller] = this.#agents;
    const find = ({ name, home }: Agent, patterns: string[]): string[] =>
      globSync(patterns, { cwd: home.dir }).map((path) => `${name}: ${path}`);
    // A kill can land in the moment in which a pipe is made, and leave its folder.
    const tmp = "tmp/!(skapi-pipe-*)";
    return [...find(owner, [tmp]), ...find(caller, [tmp, FOLDERS.runs])];
  }
}
