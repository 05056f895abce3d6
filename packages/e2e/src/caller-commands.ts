// Jobs whose model runs a small project's tests on its caller's machine.

import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { toolchainVariables } from "@skapi/protocol/toolchain-variables";
import type { ToolCall } from "@skapi/testkit/stub-model";
import type { Net } from "./net.ts";
import { scriptedJobs } from "./scripted-jobs.ts";

export const CHECK = "sh check.sh";
/** It passes once `notes.txt` says two. With `loud` it prints much, and with `hang` it never ends. */
const SCRIPT = `
case "$1" in loud) seq 100000;; hang) sleep 600;; esac
echo "notes: $(cat notes.txt), arguments: $*"
echo scribble > left-behind.txt
grep -q two notes.txt
`;

export const runAtCaller = (command = CHECK): ToolCall => ({
  name: "RunAtCaller",
  input: { command },
});

export async function commandJobs(net: Net) {
  const jobs = await scriptedJobs(net);
  function job(...given: Parameters<typeof jobs.job>) {
    const { cue, dir, call } = jobs.job(...given);
    writeFileSync(join(dir, "check.sh"), SCRIPT);
    const run = { commands: [CHECK], env: toolchainVariables(process.env) };
    const told = () => jobs.asked(cue).at(-1)!.toolResults;
    return { cue, dir, told, call: { ...call, workspace: { dir, run } } };
  }
  return { ...jobs, job };
}
