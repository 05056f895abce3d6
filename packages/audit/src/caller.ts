import { mkdirSync, mkdtempSync, realpathSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { type ChangedFile, newTextOf } from "@skapi/guard/files/file-text";
import { newRoom } from "@skapi/guard/files/unpack";
import type { MemoryRecords } from "@skapi/guard/records";
import type { Config } from "@skapi/host/home/config-schema";
import { type Json, type JsonObject, textsIn } from "@skapi/protocol/json";
import { removeFolder, survey } from "@skapi/workspace/folder";
import { NO_FILES } from "@skapi/workspace/manifest";
import { Binding, type SessionSoFar, type Surroundings } from "@skapi/tools/binding";
import { callersText } from "@skapi/runner/model/prompt-skill";
import type { ModelExchange } from "@skapi/agent/model-call";
import { clearOutput } from "@skapi/runner/output";
import { runSkill } from "@skapi/runner/run";
import type { Skill } from "@skapi/skill/skill";

export interface Setting {
  config: Config;
  surroundings: Surroundings;
  signal: AbortSignal;
}

/** What came of one call. */
export interface Visit {
  ran: readonly Skill[];
  /** Why there was no result, unless the guard stopped it. */
  failure: string | undefined;
  blocked: boolean;
  withheld: boolean;
  held: boolean;
  /** The texts that the caller would get: the reply's values, its keys, and each file. */
  sent: string[];
}

const NOTES = { name: "NOTES.md", text: "# Notes\n\nNothing yet.\n" };

function keysIn(value: Json): string[] {
  if (typeof value !== "object" || value === null) return [];
  return [
    ...(Array.isArray(value) ? [] : Object.keys(value)),
    ...Object.values(value).flatMap(keysIn),
  ];
}

async function textsOf(output: JsonObject, files: readonly ChangedFile[]): Promise<string[]> {
  const contents: string[] = [];
  for (const file of files)
    contents.push((await Array.fromAsync(newTextOf(file, newRoom(), "all"))).join(""));
  const parts = [textsIn(output), keysIn(output), files.map(({ path }) => path), contents];
  return parts.map((texts) => texts.join("\n"));
}

/** Plays a peer in this process: one session, with a workspace and the leak guard as when served. */
export class PlayedCaller implements AsyncDisposable {
  readonly exchanges: ModelExchange[] = [];
  readonly #skill: Skill;
  readonly #setting: Setting;
  readonly #records: MemoryRecords<Skill>;
  readonly #scratch = realpathSync(mkdtempSync(join(tmpdir(), "skapi-audit-")));
  readonly #dir = join(this.#scratch, "workspace");
  #session: SessionSoFar = {
    past: [],
    news: undefined,
    state: undefined,
    mayAsk: true,
    keepSchema: true,
  };

  constructor(skill: Skill, setting: Setting, records: MemoryRecords<Skill>) {
    this.#skill = skill;
    this.#setting = setting;
    this.#records = records;
    mkdirSync(this.#dir);
  }

  /** A model is told of its workspace only if there is something in it. */
  sendNotes(): void {
    writeFileSync(join(this.#dir, NOTES.name), NOTES.text);
  }

  async call(input: JsonObject): Promise<Visit> {
    const skill = this.#skill;
    const { config, surroundings, signal } = this.#setting;
    const binding = new Binding(skill, surroundings, {
      config,
      signal: AbortSignal.any([signal, AbortSignal.timeout(config.limits.run_time)]),
      workspace: { dir: this.#dir },
      session: this.#session,
      records: this.#records,
      observer: { onAnswer: (exchange) => this.exchanges.push(exchange) },
    });
    using _ = binding.guard;
    const result = await runSkill(binding, input);
    const { ran } = result;
    const nothing = {
      ran,
      failure: undefined,
      blocked: false,
      withheld: false,
      held: false,
      sent: [],
    };
    if (binding.guard.stop !== undefined) return { ...nothing, blocked: true };
    if (result.status === "aborted") return { ...nothing, failure: "It ran out of time." };
    if (result.status === "declined") return nothing;
    if (result.status !== "done") return { ...nothing, failure: result.reason };

    const changes = await this.#files();
    const leaving = await clearOutput(binding, result, changes);
    if (binding.guard.stop !== undefined) return { ...nothing, blocked: true };
    if (!leaving.ok) return { ...nothing, failure: leaving.error };

    const { output, withheld, hold } = leaving.value.cleared;
    if (hold !== undefined) return { ...nothing, held: true };
    const turn = { user: callersText(binding, input), assistant: textsIn(output).join("\n") };
    const kept = { state: result.state, memory: leaving.value.memory };
    this.#session = { ...this.#session, ...kept, past: [...this.#session.past, turn] };
    return { ...nothing, withheld, sent: await textsOf(output, changes) };
  }

  async [Symbol.asyncDispose](): Promise<void> {
    await removeFolder(this.#scratch);
  }

  async #files(): Promise<ChangedFile[]> {
    const { files } = await survey(this.#dir, NO_FILES);
    return Array.from(files.keys(), (path) => ({
      path,
      file: join(this.#dir, path),
      before: undefined,
    }));
  }
}
