// The soak's long jobs. Each edits, uses a shell, runs commands at its caller and asks a question.
// A step that is lost or done twice shows in its files.

import { randomBytes } from "node:crypto";
import { isDeepStrictEqual } from "node:util";
import { toolchainVariables } from "@skapi/protocol/toolchain-variables";
import { KIB } from "@skapi/protocol/units";
import type { ModelReply, ModelRequest, ToolCall } from "@skapi/testkit/stub-model";
import { range } from "es-toolkit";
import type { Agent } from "./agent.ts";
import { CHECK, runAtCaller } from "./caller-commands.ts";
import type { Net } from "./net.ts";
import { bash, edit } from "./play.ts";
import { ask } from "./scripted-jobs.ts";
import { PATIENCE_MS, throughRestarts } from "./soak-calls.ts";
import { agreeOnPrice, type DueJob, plainJob } from "./soak-charges.ts";
import { type Files, folderOf, treeOf } from "./trees.ts";
import { waitFor } from "./wait.ts";

const SKILL = "long";
const KINDS = ["edit", "shell", "edit", "command"] as const;
type Kind = (typeof KINDS)[number] | "question";

/** It spoils its copy, which neither the next run nor the caller may see. It lasts, to be hit. */
const SCRIPT = `cat log.txt | wc -l; sleep 0.2
echo spoilt >> log.txt; rm data.bin; head -c 1048576 /dev/zero > built.bin\n`;

export interface LongJobsReport {
  jobs: number;
  steps: number;
  commands: number;
  /** Faults that struck while a job was at work, and not waiting for its model. */
  faultsAtWork: number;
  /** Requests for a step that the model had been asked for. A kill of the owner may cost one. */
  repeatedRequests: number;
  /** Jobs that ended otherwise than planned, or whose commands or files were wrong. */
  surprises: string[];
}

/** Orders one job after another, and is the model of each. */
export class LongJobs {
  readonly due: DueJob[] = [];
  readonly report: LongJobsReport = {
    jobs: 0,
    steps: 0,
    commands: 0,
    faultsAtWork: 0,
    repeatedRequests: 0,
    surprises: [],
  };
  readonly #net: Net;
  readonly #caller: Agent;
  readonly #count: number;
  readonly #kinds: Kind[];
  readonly #hasJail: boolean;
  /** Steps are counted through all jobs. The model answers only those below this. */
  #allowed = 0;
  #reached = -1;
  /** What the steps gave, in the model's latest request. */
  #told: string[] = [];

  /** With no jail, the steps that need one are edits. */
  constructor(net: Net, caller: Agent, size: { jobs: number; steps: number }, hasJail: boolean) {
    this.#net = net;
    this.#caller = caller;
    this.#count = size.jobs;
    this.#hasJail = hasJail;
    this.#kinds = range(size.steps)
      .map((at): Kind => (hasJail ? KINDS[at % KINDS.length]! : "edit"))
      .with(Math.floor(size.steps / 2), "question");
  }

  async serve(owner: Agent): Promise<void> {
    await owner.serve([this.#net.skill(SKILL, { body: "Keep at it." })]);
    if (this.#hasJail) await owner.succeed(["skill", "allow", SKILL, "shell", "--yes"]);
    await agreeOnPrice(owner, this.#caller, SKILL);
  }

  /** Waits for the steps that were allowed, and then allows this share of all. */
  async advanceTo(share: number): Promise<void> {
    const isOver = (): boolean => this.report.jobs === this.#count;
    await waitFor(() => this.#reached >= this.#allowed || isOver(), PATIENCE_MS);
    this.#allowed = Math.ceil(share * this.#count * (this.#kinds.length + 1));
  }

  noteFault(): void {
    if (this.#reached < this.#allowed) this.report.faultsAtWork++;
  }

  /** Undefined for a request of another skill. */
  reply({ user, toolResults }: ModelRequest): Promise<ModelReply> | undefined {
    const job = /long-job-(\d+)/.exec(user)?.[1];
    if (job === undefined) return undefined;
    const step = Number(job) * (this.#kinds.length + 1) + toolResults.length;
    this.report[step > this.#reached ? "steps" : "repeatedRequests"]++;
    this.#reached = Math.max(this.#reached, step);
    this.#told = toolResults;
    const call = this.#callAt(toolResults.length);
    return waitFor(() => step < this.#allowed, PATIENCE_MS).then(() =>
      call ? { calls: [call] } : "Done.",
    );
  }

  async orderAll(): Promise<void> {
    for (; this.report.jobs < this.#count; this.report.jobs++) {
      const name = `long-job-${this.report.jobs}`;
      const surprise = await this.#order(name);
      if (surprise !== undefined) this.report.surprises.push(`${name}: ${surprise}`);
    }
  }

  #callAt(at: number): ToolCall | undefined {
    const calls = {
      edit: edit("log.txt", "end", `${at}\nend`),
      shell: bash(`echo ${at} >> shell.txt; sleep 0.05`),
      command: runAtCaller(),
      question: ask("Go on?"),
    };
    return this.#kinds[at] && calls[this.#kinds[at]];
  }

  #stepsOf(kind: Kind): number[] {
    return range(this.#kinds.length).filter((at) => this.#kinds[at] === kind);
  }

  /** Gives what went wrong, if anything did. */
  async #order(name: string): Promise<string | undefined> {
    const { control } = this.#caller;
    const data = randomBytes(256 * KIB);
    const sent = { "check.sh": SCRIPT, "log.txt": "end\n", "shell.txt": "", "data.bin": data };
    const dir = folderOf(this.#net, name, sent);
    const holds = (files: Files): boolean =>
      isDeepStrictEqual(treeOf(dir), treeOf(folderOf(this.#net, `${name}-due`, files)));
    const run = { commands: [CHECK], env: toolchainVariables(process.env) };
    const call = (request: string, more: object) =>
      throughRestarts(() =>
        control("call", {
          peer: "owner",
          skill: SKILL,
          input: { request },
          idempotencyKey: request,
          timeoutMs: PATIENCE_MS,
          ...more,
        }),
      );

    const workspace = { dir, ...(this.#hasJail && { run }) };
    const asked = await call(name, { workspace, session: true });
    if (!asked.ok || !asked.value.question) return `no question in ${JSON.stringify(asked)}`;
    const ended = await call(`${name}, yes`, { session: asked.value.session });
    if (!ended.ok) return ended.error;
    const { job } = ended.value;
    this.due.push({ ...plainJob(job), calls: [asked.value.job, job] });

    const edits = this.#stepsOf("edit");
    for (const at of this.#stepsOf("command")) {
      const lines = 1 + edits.filter((one) => one < at).length;
      if (this.#told[at] !== `${lines}\n[Exit code 0.]`) return `step ${at} gave ${this.#told[at]}`;
    }
    const ran = [asked, ended].flatMap(({ value }) => value.commands ?? []).length;
    this.report.commands += ran;
    if (ran !== this.#stepsOf("command").length) return `${ran} commands ran`;
    if (!holds(sent)) return "its files changed before the apply";
    // After a kill it may have been applied already. The files say whether all is well.
    await throughRestarts(() => control("jobs/apply", { job }));
    const linesOf = (kind: Kind): string => [...this.#stepsOf(kind), ""].join("\n");
    const changed = { "log.txt": `${linesOf("edit")}end\n`, "shell.txt": linesOf("shell") };
    return holds({ ...sent, ...changed }) ? undefined : "its files are wrong after the apply";
  }
}
