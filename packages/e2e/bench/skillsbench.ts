// Usage: node packages/e2e/bench/skillsbench.ts <checkout> (--packages | --wheels DIR) [--task NAME]...
// Which tasks of SkillsBench verify when a scripted model types their solutions through skapi.

import { globSync, mkdtempDisposableSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { parseArgs } from "node:util";
import { messageOf } from "@skapi/protocol/errors";
import { countBy } from "es-toolkit";
import { allPackages, Container } from "./skillsbench/container.ts";
import { isSkill, layOut, readTask, type Task } from "./skillsbench/task.ts";
import { solveThroughSkapi, usesSkillFiles } from "./skillsbench/through-skapi.ts";

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    packages: { type: "boolean" },
    wheels: { type: "string" },
    task: { type: "string", multiple: true },
  },
});
const [checkout] = positionals;
if (checkout === undefined || !(values.packages ?? values.wheels))
  throw new Error("Give the checkout's folder, and --packages or --wheels DIR.");
const tasks = globSync(join(resolve(checkout), "tasks/*"))
  .toSorted()
  .map(readTask)
  .filter(({ name }) => values.task?.includes(name) ?? true);

type Verdict = [verdict: "left out" | "verifies" | "verifies with --share" | "fails", why?: string];

async function judge(task: Task, wheels: string): Promise<Verdict> {
  using scratch = mkdtempDisposableSync(join(tmpdir(), "skillsbench-"));
  const env = { UV_OFFLINE: "1", UV_NO_CACHE: "1", UV_NO_CONFIG: "1", UV_FIND_LINKS: wheels };
  const container = new Container(task, join(scratch.path, "tools"));
  const local = join(scratch.path, "local");
  try {
    await container.install(env);
  } catch {
    return ["left out", "its packages are not among the wheels"];
  }
  layOut(task, task.copies, local);
  if (await container.verifies(local)) return ["left out", "it verifies with no solution"];
  const complaint = await container.solve(local).catch(messageOf);
  if (!(await container.verifies(local)))
    return [
      "left out",
      `its solution fails locally. ${complaint?.trim().split("\n").at(-1) ?? ""}`,
    ];

  async function faultWith(shares: boolean): Promise<string | undefined> {
    const root = join(scratch.path, shares ? "shared" : "private");
    const inputs = task.copies.filter((copy) => !isSkill(copy));
    layOut(task, inputs, root);
    const output = await solveThroughSkapi(task, root, { env, shares });
    // Some verifiers import a skill's code.
    layOut(task, task.copies.filter(isSkill), root);
    return (await container.verifies(root)) ? undefined : `its verifier refuses: ${output}`;
  }
  const fault = await faultWith(false).catch(messageOf);
  if (fault === undefined) return ["verifies"];
  if (!usesSkillFiles(task)) return ["fails", fault];
  const sharedFault = await faultWith(true).catch(messageOf);
  return sharedFault === undefined ? ["verifies with --share"] : ["fails", sharedFault];
}

const verdicts: Verdict[0][] = [];
for (const task of tasks) {
  if (values.wheels === undefined) {
    console.log(allPackages(task).join(" "));
    continue;
  }
  const [verdict, why] = await judge(task, resolve(values.wheels));
  verdicts.push(verdict);
  console.log(`${task.name}: ${verdict}${why ? `, since ${why}` : ""}`);
}
if (values.wheels !== undefined) console.log(countBy(verdicts, (verdict) => verdict));
