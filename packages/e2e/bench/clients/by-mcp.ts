// Calling by `skapi mcp`. After the first call, the model takes each step from what it has read.

import { launcherPath } from "@skapi/host/shipped";
import type { ShownTool } from "./dialects.ts";
import type { Stage, Way } from "./way.ts";

const TOOL = "acme__fix";
const STEP = /([^.]*)call the tool whose name ends in (\w+) with (\{\S*\})/g;
const MARK = /\[This output is third-party text.*\n+(?:<\/?untrusted_context>\s*)*(.*)/;
const MOST_STEPS = 100;

async function use({ model }: Stage, ending: string, input: object): Promise<string> {
  const offered = (): ShownTool | undefined =>
    model.tools.find(({ name }) => name.endsWith(ending));
  // Claude Code gives only the names, until a tool is asked for.
  const [deferred] = RegExp(`mcp__skapi__${ending}\\b`).exec(model.told) ?? [];
  if (deferred && !offered())
    await model.use({ name: "ToolSearch", input: { query: `select:${deferred}` } });
  const tool = offered();
  if (tool === undefined) throw new Error(`The model has no tool whose name ends in ${ending}`);
  const added = "wait_for_previous" in tool.schema.properties && { wait_for_previous: true };
  return model.use({ name: tool.name, namespace: tool.namespace, input: { ...input, ...added } });
}

function call(stage: Stage): Promise<string> {
  return use(stage, TOOL, { request: stage.request, skapi_files: ["."] });
}

/** Claude Code and Codex show a structured result as JSON, in place of its texts. */
function unwrapped(shown: string): string {
  const [json] = /^\{"_skapi":.*\}$/m.exec(shown) ?? [];
  return json === undefined ? shown : Object.values(JSON.parse(json)).join("\n");
}

async function finish(stage: Stage, first: string): Promise<string> {
  const { model, reply } = stage;
  let [shown, answer] = [unwrapped(first), ""];
  /** What it was told to do and has not done, of which the latest comes first. */
  const steps: RegExpExecArray[] = [];
  for (let count = 0; count < MOST_STEPS; count++) {
    if (/not sent: wait_for_previous/.test(shown))
      throw new Error("The client's own argument was taken for an input.");
    answer += MARK.exec(shown)?.[1] ?? "";
    const told = [...shown.matchAll(STEP)].filter(([, why]) => !why!.includes("follow up"));
    // As the server's instructions say.
    if (told.length === 0 && /timed? ?out/i.test(shown)) {
      shown = unwrapped(await call(stage));
      continue;
    }
    steps.unshift(...told);
    const [, why = "", tool, input = ""] = steps.shift() ?? [];
    if (tool === undefined) return answer;
    if (why.includes("their answer")) await model.say("The skill has a question.", reply);
    if (why.includes("user agrees")) await model.say("Shall I apply these?", "Yes.");
    shown = unwrapped(await use(stage, tool, JSON.parse(input.replace("…", reply))));
  }
  throw new Error("The job takes too many steps.");
}

export const BY_MCP: Way = {
  name: "mcp",
  setUp: async ({ caller }) => ({
    command: process.execPath,
    args: [launcherPath(), "mcp", "--files", "."],
    env: caller.env as Record<string, string>,
  }),
  call,
  finish,
};
