// What a journal stores of a job. Each entry is a state from which the job can go on, written as
// its difference from the one before.

import type { ToolOutcome } from "@skapi/agent/loop/messages";
import type { ModelRun, NextMove } from "@skapi/agent/loop/model-run";
import type { ProviderMessage } from "@skapi/agent/provider/types";
import type { GuardNote } from "@skapi/guard/notes";
import type { Skill } from "@skapi/skill/skill";
import type { Checkpoints } from "@skapi/workspace/checkpoints";

/** The key of the called skill's run. A nested skill's or a subagent's has that of the tool use that started it. */
export const MAIN_RUN = "main";

export type Answered = Extract<NextMove, { type: "done" }>;

/** A model's run, with how far its next move has got. */
export interface StoredRun extends ModelRun {
  next: NextMove;
  /** How many moves it has had, so that each use of a tool has a key of its own. */
  moves: number;
  /** While tools run: what each has given. */
  outcomes: (ToolOutcome | null)[];
  /** Which of the job's calls it has last been told of, from 0. */
  call: number;
  /** Whether an answer that misses its schema gets another try, and how many the guard may refuse. */
  mayObject: boolean;
  rewordings: number;
  /** The answer that it is rewording. */
  usable: Answered | null;
  /** Of a subagent's run: its type and its task, for the owner. */
  label?: string;
  /** The run as it waited for subagents that a limit then stopped. A resumed job goes back to it. */
  waiting?: StoredRun | null;
}

export interface RunChange {
  fields: Partial<Omit<StoredRun, "messages">>;
  /** How many of the earlier messages stay, before the `added` ones. */
  kept: number;
  added: ProviderMessage[];
}

/** The workspace, the folder in which programs work without one, and /tmp. */
export type KeptFolder = "workspace" | "scratch" | "tmp";

/** An entry has all of it. */
export interface Tally {
  checkpoints: Partial<Record<KeptFolder, string>>;
  /** The digests of outside effects: those that have begun, and those that were when the run broke off. */
  underWay: string[];
  unknown: string[];
  /** The nested skills that have run, by name. */
  nested: string[];
  workspaceGrowth: number;
  /** Release 2 stored none. */
  freeCommands?: number;
  /** The rest count for one of the job's calls. */
  call: number;
  tokens: number;
  /** Release 2 stored none. */
  steps?: number;
  hadLastStep: boolean;
  isCutOff: boolean;
}

/**
 * What `WebFetch` knows, each as a digest.
 * - `link`: a URL that it may fetch.
 * - `site`: a host that the caller has named.
 * - `composed`: a URL that the model has written to a tool, which may hand it back.
 * - `fetch`: a use that has been counted.
 */
export type LinkNote = [kind: "link" | "site" | "composed" | "fetch", digest: string];

export interface JournalEntry {
  /** Null for a nested run that is over. */
  runs: Record<string, RunChange | null>;
  guard: GuardNote[];
  links?: LinkNote[];
  tally: Tally;
}

/** Where one job's steps are kept. */
export interface JobJournal {
  /** All its entries so far, as one. */
  readonly soFar: JournalEntry | undefined;
  /** Whether the job has run before, if only up to its first request. */
  readonly hasBegun: boolean;
  /** Which of the job's calls this is, from 0. */
  readonly call: number;
  /** How much of its time the call has used. */
  readonly spentMs: number;
  /** Whether this call takes up a job that was cut off, and so has nothing new to say. */
  readonly isResumed: boolean;
  /** It survives a crash once this resolves, and a power cut too if it `isVital`. */
  append(entry: JournalEntry, nested: readonly Skill[], isVital: boolean): Promise<void>;
  checkpoints(folder: KeptFolder, dir: string): Checkpoints;
  /** A new private path, which a crash does not leave behind for long. */
  tmpRoot(): string;
  /** If its session has a /tmp: puts that among the job's checkpoints, and gives its id. */
  readonly inheritTmp: (() => Promise<string>) | undefined;
}

export function changeOf(
  before: StoredRun | undefined,
  { messages, ...now }: StoredRun,
): RunChange {
  const isNew = ([name, value]: [string, unknown]): boolean =>
    before?.[name as keyof StoredRun] !== value;
  const differs = messages.findIndex((message, at) => message !== before?.messages[at]);
  const kept = differs === -1 ? messages.length : differs;
  const fields = Object.fromEntries(Object.entries(now).filter(isNew));
  return { fields, kept, added: messages.slice(kept) };
}

/** One entry that says all that a job's entries say, from its first. Undefined for none. */
export function merged(entries: Iterable<JournalEntry>): JournalEntry | undefined {
  const runs = new Map<string, RunChange>();
  const guard: GuardNote[] = [];
  const links: LinkNote[] = [];
  let tally: Tally | undefined;
  for (const entry of entries) {
    for (const [key, change] of Object.entries(entry.runs)) {
      const run = runs.get(key) ?? { fields: {}, kept: 0, added: [] };
      if (change === null) runs.delete(key);
      else {
        Object.assign(run.fields, change.fields);
        run.added.splice(change.kept, Infinity, ...change.added);
        runs.set(key, run);
      }
    }
    for (const note of entry.guard) guard.push(note);
    for (const note of entry.links ?? []) links.push(note);
    ({ tally } = entry);
  }
  return tally && { runs: Object.fromEntries(runs), guard, links, tally };
}

/** Of an entry that `merged` has made. */
export function runsIn({ runs }: JournalEntry): [key: string, run: StoredRun][] {
  return Object.entries(runs).flatMap(([key, run]): [string, StoredRun][] =>
    run ? [[key, { ...run.fields, messages: run.added } as StoredRun]] : [],
  );
}
