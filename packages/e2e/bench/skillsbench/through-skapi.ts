// A scripted model brings in a task's skills and types its solution, through the real processes.

import { isUtf8 } from "node:buffer";
import { globSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import type { MeantForCallers } from "@skapi/protocol/control/quoting";
import { MINUTE } from "@skapi/protocol/units";
import { startStubModel, type ToolCall } from "@skapi/testkit/stub-model";
import { isReview, passingExam, verdictReply } from "@skapi/testkit/stub-reviewer";
import { connect, Net } from "../../src/net.ts";
import { write } from "../../src/play.ts";
import type { Task } from "./task.ts";

const FRONT = "do-the-task";
const SKILLS_FOLDER = /(?:\/root|\/app|\/etc\/claude-code)(?:\/environment|\/\.\w+)?\/skills?\b/g;
const SHOWN_OUTPUT = 600;

function solutionOf({ dir }: Task): [name: string, text: string][] {
  const solution = join(dir, "solution");
  return readdirSync(solution, { recursive: true, encoding: "utf8" }).flatMap((name) => {
    const bytes = statSync(join(solution, name)).isFile() && readFileSync(join(solution, name));
    return bytes && isUtf8(bytes) ? [[name, bytes.toString()] as [string, string]] : [];
  });
}

export function usesSkillFiles(task: Task): boolean {
  return solutionOf(task).some(([, text]) => /\bskills\b/.test(text));
}

/** The workspace stands for the container's root. `names` are the skills', by their folders' names. */
function withOurPaths(text: string, root: string, names: Map<string, string>): string {
  const tops = readdirSync(root);
  return text
    .replaceAll(SKILLS_FOLDER, "/skills")
    .replaceAll(/(?<=["'])skills(?=\/)|(?<==")skills(?=")/g, "/skills")
    .replaceAll(/(?<=\/skills\/)[\w-]+/g, (folder) => names.get(folder) ?? folder)
    .replaceAll(RegExp(`(?<![\\w./})])/(?:${tops.join("|")})\\b(?![.-])`, "g"), "/workspace$&")
    .replaceAll(/(?<![\w./])\/solution\b(?![.-])/g, "/tmp$&");
}

function stepsFor(task: Task, root: string, names: Map<string, string>): ToolCall[] {
  const folders = task.folders.map((folder) => `/workspace${folder}`);
  const command = `mkdir -p ${folders.join(" ")} && cd ${folders[0]} && bash /tmp/solution/solve.sh`;
  return [
    ...names.values().map((skill) => ({ name: "Skill", input: { skill } })),
    ...solutionOf(task).map(([name, text]) =>
      write(`/tmp/solution/${name}`, withOurPaths(text, root, names)),
    ),
    { name: "Bash", input: { command, timeout: 10 * MINUTE } },
  ];
}

/** Applies the job's changes to `root`, and gives the end of what each of its solution's steps gave. */
export async function solveThroughSkapi(
  task: Task,
  root: string,
  { env, shares }: { env: NodeJS.ProcessEnv; shares: boolean },
): Promise<string> {
  let steps: ToolCall[] = [];
  let results: string[] = [];
  let reviews = 0;
  await using model = await startStubModel(
    passingExam((request) => {
      if (isReview(request)) {
        reviews += 1;
        return verdictReply(false);
      }
      const next = steps[(results = request.toolResults).length];
      return next ? { calls: [next] } : "Done.";
    }),
  );
  await using net = new Net();
  const [owner, caller] = await Promise.all([
    net.agent("owner", { env, config: { model: { name: "stub", url: model.url } } }),
    net.agent("caller"),
  ]);
  const names = new Map<string, string>();
  const advice: string[][] = [];
  for (const folder of task.skills) {
    const { json } = await owner.succeed(["skill", "check", folder, "--no-model", "--json"]);
    const { name } = json.skills[0];
    const { code, files } = json.meantForCallers[name] as MeantForCallers;
    const flags = [...(code ? ["--code"] : []), ...files.flatMap((file) => ["--file", file])];
    if (flags.length > 0) advice.push(["skill", "quote", name, ...flags]);
    names.set(basename(folder), name);
  }
  const siblings = [...names.values()];
  const body = `First bring in these skills: ${siblings.join(", ")}. Then write a program that does what is asked, and run it in the shell.`;
  const files = { "requirements.txt": task.packages.join("\n") };
  await owner.serve([...task.skills, net.skill(FRONT, { body, files })]);
  for (const command of advice) await owner.succeed(command);
  await owner.succeed(["skill", "allow", FRONT, "shell", "--skills", siblings.join(","), "--yes"]);
  for (const folder of shares ? task.skills : []) {
    const paths = readdirSync(folder).filter((name) => name !== "SKILL.md" && name[0] !== ".");
    const flags = paths.flatMap((path) => ["--share", path]);
    if (paths.length > 0)
      await owner.succeed(["skill", "allow", names.get(basename(folder))!, ...flags, "--yes"]);
  }
  await connect(caller, owner);

  for (const file of globSync(join(root, "**/*.py")))
    writeFileSync(file, withOurPaths(readFileSync(file, "utf8"), root, names));
  steps = stepsFor(task, root, names);
  const input = { request: readFileSync(join(task.dir, "instruction.md"), "utf8") };
  const call = { peer: "owner", skill: FRONT, input, workspace: { dir: root } };
  const { job } = await caller.control("call", call);
  for (const [at, folder] of task.skills.entries()) {
    const lastLine = readFileSync(join(folder, "SKILL.md"), "utf8").trim().split("\n").at(-1)!;
    if (!results[at]?.includes(lastLine.trim()))
      throw new Error(
        `the model was not given all of ${basename(folder)}: ${results[at]?.slice(-200)}`,
      );
  }
  if (reviews === 0) throw new Error("its result was not reviewed");
  await caller.control("jobs/apply", { job, yes: true });
  const typing = results.slice(task.skills.length);
  return typing.map((result) => result.slice(-SHOWN_OUTPUT)).join("\n");
}
