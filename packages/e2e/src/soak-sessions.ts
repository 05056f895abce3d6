// Workspaces, sessions and scripts under the soak: each turn edits files, and the caller applies it.

import { randomBytes } from "node:crypto";
import { appendFileSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { KIB } from "@skapi/protocol/units";
import type { Agent } from "./agent.ts";
import { whyNoJail } from "./find-jail.ts";
import type { Net } from "./net.ts";
import { PATIENCE_MS, throughRestarts } from "./soak-calls.ts";
import { folderOf } from "./trees.ts";

const SKILL = "keep-log";
const TURNS_IN_A_SESSION = 8;
const LOGS = ["first.log", "deep/second.log"];

const SCRIPT = `#!/bin/sh\nfor log in ${LOGS.join(" ")}; do echo "$1" >> $log; done\n`;
const BY_SCRIPT = `await ctx.runScript("scripts/note.sh", { args: [request] });`;
const BY_HAND = `for (const log of ${JSON.stringify(LOGS)})
  await ctx.writeFile("$task/" + log, (await ctx.readFile("$task/" + log)) + request + "\\n");`;

/** Resolves with whether the skill runs a script, which a machine with no jail cannot. */
export async function serveLogKeeper(net: Net, owner: Agent): Promise<boolean> {
  const hasJail = (await whyNoJail()) === undefined;
  const handler = `export default async ({ request }, ctx) => {
    ${hasJail ? BY_SCRIPT : BY_HAND}
    const turns = [...((await ctx.loadState()) ?? []), request];
    await ctx.saveState(turns);
    return { result: turns.join() };
  };`;
  const dir = net.skill(SKILL, {
    skapi: { workspace: true, sessions: true },
    handler,
    files: { "scripts/note.sh": SCRIPT },
  });
  await owner.serve([dir]);
  if (hasJail) await owner.succeed(["skill", "allow", SKILL, "scripts", "--yes"]);
  return hasJail;
}

/** One caller's folder, and what it must hold after the turns so far. */
export class Talker {
  readonly outcomes: string[] = [];
  /** Turns after which a file was not as it should be. */
  damaged = 0;
  /** Turns whose session had lost an earlier turn, or had one twice. */
  wrongHistories = 0;
  readonly #caller: Agent;
  readonly #name: string;
  readonly #dir: string;
  #log = "";
  #data = randomBytes(64 * KIB);
  #session: { id: string; turns: string[] } | undefined;

  constructor(net: Net, caller: Agent, name: string) {
    this.#caller = caller;
    this.#name = name;
    this.#dir = folderOf(net, name, this.#expected());
  }

  async takeTurn(): Promise<void> {
    const request = `${this.#name}-${this.outcomes.length}`;
    // The caller's own edit, so that each turn has something new to send.
    const more = randomBytes(16);
    appendFileSync(join(this.#dir, "data.bin"), more);
    this.#data = Buffer.concat([this.#data, more]);
    const ended = await throughRestarts(() =>
      this.#caller.control("call", {
        peer: "owner",
        skill: SKILL,
        input: { request },
        workspace: { dir: this.#dir },
        session: this.#session?.id ?? true,
        idempotencyKey: request,
        timeoutMs: PATIENCE_MS,
      }),
    );
    this.outcomes.push(ended.ok ? "OK" : ended.error);
    if (ended.ok) {
      const { job, output, session = "" } = ended.value;
      const turns = [...(this.#session?.turns ?? []), request];
      if (output["result"] !== turns.join()) this.wrongHistories++;
      this.#session = turns.length < TURNS_IN_A_SESSION ? { id: session, turns } : undefined;
      // After a kill it may have been applied already. The files say whether all is well.
      await throughRestarts(() => this.#caller.control("jobs/apply", { job }));
      this.#log += `${request}\n`;
    }
    if (!isDeepStrictEqual(this.#found(), this.#expected())) this.damaged++;
  }

  #expected(): Record<string, Buffer> {
    const logs = LOGS.map((log) => [log, Buffer.from(this.#log)] as const);
    return { ...Object.fromEntries(logs), "data.bin": this.#data };
  }

  #found(): Record<string, Buffer> {
    const paths = readdirSync(this.#dir, { recursive: true, withFileTypes: true })
      .filter((entry) => !entry.isDirectory())
      .map(({ parentPath, name }) => join(parentPath, name));
    return Object.fromEntries(
      paths.map((path) => [path.slice(this.#dir.length + 1), readFileSync(path)]),
    );
  }
}
