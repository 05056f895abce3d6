// Makes the one call that a message stands for: a request, an answer, a follow-up or a resumption.

import { rmSync } from "node:fs";
import { join } from "node:path";
import { UnsupportedOperationError } from "@a2a-js/sdk/errors";
import { resumeJob, startJob } from "@skapi/client/jobs";
import type { SharedFolder } from "@skapi/mcp/files";
import type { Control } from "@skapi/protocol/control-api";
import type { Discovery, Job } from "@skapi/protocol/control/calls";
import { errorInfo, SkapiError } from "@skapi/protocol/errors";
import { firstFew } from "@skapi/protocol/first-few";
import { SECOND } from "@skapi/protocol/units";
import { workspaceInMessage } from "./message-files.ts";
import { inBrief, inputInMessage, type SentMessage } from "./message-input.ts";
import type { TaskRecord, TaskRecords } from "./task-records.ts";
import { RESUME_WORD } from "./task-status.ts";

const CARD_PATIENCE_MS = 3 * SECOND;
const MOST_NAMED = 20;

export interface GatewayParts {
  control: Control;
  /** Its id, which a new name leaves as it is. */
  peer: string;
  files: SharedFolder | undefined;
  records: TaskRecords;
}

/** In the background, so that it shows the user no price that `discover --accept` could then take. */
export async function peerCard(
  { control, peer }: Pick<GatewayParts, "control" | "peer">,
  isEnough: (cached: Discovery) => boolean = () => false,
): Promise<Discovery> {
  const cached = await control("discover", { peer, background: true, cached: true });
  if (isEnough(cached)) return cached;
  const fresh = control("discover", { peer, background: true, timeoutMs: CARD_PATIENCE_MS });
  return fresh.catch(() => cached);
}

function onlySkill({ skills }: Discovery): string {
  const [only, second] = skills;
  if (only !== undefined && second === undefined) return only.name;
  const names = firstFew(
    skills.map(({ name }) => JSON.stringify(name)),
    MOST_NAMED,
  );
  throw new SkapiError("USAGE", `Name a skill in metadata.skill. The peer has: ${names || "none"}`);
}

/** A task that follows up the last of its `context`, which has the latest first, if it can. */
function newTask(
  sent: SentMessage,
  skill: string,
  context: TaskRecord[],
  filesDir: string,
): Omit<TaskRecord, "job" | "calledAt" | "unsent"> {
  const last = context.find((one) => one.skill === skill);
  // The next turn of an open task's session would be taken for the answer to its question.
  const earlier = last?.session && last.status && !last.awaits ? last : undefined;
  // From the message alone, so that its repeat after a crash is the same call.
  const id = sent.digest.slice(0, 32);
  const contextId = sent.message.contextId || sent.digest.slice(32);
  const { session, folder = join(filesDir, id) } = earlier ?? {};
  return { id, contextId, skill, messages: [], history: [], session, folder };
}

function unsentSentences({ ignored, leftOut = [] }: Job): string[] {
  const files = leftOut.map(({ path, reason }) => `${JSON.stringify(path)} (${reason})`);
  const keys = ignored.map((key) => `${JSON.stringify(key)} (the skill has no such input)`);
  const all = [...files, ...keys];
  return all.length > 0 ? [`These were not sent: ${firstFew(all, MOST_NAMED)}.`] : [];
}

/** `named` is the task that the message names, which must await it. */
export async function callFor(
  parts: GatewayParts,
  sent: SentMessage,
  named: TaskRecord | undefined,
  context: TaskRecord[],
): Promise<TaskRecord> {
  const { control, peer, records } = parts;
  const wanted = sent.skill ?? (named ?? context[0])?.skill;
  const card = await peerCard(parts, ({ skills }) =>
    wanted ? skills.some(({ name }) => name === wanted) : skills.length === 1,
  );
  const skill = wanted ?? onlySkill(card);
  if (named !== undefined && skill !== named.skill)
    throw new SkapiError("USAGE", `That task is for the skill ${named.skill}.`);
  const task = named ?? newTask(sent, skill, context, records.filesDir);

  using undo = new DisposableStack();
  async function call(): Promise<Job> {
    if (named?.awaits === "resume") {
      if (sent.text.trim().toLowerCase() === RESUME_WORD && sent.message.parts.length === 1)
        return resumeJob(control, { job: named.job });
      throw new UnsupportedOperationError(
        `That task was cut off, and takes no new input. Send it just the text "${RESUME_WORD}", or cancel it.`,
      );
    }
    const view = card.skills.find(({ name }) => name === skill);
    const facts = card.facts.find((one) => one.skill === skill);
    const input = inputInMessage(sent, view, task.session !== undefined);
    if (!records.all().some(({ folder }) => folder === task.folder))
      undo.defer(() => rmSync(task.folder, { recursive: true, force: true }));
    const files = await workspaceInMessage(sent, parts.files, task.folder, undo);
    // With no `maxPrice`, only a price that the user has accepted is paid.
    return startJob(control, {
      peer,
      skill,
      input,
      workspace: files ?? (facts?.workspace ? {} : undefined),
      session: task.session ?? facts?.sessions,
      idempotencyKey: records.keyFor(sent.digest),
    });
  }
  const job = await call().catch((error: unknown) => {
    // A refusal frees the message for another try. With the daemon gone, the job may have begun.
    if (errorInfo(error).code === "DAEMON_DOWN") undo.move();
    else records.dropKey(sent.digest);
    throw error;
  });
  undo.move();

  const asked = task.status?.message ? [task.status.message] : [];
  const saved = records.save({
    ...task,
    messages: [...task.messages, sent.digest],
    history: [...task.history, ...asked, inBrief(sent, task.id, task.contextId)],
    job: job.job,
    calledAt: Date.now(),
    unsent: unsentSentences(job),
    status: undefined,
    awaits: undefined,
  });
  records.dropKey(sent.digest);
  return saved;
}
