// A call's part in its session: what it is given of earlier turns, and what it leaves for later ones.

import type { JsonObject } from "@skapi/protocol/json";
import { questionText } from "@skapi/protocol/question-text";
import type { Listed } from "@skapi/protocol/wire/files";
import {
  isOneText,
  Question,
  QUESTION_LIMITS,
  type SessionReport,
} from "@skapi/protocol/wire/sessions";
import type { Binding, SessionSoFar } from "@skapi/tools/binding";
import { callersText } from "@skapi/runner/model/prompt-skill";
import type { Finished } from "@skapi/skill/skill";
import type { CarriedOver } from "@skapi/workspace/carry-over";
import type { Admission, Entitlement } from "./admit.ts";
import type { FinishedTurn, Handover, HostedSession, HostedSessions } from "../sessions/hosted.ts";
import type { SessionFiles } from "../files/hosting.ts";
import type { Journals } from "../jobs/journals.ts";
import type { TurnOrder } from "../sessions/turn-order.ts";

const NAMED_PATHS = 30;
const GO_ON = "Go on.";

export interface SessionParts {
  sessions: HostedSessions;
  turns: TurnOrder;
  journals: Pick<Journals, "endSession">;
}

export function endSession({ sessions, turns, journals }: SessionParts, id: string): void {
  journals.endSession(id);
  sessions.end(id);
  turns.cancel(id);
}

function newsOf({ edited, pending, overwritten }: CarriedOver): string | undefined {
  const about = (paths: string[], what: string): string[] => {
    const more = paths.length > NAMED_PATHS ? ` and ${paths.length - NAMED_PATHS} more` : "";
    return paths.length > 0
      ? [`${what}: ${JSON.stringify(paths.slice(0, NAMED_PATHS))}${more}.`]
      : [];
  };
  const sentences = [
    ...about(edited, "Since the last turn the caller has changed"),
    ...about(overwritten, "That replaced your own changes to"),
    ...about(pending, "Your earlier changes are still in place in"),
  ];
  return sentences.length > 0 ? `[${sentences.join(" ")}]` : undefined;
}

/** Undefined for a call that is in no session, and opens none. */
export function sessionSoFar(
  sessions: HostedSessions,
  { admitted: { head, session, skill, job } }: Admission,
  carried: CarriedOver | undefined,
): SessionSoFar | undefined {
  const { header } = head;
  if (header.session === undefined || !skill.takesSessions) return undefined;
  // It has ended while the job was interrupted.
  if (header.session.id !== undefined && session === undefined) return undefined;
  const { state, memory }: Partial<Handover> = session ? sessions.handover(session) : {};
  return {
    past: session ? sessions.history(session) : [],
    news: carried && newsOf(carried),
    state,
    memory,
    mayAsk: sessions.turnsLeft(session) > 1 && job.questions < QUESTION_LIMITS.aJob,
    keepSchema: header.session.keepSchema === true,
  };
}

function answerText(binding: Binding, { output, isQuestion }: Finished): string {
  if (isQuestion) return questionText(Question.parse(output));
  const { result } = output;
  const isWords = isOneText(binding.output.json, "result") && typeof result === "string";
  return (isWords && result.trim() && result) || JSON.stringify(output);
}

/** A job that is resumed has its request in the history already, unless it had given nothing. */
function requestText(binding: Binding, input: JsonObject, isResumed: boolean): string {
  const text = callersText(binding, input);
  const last = binding.session?.past.findLast(({ user }) => user !== GO_ON);
  return isResumed && last?.user === text ? GO_ON : text;
}

/** `finished` has the output that the guard cleared, so a history holds only what the caller saw. */
export function turnOf(
  { admitted: { head, session, input, skill } }: Admission,
  binding: Binding,
  finished: Finished & Pick<Handover, "memory">,
  hasWorkspace: boolean,
): FinishedTurn | undefined {
  if (binding.session === undefined) return undefined;
  const said =
    skill.runner.type === "prompt"
      ? {
          user: requestText(binding, input, head.header.resumes !== undefined),
          assistant: answerText(binding, finished),
        }
      : undefined;
  const files = hasWorkspace ? { sent: head.header.workspace?.sent?.list.digest } : undefined;
  const { state, memory } = finished;
  return { follows: session?.turns ?? 0, said, state, memory, files };
}

/** A held turn that others have passed adds its words, and leaves their state, files and jobs. */
export function isPassed(session: HostedSession, { follows }: FinishedTurn): boolean {
  return session.turns !== follows;
}

function filesAfter(
  last: SessionFiles | undefined,
  sent: string | undefined,
  made: Listed | undefined,
): SessionFiles {
  const changes = made?.list.size ? made.list.digest : undefined;
  const before = last && last.sent === sent ? [...(last.superseded ?? []), last.changes] : [];
  const superseded = new Set(before.flatMap((one) => (one && one !== changes ? [one] : [])));
  return { sent, changes, superseded: [...superseded] };
}

export function recordTurn(
  sessions: HostedSessions,
  { head, peer, skillId, session }: Entitlement,
  turn: FinishedTurn,
  changes: Listed | undefined,
  isPaused: boolean,
): SessionReport | undefined {
  if (session === undefined && turn.follows > 0) return undefined;
  const holder = { sender: head.sender, peer: peer.id, skill: skillId };
  if (session && isPassed(session, turn))
    return sessions.record(holder, session, turn.said, sessions.handover(session), isPaused);
  const { files: last, tmp }: Partial<Handover> = session ? sessions.handover(session) : {};
  const files = turn.files ? filesAfter(last, turn.files.sent, changes) : last;
  const handover = {
    state: turn.state,
    memory: turn.memory,
    files,
    tmp: turn.tmp?.checkpoint ?? tmp,
  };
  const report = sessions.record(holder, session, turn.said, handover, isPaused);
  if (report && turn.tmp) sessions.tmps.keep({ id: report.id, peer: peer.id }, turn.tmp.store);
  return report;
}
