import { randomBytes } from "node:crypto";
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { loadConfig } from "@skapi/host/home/config";
import { readTextFile, writePrivateFile } from "@skapi/host/files";
import type { Home } from "@skapi/host/home/home";
import { SettledTime } from "@skapi/host/home/settled-time";
import { SkapiError } from "@skapi/protocol/errors";
import { isJsonObject, parseJson } from "@skapi/protocol/json";
import { DAY } from "@skapi/protocol/units";
import type { Plan } from "./plan.ts";

/** A run is a folder in the home, with a file for its plan and one for each thing that it has done. */
export interface WorkflowRun {
  id: string;
  plan: Plan;
  recorded<Value>(name: string): Value | undefined;
  /** The recorded result of `work`, which runs only if there is none yet. Only a final one is recorded. */
  once<Value>(
    name: string,
    work: () => Promise<Value>,
    isFinal?: (value: Value) => boolean,
  ): Promise<Value>;
}

const FORMAT = 1;
const RUN_ID = /^[0-9a-f]{12}$/;

function runsDir(home: Home): string {
  return join(home.dir, "runs");
}

function save(path: string, value: unknown): void {
  writePrivateFile(path, JSON.stringify({ format: FORMAT, value }));
}

function load(path: string): unknown {
  const stored = parseJson(readTextFile(path, Infinity));
  const { format, value } = isJsonObject(stored) ? stored : {};
  if (format === FORMAT && value !== undefined) return value;
  const newer = typeof format === "number" && format > FORMAT;
  const fault = newer ? "from a newer skapi. Upgrade skapi" : "damaged. Start a new run";
  throw new SkapiError("STORAGE", `${path} is ${fault}.`);
}

function runAt(dir: string, id: string, plan: Plan): WorkflowRun {
  return {
    id,
    plan,
    recorded<Value>(name: string): Value | undefined {
      const path = join(dir, `${name}.json`);
      return existsSync(path) ? (load(path) as Value) : undefined;
    },
    async once<Value>(
      name: string,
      work: () => Promise<Value>,
      isFinal?: (value: Value) => boolean,
    ): Promise<Value> {
      const known = this.recorded<Value>(name);
      if (known !== undefined) return known;
      const value = await work();
      if (isFinal?.(value) ?? true) save(join(dir, `${name}.json`), value);
      return value;
    },
  };
}

/** Newest first. A folder's time is that of the last thing recorded in it. */
function storedRuns(home: Home): { id: string; time: number }[] {
  const dir = runsDir(home);
  return (existsSync(dir) ? readdirSync(dir) : [])
    .filter((id) => RUN_ID.test(id))
    .map((id) => ({ id, time: statSync(join(dir, id), { throwIfNoEntry: false })?.mtimeMs ?? 0 }))
    .toSorted((a, b) => b.time - a.time);
}

/** Also deletes old runs: they hold payloads, and have their retention. */
export function createRun(home: Home, plan: Plan): WorkflowRun {
  // A step may take a day, and its run must still be there afterwards.
  const oldest =
    new SettledTime(home.clock).now() - Math.max(loadConfig(home).retention.payloads, DAY);
  for (const { id, time } of storedRuns(home)) {
    if (time < oldest) rmSync(join(runsDir(home), id), { recursive: true, force: true });
  }
  const id = randomBytes(6).toString("hex");
  const dir = join(runsDir(home), id);
  mkdirSync(dir, { recursive: true, mode: 0o700 });
  save(join(dir, "plan.json"), plan);
  return runAt(dir, id, plan);
}

/** Deletes each run that has a step at this peer, whole: later steps may hold what it wrote. */
export function purgeRuns(home: Home, peerId: string): number {
  const dirs = storedRuns(home)
    .map(({ id }) => join(runsDir(home), id))
    .filter((dir) => {
      const path = join(dir, "plan.json");
      // Not parsed, so that a plan which is cut off neither stops the purge nor escapes it.
      return existsSync(path) && readFileSync(path).includes(`"id":"${peerId}"`);
    });
  for (const dir of dirs) rmSync(dir, { recursive: true, force: true });
  return dirs.length;
}

export function loadRun(home: Home, id: string): WorkflowRun {
  const dir = join(runsDir(home), id);
  if (RUN_ID.test(id) && existsSync(dir))
    return runAt(dir, id, load(join(dir, "plan.json")) as Plan);
  const latest = storedRuns(home)
    .slice(0, 5)
    .map((run) => run.id);
  const hint =
    latest.length > 0
      ? `The latest are: ${latest.join(", ")}`
      : "Start one with: skapi run <workflow>";
  throw new SkapiError("NOT_FOUND", `There is no run "${id}" in ${home.dir}. ${hint}`);
}
