// P8: the commands that a skill asks for. Nothing runs but one that begins with words that the
// caller named, in the jail, and within this home's limits.

import { randomUUID } from "node:crypto";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { CommandJail } from "@skapi/at-caller/command-jail";
import type { RunPlan } from "@skapi/at-caller/run-plan";
import type { Config } from "@skapi/host/home/config-schema";
import { messageOf } from "@skapi/protocol/errors";
import { parseJson } from "@skapi/protocol/json";
import { unlessThrown } from "@skapi/protocol/result";
import { commandLine } from "@skapi/protocol/shell";
import { SECOND } from "@skapi/protocol/units";
import { parseBody } from "@skapi/protocol/wire/bodies";
import {
  AskedCommand,
  COMMAND_LIMITS,
  CommandAnswer,
  isNamedCommand,
} from "@skapi/protocol/wire/commands";
import type { Envelope } from "@skapi/protocol/wire/envelope";
import type { Listed } from "@skapi/protocol/wire/files";
import { jailLimits } from "@skapi/tools/programs/limits";
import { takeEnclosed } from "@skapi/workspace/enclosed";
import type { PieceSource } from "@skapi/workspace/fetch";
import { BadFiles, type Manifest } from "@skapi/workspace/manifest";
import { roomFor } from "../../shared/files/stores.ts";
import type { OwnerLog } from "../../shared/records/owner-log.ts";
import type { Exchange } from "../exchanges/exchange.ts";
import type { Parcel } from "../files/parcel.ts";
import type { Collecting } from "./collect-changes.ts";
import { type BillParts, payForCommand } from "./job-bill.ts";
import { type JobRecord, type StoredCommand, usedBy } from "./job-store.ts";

/** With less room than this, a run's output would say nothing. */
const LEAST_OUTPUT_BYTES = 256;
const SAVE_AFTER_MS = SECOND / 4;

export interface CommandParts extends BillParts {
  config: Pick<Config, "limits">;
  ownerLog: Pick<OwnerLog, "record">;
  workspaces: Collecting["workspaces"];
}

interface CommandedJob {
  record: JobRecord;
  parcel: Parcel;
  update: (changes: Partial<JobRecord>) => void;
  /** Undefined once the call has its outcome. */
  exchange(): Pick<Exchange, "askForCommand" | "answerCommand"> | undefined;
}

type Ended = Omit<CommandAnswer, "runsLeft"> & { log: string };

export class JobCommands {
  readonly #parts: CommandParts;
  readonly #job: CommandedJob;
  readonly #plan: RunPlan;
  readonly #jail: CommandJail;
  #current: { pause: string; began: number; stop: AbortController } | undefined;
  /** One at a time: the next begins when the last has stopped. */
  #last: Promise<void> = Promise.resolve();
  /** Records the latest changes. That waits for the disk, so it comes after the answer if it can. */
  #keep: (() => void) | undefined;
  #fetchedBytes = 0;
  #repeatedAt = -Infinity;
  #closing: Promise<void> | undefined;

  constructor(parts: CommandParts, job: CommandedJob, plan: RunPlan) {
    const { limits } = parts.config;
    // Named as the next start expects of what a crash has left.
    const dir = join(parts.workspaces.stores.folderOf(job.record.peer), `run-${randomUUID()}`);
    this.#parts = parts;
    this.#job = job;
    this.#plan = plan;
    this.#jail = new CommandJail(plan.jail, dir, jailLimits(limits, limits.command_time));
    // One that a restart broke off is asked for again, if it is still wanted.
    if (job.record.plan.runs) this.#replan(this.#runs.filter(({ ms }) => ms !== undefined));
    // A run meets the same fault, and reports it.
    this.#prepare().catch(() => {});
  }

  /** The owner says that it waits at this pause. The command or its answer may have been lost. */
  remind(pause: string): void {
    if (this.#closing || pause === this.#current?.pause) return;
    if (!this.#answerAgain(pause)) this.#job.exchange()?.askForCommand(pause);
  }

  receive(message: Envelope): void {
    const { pause = "" } = message.header;
    if (this.#closing || pause === this.#current?.pause || this.#answerAgain(pause)) return;
    this.#stopCurrent();
    const { limits } = this.#parts.config;
    const used = usedBy(this.#job.record.plan);
    const room = limits.job_command_output - used.bytes;
    const runsLeft = Math.max(0, limits.job_commands - used.runs - 1);
    if (used.runs >= limits.job_commands || room < LEAST_OUTPUT_BYTES) {
      const refused = room < LEAST_OUTPUT_BYTES ? "output" : "runs";
      return this.#job.exchange()?.answerCommand(pause, { refused, output: "", runsLeft: 0 });
    }

    const asked = parseBody(AskedCommand, message.body);
    const run = { pause, command: commandLine(asked?.words ?? []) };
    const stop = new AbortController();
    const { signal } = stop;
    this.#current = { pause, began: performance.now(), stop };
    this.#replan([...this.#runs, run]);
    this.#last = this.#last
      .then(() => this.#run(message, asked, Math.min(room, COMMAND_LIMITS.outputBytes), signal))
      .catch((error: unknown): Ended => ({ refused: "failed", output: "", log: messageOf(error) }))
      .then((ended) => {
        if (!signal.aborted) this.#answer(pause, ended, runsLeft);
      })
      .catch(console.error);
  }

  /** No more is run. Unless it `isOver`, the next start runs again what was under way. */
  close(isOver = true): Promise<void> {
    if (isOver) this.#stopCurrent();
    this.#current?.stop.abort();
    this.#current = undefined;
    this.#saveChanges();
    return (this.#closing ??= this.#last.then(() => this.#jail.close()).catch(console.error));
  }

  get #runs(): StoredCommand[] {
    return this.#job.record.plan.runs ?? [];
  }

  async #prepare(): Promise<void> {
    const { parcel } = this.#job;
    const [files, blobs] = [await parcel.sent, await parcel.blobs];
    if (!this.#closing) this.#jail.prepare(files, blobs);
  }

  async #run(
    { header }: Envelope,
    asked: AskedCommand | undefined,
    mostBytes: number,
    signal: AbortSignal,
  ): Promise<Ended> {
    signal.throwIfAborted();
    if (asked === undefined) throw new BadFiles("The skill's command was unreadable.");
    if (!isNamedCommand(this.#plan.named, asked.words))
      return { refused: "unnamed", output: "", log: "" };
    const files = await this.#takeChanges(header, asked, signal);
    const blobs = await this.#job.parcel.blobs;
    return this.#jail.run(asked.words, files, blobs, { signal, mostBytes });
  }

  /** P10: the job is paid for in the moment in which its first changes can be applied. */
  async #takeChanges(
    { changes, charge }: Envelope["header"],
    asked: AskedCommand,
    signal: AbortSignal,
  ): Promise<Manifest> {
    const [{ workspaces }, { record, parcel, update }] = [this.#parts, this.#job];
    if (!changes?.list.size) return parcel.sent;
    const blobs = await parcel.blobs;
    await takeEnclosed(blobs, asked);
    const kept = await parcel.collect(changes, this.#sourceOf(changes, signal));
    await workspaces.changes.copyIn(record, kept, blobs);
    signal.throwIfAborted();
    const { follows, session, price } = record.plan;
    const keep = (): void =>
      workspaces.changes.record(record, kept, follows?.soFar ?? session?.lastJob);
    this.#keep = charge && price ? undefined : keep;
    if (charge && price) {
      keep();
      const chargedAs = payForCommand(this.#parts, record, charge);
      update({ plan: { ...record.plan, price: undefined, chargedAs } });
    }
    return parcel.withChanges(kept);
  }

  /** Each command could bring other files, so together they have the room that one peer's cache has. */
  #sourceOf(changes: Listed, signal: AbortSignal): PieceSource {
    const [{ workspaces, config }, { peer, plan }] = [this.#parts, this.#job.record];
    const wire = workspaces.transfers.from(peer, plan.requestId ?? "", signal);
    const fetched = this.#fetchedBytes + roomFor(changes);
    return {
      ...wire,
      pull: async (want) => {
        if (fetched > config.limits.workspace_cache)
          throw new BadFiles(
            "This job's commands have brought more files than limits.workspace_cache.",
          );
        this.#fetchedBytes = fetched;
        return wire.pull(want);
      },
    };
  }

  #answer(pause: string, { log, ...ended }: Ended, runsLeft: number): void {
    const { output, ...how } = ended;
    const answer = { ...ended, runsLeft };
    this.#endCurrent({ ...how, bytes: Buffer.byteLength(output) });
    this.#job.exchange()?.answerCommand(pause, answer);
    const path = this.#parts.workspaces.changes.commandFile(this.#job.record, this.#runs.length);
    mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
    writeFileSync(`${path}.log`, log, { mode: 0o600 });
    writeFileSync(`${path}.json`, JSON.stringify(answer), { mode: 0o600 });
    setTimeout(() => this.#saveChanges(), SAVE_AFTER_MS).unref();
  }

  /** False if it has none to give. An owner cannot have it sent at its own pace. */
  #answerAgain(pause: string): boolean {
    const run =
      1 + this.#runs.findLastIndex((one) => one.pause === pause && one.bytes !== undefined);
    if (run === 0) return false;
    if (performance.now() - this.#repeatedAt < SECOND) return true;
    this.#repeatedAt = performance.now();
    const path = this.#parts.workspaces.changes.commandFile(this.#job.record, run);
    const stored = unlessThrown(() => parseJson(readFileSync(`${path}.json`, "utf8")));
    const lost = { refused: "failed", output: "", runsLeft: 0 } as const;
    this.#job.exchange()?.answerCommand(pause, CommandAnswer.safeParse(stored).data ?? lost);
    return true;
  }

  #stopCurrent(): void {
    if (this.#current === undefined) return;
    this.#current.stop.abort();
    this.#endCurrent({ stoppedBy: "skill" });
  }

  #endCurrent(end: Partial<StoredCommand>): void {
    const { id: job, peer, skill } = this.#job.record;
    const ms = Math.round(performance.now() - this.#current!.began);
    const run = { ...this.#runs.at(-1)!, ...end, ms };
    this.#current = undefined;
    this.#replan(this.#runs.with(-1, run));
    const reason = `${run.command}; ${run.bytes ?? 0} bytes of output went back`;
    this.#parts.ownerLog.record({ event: "ran", peer, skill, job, ms, reason });
  }

  #saveChanges(): void {
    try {
      this.#keep?.();
    } catch (error) {
      console.error(error);
    }
    this.#keep = undefined;
  }

  #replan(runs: StoredCommand[]): void {
    this.#job.update({ plan: { ...this.#job.record.plan, runs } });
  }
}
