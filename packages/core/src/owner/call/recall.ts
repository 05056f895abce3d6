// Finds the job that a call goes on with, and the skills as that job had them.

import type { Result } from "@skapi/protocol/result";
import type { Skill } from "@skapi/skill/skill";
import type { Peers } from "../../shared/peers/peers.ts";
import type { Tables } from "../../shared/store/store.ts";
import type { Catalog } from "../catalog/catalog.ts";
import type { JournalHead, Journals, PinnedSkill, StoredCall } from "../jobs/journals.ts";
import { jobWithKey } from "../jobs/job-keys.ts";
import { type HostedJob, jobPausedBy } from "../jobs/pauses.ts";
import type { Refusal } from "../requests/replies.ts";
import type { RequestHead } from "../requests/requests.ts";
import type { HostedSessions } from "../sessions/hosted.ts";

/** A job that is taken up so often with no step between may be what crashes the daemon. */
export const MOST_STALLS = 3;

export interface RecallParts {
  store: Tables;
  journals: Journals;
  peers: Pick<Peers, "ofSender">;
  sessions: Pick<HostedSessions, "byId">;
  catalog: Pick<Catalog, "find" | "nameOf" | "snapshots">;
}

export interface EarlierJob {
  /** The same call after a restart, the answer to a question, or a job that was cut off. */
  how: "recovered" | "answered" | "resumed";
  job: HostedJob;
  /** A handler's job has none. */
  journal: JournalHead | undefined;
  /** The call that it repeats or carries on, unless it is an answer. */
  last: StoredCall | undefined;
}

export interface Recalled extends EarlierJob {
  /** The called one, and then the nested ones. None if the job goes on with the skill as it is served. */
  skills: Skill[];
}

/** So that a job can be resumed only with the files that it had. */
export function offerDigests({ header: { workspace } }: RequestHead): string {
  return workspace ? `${workspace.sent?.list.digest} ${workspace.base?.list.digest}` : "";
}

/** Undefined for a call that begins a job, and for one that names what is not its sender's. */
export function earlierJob(
  { store, journals, peers, sessions, catalog }: RecallParts,
  { sender, header }: RequestHead,
  isRecovered: boolean,
): EarlierJob | undefined {
  if (isRecovered || header.resumes !== undefined) {
    const journal = journals.ofRequest(sender, isRecovered ? header.id : (header.resumes ?? ""));
    const last = journal && journals.last(journal, "request");
    const job = isRecovered ? last?.job : jobPausedBy(store, journal?.pause ?? "", "cut_off");
    const how = isRecovered ? "recovered" : "resumed";
    return job && { how, job: { ...job, sender }, journal, last };
  }
  if (header.key !== undefined) {
    const keyed = jobWithKey(store, { peer: peers.ofSender(sender).id, sender }, header.key);
    const job = jobPausedBy(store, keyed?.cutOff ?? "", "cut_off");
    const journal = job && journals.ofJob(job.id);
    const last = journal && journals.last(journal, "request");
    return job && { how: "resumed", job: { ...job, sender }, journal, last };
  }
  const question = header.session?.id && sessions.byId(header.session.id)?.question;
  const job = question ? jobPausedBy(store, question, "question") : undefined;
  if (job?.sender !== sender || catalog.nameOf(job.skill) !== header.skill) return undefined;
  return { how: "answered", job, journal: journals.ofJob(job.id), last: undefined };
}

async function recallSkill(
  { catalog }: RecallParts,
  { id, key, digest }: PinnedSkill,
): Promise<Result<Skill>> {
  if (key !== "") return catalog.snapshots.recall(key);
  const name = catalog.nameOf(id);
  const entry = catalog.find(name);
  return entry?.state === "served" && entry.skill?.digest === digest
    ? { ok: true, value: entry.skill }
    : { ok: false, error: `The skill ${name} is no longer served as it was.` };
}

export async function recall(
  parts: RecallParts,
  earlier: EarlierJob,
): Promise<Result<Recalled, Refusal>> {
  const { how, job, journal } = earlier;
  const skills: Skill[] = [];
  for (const pinned of journal?.skills ?? []) {
    const skill = await recallSkill(parts, pinned);
    if (skill.ok) skills.push(skill.value);
    else if (pinned.isUnused) continue;
    else if (how === "answered") {
      // Its session still has what was said, and the files.
      parts.journals.remove(job.id);
      return { ok: true, value: { ...earlier, journal: undefined, skills: [] } };
    } else return { ok: false, error: { code: "INTERRUPTED", reason: skill.error } };
  }
  return { ok: true, value: { ...earlier, skills } };
}
