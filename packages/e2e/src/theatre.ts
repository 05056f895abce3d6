// An owner whose skills may run programs, and a caller who has its model take given steps.

import { mkdirSync } from "node:fs";
import { join } from "node:path";
import type { PermissionChange } from "@skapi/protocol/control/permissions";
import { startStubModel, type StubModel, type ToolCall } from "@skapi/testkit/stub-model";
import type { Agent, AgentOptions } from "./agent.ts";
import { connect, Net } from "./net.ts";
import { direct } from "./play.ts";

export interface Performance {
  /** What each step gave the model. */
  results: string[];
  system: string;
  /** The caller's folder, with the job's changes applied. */
  dir: string;
  /** The error's, if the call failed. */
  code?: string;
}

export class Theatre {
  readonly net: Net = new Net();
  owner!: Agent;
  #caller!: Agent;
  #model: StubModel | undefined;
  #part!: ReturnType<typeof direct>;
  #calls = 0;

  async start(options: AgentOptions = {}): Promise<void> {
    this.#model = await startStubModel();
    this.#part = direct(this.#model);
    const env = { ...this.#model.env, ...options.env };
    [this.owner, this.#caller] = await Promise.all([
      this.net.agent("owner", { ...options, env }),
      this.net.agent("caller"),
    ]);
    await connect(this.#caller, this.owner);
  }

  /** Serves the folder, and by default allows it scripts and a shell. */
  async allow(folder: string, change: Partial<PermissionChange> = {}): Promise<void> {
    await this.owner.serve([folder]);
    const skill = folder.split("/").at(-1)!;
    const { digest } = await this.owner.control("skills/approval", { skill });
    await this.owner.control("skills/allow", {
      skill,
      digest,
      switches: ["scripts", "shell"],
      ...change,
    });
  }

  async play(
    skill: string,
    steps: ToolCall[],
    files: Record<string, string> = {},
  ): Promise<Performance> {
    const sent = `sent-${++this.#calls}`;
    const dir = join(this.net.dir, sent);
    mkdirSync(dir);
    for (const [name, content] of Object.entries(files)) this.net.file(`${sent}/${name}`, content);
    const part = this.#part(steps);
    const seen = (): Performance => ({
      results: part.seen?.toolResults ?? [],
      system: part.seen?.system ?? "",
      dir,
    });
    try {
      const input = { request: part.cue };
      const { job, changes } = await this.#caller.control("call", {
        peer: "owner",
        skill,
        input,
        workspace: { dir },
      });
      if (changes?.length) await this.#caller.control("jobs/apply", { job, yes: true });
      return seen();
    } catch (error) {
      return { ...seen(), code: (error as { code: string }).code };
    }
  }

  async close(): Promise<void> {
    await this.net.close();
    await this.#model?.stop();
  }
}
