// A model that takes given steps in each job, through all of that job's calls.

import { join } from "node:path";
import { startStubModel, type ToolCall } from "@skapi/testkit/stub-model";
import type { Net } from "./net.ts";
import { write } from "./play.ts";

/** A tool call, the answer, or a function of how often it was asked for. */
type Step = ToolCall | string | ((tries: number) => any);

export const ask = (question: string): ToolCall => ({
  name: "AskUserQuestion",
  input: { question },
});
export const decline = (reason: string, details?: string): ToolCall => ({
  name: "Decline",
  input: { reason, details },
});
export const never = (): Promise<never> => new Promise(() => {});
export const writes = (count: number): ToolCall[] =>
  Array.from({ length: count }, (_, at) => write(`${at}.txt`, "x"));

export async function scriptedJobs(net: Net) {
  /** By cue. */
  const scripts = new Map<string, { steps: Step[]; lastWords: string }>();
  const asked = (cue: string) => model.requests.filter(({ user }) => user.includes(cue));
  const model = await startStubModel(({ user, tools, toolResults }): any => {
    const cue = /cue-\d+-/.exec(user)![0];
    const { steps, lastWords } = scripts.get(cue)!;
    if (tools.length === 0) return lastWords;
    const at = toolResults.length;
    const tries = asked(cue).filter((one) => one.tools.length > 0 && one.toolResults.length === at);
    const planned = steps[at] ?? "Done.";
    const step = typeof planned === "function" ? planned(tries.length) : planned;
    return step.name ? { calls: [step] } : step;
  });

  /** `lastWords` is what the model says when it is told that this step is its last. */
  function job(skill: string, steps: Step[], lastWords = "") {
    const cue = `cue-${scripts.size}-`;
    scripts.set(cue, { steps, lastWords });
    const dir = join(net.file(`${cue}/notes.txt`, "one\n"), "..");
    return {
      cue,
      dir,
      call: { peer: "owner", skill, input: { request: cue }, workspace: { dir } },
    };
  }
  return { model, scripts, asked, job };
}
