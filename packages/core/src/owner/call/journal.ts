// One call's hand on its job's journal.

import { readdir, stat } from "node:fs/promises";
import { join } from "node:path";
import { cut } from "@skapi/agent/conversation";
import type { Config } from "@skapi/host/home/config-schema";
import { messageOf } from "@skapi/protocol/errors";
import { KIB } from "@skapi/protocol/units";
import type { Skill } from "@skapi/skill/skill";
import { type JobJournal, type JournalEntry, MAIN_RUN, merged } from "@skapi/tools/journal/entry";
import { checkpointsOf } from "@skapi/workspace/checkpoints";
import type { Store } from "../../shared/store/store.ts";
import type { Catalog } from "../catalog/catalog.ts";
import type { Hosted } from "../files/hosting.ts";
import type { JournalHead, Journals, PinnedSkill, StoredEnding } from "../jobs/journals.ts";
import { endPause } from "../jobs/pauses.ts";
import { type ActiveCall, ranMs } from "../requests/call-queue.ts";
import type { FinishedTurn, HostedSession, HostedSessions } from "../sessions/hosted.ts";
import type { Admission } from "./admit.ts";
import { MOST_STALLS, offerDigests } from "./recall.ts";

/** In units of the payload limit. Past it, a job's steps give way to what it needs to go on. */
const JOBS_PAYLOADS = 4;
const KEPT_OF_OUTPUT = 64 * KIB;

export interface JournalParts {
  config: Pick<Config, "limits">;
  store: Store;
  journals: Journals;
  sessions: Pick<HostedSessions, "handover" | "tmps">;
  catalog: Pick<Catalog, "idOf" | "snapshots">;
}

async function sizeOfFolder(folder: string): Promise<number> {
  const entries = await readdir(folder, { recursive: true, withFileTypes: true }).catch(() => []);
  const sizes = entries.map(({ parentPath, name }) => stat(join(parentPath, name)));
  return (await Promise.all(sizes)).reduce((sum, { size }) => sum + size, 0);
}

export class CallJournal {
  readonly #parts: JournalParts;
  readonly #call: ActiveCall;
  readonly #head: JournalHead;
  readonly #isResumed: boolean;
  readonly #hasBegun: boolean;
  /** How many of the call's effects are stored. */
  #traced = 0;
  #hasSteps = false;
  /** What the journal weighed when its steps were last merged. */
  #mergedBytes = 0;
  readonly #session: HostedSession | undefined;
  #tmpCheckpoint: string | undefined;

  /** With no wait, so that one transaction has the call's start and its journal. */
  constructor(parts: JournalParts, call: ActiveCall, { admitted }: Admission) {
    const { journals, store } = parts;
    const { head, job, skill, input, price, session, earlier, recalled } = admitted;
    this.#parts = parts;
    this.#call = call;
    this.#session = session;
    const { how, journal: before } = recalled ?? {};
    this.#hasBegun = how !== undefined;
    if (how === "recovered" && before) {
      this.#head = { ...before, stalls: before.stalls + 1 };
      this.#isResumed = recalled?.last?.isResumed === true;
      journals.save(this.#head);
      const own = journals.lines(job.id, "step").filter((line) => line.call === before.call);
      this.#traced = call.trace.push(...own.flatMap(({ content }) => content.trace));
      call.steps = before.steps;
      return;
    }
    this.#isResumed = how === "resumed";
    const outcome = before && journals.last(before, "ending")?.outcome;
    const wasDelivered = outcome === "OK" || outcome === "HELD";
    const stored = {
      job,
      name: admitted.call,
      version: skill.view.version,
      input,
      price,
      session: session?.id,
      offered: offerDigests(head),
      earlier,
      isResumed: this.#isResumed,
    };
    this.#head = journals.beginCall(head.header.id, stored, this.#pinned(skill, ""));
    const soFar = before && this.#soFar();
    if (soFar === undefined) return;
    // A question's changes are its session's. After a turn that failed, only the words are left.
    const goesOn = this.#isResumed || before?.pause === session?.question;
    const { scratch } = soFar.tally.checkpoints;
    const kept = goesOn && scratch !== undefined ? { scratch } : {};
    // The owner has released a result without seeing /tmp.
    const { tmp: _, ...butTmp } = soFar.tally.checkpoints;
    const resumed = outcome === "HELD" ? butTmp : soFar.tally.checkpoints;
    const entry: JournalEntry = {
      runs: goesOn ? {} : Object.fromEntries(Object.keys(soFar.runs).map((key) => [key, null])),
      guard: wasDelivered || !goesOn ? [{ type: "delivered" }] : [],
      tally: { ...soFar.tally, checkpoints: this.#isResumed ? resumed : kept },
    };
    if (this.#isResumed) {
      endPause(store, before?.pause ?? "");
      this.#head.stalls += 1;
    } else this.#head.stalls = 0;
    journals.add(this.#head, "step", { entry, trace: [] });
  }

  get spentMs(): number {
    return this.#head.spentMs;
  }

  /** Whether the job has a step to go on from, and has not failed to do so too often. */
  get canResume(): boolean {
    return this.#hasSteps && this.#head.stalls < MOST_STALLS;
  }

  /** As of its last step, if the job has written there. */
  get tmp(): FinishedTurn["tmp"] {
    const checkpoint = this.#tmpCheckpoint;
    return checkpoint === undefined ? undefined : { store: this.#tmpStore, checkpoint };
  }

  get #tmpStore(): string {
    return join(this.#parts.journals.folderOf(this.#head), "tmp");
  }

  /** Keeps each skill as it is now, unless the job has it already. */
  async pin(skills: readonly Skill[], isUnused = false): Promise<void> {
    const { catalog, journals } = this.#parts;
    for (const skill of skills) {
      const pins = this.#head.skills;
      const at = pins.findIndex(({ id }) => id === catalog.idOf(skill));
      const known = pins[at];
      if (known && (isUnused || (known.key && !known.isUnused))) continue;
      // Without room for a snapshot the job still runs, and goes on for as long as nothing is edited.
      const key = await catalog.snapshots.keep(skill).catch((error: unknown) => {
        console.error(`Cannot keep a snapshot of ${skill.view.name}: ${messageOf(error)}`);
        return "";
      });
      pins[at === -1 ? pins.length : at] = { ...this.#pinned(skill, key), isUnused };
      journals.save(this.#head);
    }
  }

  /** For one run of the call, in files that have just been laid out. */
  open(hosted: Hosted | undefined): JobJournal {
    const { journals } = this.#parts;
    const soFar = this.#soFar();
    this.#hasSteps = soFar !== undefined;
    this.#tmpCheckpoint = soFar?.tally.checkpoints.tmp;
    return {
      soFar,
      hasBegun: this.#hasBegun,
      call: this.#head.call,
      spentMs: ranMs(this.#call) ?? 0,
      isResumed: this.#isResumed && this.#hasHeardInput(soFar),
      append: (entry, nested, isVital) => this.#append(entry, nested, isVital),
      tmpRoot: () => journals.newFolder(this.#head),
      inheritTmp: this.#wayToInheritTmp(),
      checkpoints: (folder, dir) => {
        if (soFar?.tally.checkpoints[folder] === undefined)
          journals.discardCheckpoints(this.#head, folder);
        const store = join(journals.folderOf(this.#head), folder);
        return folder === "workspace" && hosted
          ? hosted.checkpoints(store)
          : checkpointsOf(dir, store);
      },
    };
  }

  /** The daemon is stopping in good order, which is not the job's doing. */
  suspend(): void {
    const head = this.#head;
    this.#parts.journals.save({
      ...head,
      stalls: Math.max(0, head.stalls - 1),
      spentMs: ranMs(this.#call) ?? head.spentMs,
    });
  }

  end({ output, ...ending }: StoredEnding): void {
    const content = { ...ending, output: output && cut(output, KEPT_OF_OUTPUT) };
    this.#parts.journals.add(this.#head, "ending", content);
  }

  /** After its outcome is stored. */
  async tidy(): Promise<void> {
    const { journals, store } = this.#parts;
    const { job } = this.#head;
    const folder = journals.folderOf(this.#head);
    if (!store.get("SELECT 1 FROM pauses WHERE job = ?", job)) {
      await store.committed();
      return journals.discardCheckpoints(this.#head);
    }
    journals.noteFolderBytes(job, await sizeOfFolder(folder).catch(() => 0));
  }

  async #append(entry: JournalEntry, nested: readonly Skill[], isVital: boolean): Promise<void> {
    const { journals, store, config } = this.#parts;
    const [head, call] = [this.#head, this.#call];
    await this.pin(nested);
    Object.assign(head, {
      pause: null,
      stalls: 0,
      spentMs: ranMs(call) ?? 0,
      steps: call.steps ?? 0,
    });
    journals.add(head, "step", { entry, trace: call.trace.slice(this.#traced) });
    this.#traced = call.trace.length;
    this.#hasSteps = true;
    this.#tmpCheckpoint = entry.tally.checkpoints.tmp;
    if (head.bytes > Math.max(JOBS_PAYLOADS * config.limits.payload, 2 * this.#mergedBytes)) {
      const whole = this.#soFar() ?? entry;
      journals.dropSteps(head);
      journals.add(head, "step", { entry: whole, trace: call.trace, isMerged: true });
      this.#mergedBytes = head.bytes;
    }
    const synced = store.synced();
    await (isVital ? synced : store.committed());
  }

  #wayToInheritTmp(): JobJournal["inheritTmp"] {
    const [{ sessions }, session] = [this.#parts, this.#session];
    const id = session && sessions.handover(session).tmp;
    if (session === undefined || id === undefined) return undefined;
    return () => sessions.tmps.copyTo(session, this.#tmpStore).then(() => id);
  }

  /** An answer that failed before its first step is in no run, so its resumption must bring it. */
  #hasHeardInput(soFar: JournalEntry | undefined): boolean {
    const requests = this.#parts.journals.lines(this.#head.job, "request");
    const latest = requests.findLast(({ content }) => !content.isResumed);
    return (soFar?.runs[MAIN_RUN]?.fields.call ?? -1) >= (latest?.call ?? 0);
  }

  #soFar(): JournalEntry | undefined {
    const lines = this.#parts.journals.lines(this.#head.job, "step");
    return merged(lines.map(({ content }) => content.entry));
  }

  #pinned(skill: Skill, key: string): PinnedSkill {
    return { id: this.#parts.catalog.idOf(skill), key, digest: skill.digest };
  }
}
