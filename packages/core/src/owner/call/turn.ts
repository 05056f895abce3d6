// A call's part in its session: what it is given of earlier turns, and what it leaves for later ones.

import { questionText } from "@skapi/protocol/question-text";
import { isOneText, Question, type SessionReport } from "@skapi/protocol/wire/sessions";
import type { Binding, SessionSoFar } from "@skapi/tools/binding";
import { callersText } from "@skapi/runner/model/prompt-skill";
import type { Finished } from "@skapi/skill/skill";
import type { CarriedOver } from "@skapi/workspace/carry-over";
import type { SessionFiles } from "../files/hosting.ts";
import type { Admission } from "./admit.ts";
import type { HostedSessions } from "../sessions/hosted.ts";
import type { TurnOrder } from "../sessions/turn-order.ts";

const NAMED_PATHS = 30;

export interface SessionParts {
  sessions: HostedSessions;
  turns: TurnOrder;
}

export function endSession({ sessions, turns }: SessionParts, id: string): void {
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
  { admitted: { head, session, skill, callsLeft } }: Admission,
  carried: CarriedOver | undefined,
): SessionSoFar | undefined {
  const { header } = head;
  if (header.session === undefined || !skill.takesSessions) return undefined;
  return {
    past: session ? sessions.history(session) : [],
    news: carried && newsOf(carried),
    state: session && sessions.handover(session).state,
    mayAsk: Math.min(sessions.turnsLeft(session), callsLeft ?? Infinity) > 1,
    keepSchema: header.session.keepSchema === true,
  };
}

function answerText({ skill }: Binding, { output, isQuestion }: Finished): string {
  if (isQuestion) return questionText(Question.parse(output));
  const { result } = output;
  const isWords = isOneText(skill.output.json, "result") && typeof result === "string";
  return (isWords && result.trim() && result) || JSON.stringify(output);
}

/** `finished` has the output that the guard cleared, so a history holds only what the caller saw. */
export function recordTurn(
  sessions: HostedSessions,
  { admitted: { head, peer, skillId, session, input, skill } }: Admission,
  binding: Binding,
  finished: Finished,
  turnsFiles: SessionFiles | undefined,
): SessionReport | undefined {
  if (binding.session === undefined) return undefined;
  const said =
    skill.runner.type === "prompt"
      ? { user: callersText(binding, input), assistant: answerText(binding, finished) }
      : undefined;
  const holder = { sender: head.sender, peer: peer.id, skill: skillId };
  const files = turnsFiles ?? (session && sessions.handover(session).files);
  return sessions.record(holder, session, said, { state: finished.state, files });
}
