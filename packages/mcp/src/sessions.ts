// Follow-ups and questions: the client's model answers with a tool, or its user in a form.

import { inputRequired, type InputRequiredResult, type Tool } from "@modelcontextprotocol/server";
import { printable } from "@skapi/client/words/printable";
import type { Control } from "@skapi/protocol/control-api";
import type { Job, Outcome } from "@skapi/protocol/control/calls";
import type { Session } from "@skapi/protocol/control/sessions";
import { SkapiError } from "@skapi/protocol/errors";
import type { JsonObject } from "@skapi/protocol/json";
import { boundsOf } from "./changes.ts";
import type { SharedFolder } from "./files.ts";
import type { HowTo } from "./next-step.ts";

export const SESSION_PROPERTY: JsonObject = {
  type: "string",
  description:
    "To follow up an earlier call: the session that its result named. Leave it out to start anew.",
};

export const REPLY_TOOL: Tool = {
  name: "skapi_reply",
  description:
    "Answers a question of a peer's skill, or follows up its result, in plain words. The skill " +
    "remembers the session, and is sent the same files again as they are now.",
  inputSchema: {
    type: "object",
    properties: {
      session: { type: "string", description: "The session that the earlier result named." },
      message: { type: "string" },
    },
    required: ["session", "message"],
  },
  annotations: { openWorldHint: true },
};

/** The key of the form among a request's responses. */
export const FORM = "question";

/** A turn sends its session's files again, so one that works on another folder is refused. */
export async function findSession(
  control: Control,
  folder: SharedFolder | undefined,
  id: unknown,
): Promise<Session> {
  const { sessions } = await control("sessions/list", {});
  const found = sessions.find(({ role, session }) => role === "caller" && session === id);
  if (found?.lastJob === undefined)
    throw new SkapiError(
      "NO_SESSION",
      "There is no such session, or it has ended. Call the skill anew, without one.",
    );
  await control("jobs/changes", { job: found.lastJob, within: boundsOf(folder) });
  return found;
}

export function sessionNote({ session, question }: Outcome, howTo: HowTo): string {
  const reply = howTo(REPLY_TOOL, { session, message: "…" });
  return question === undefined
    ? `To follow up, ${reply}.`
    : `That is a question, and the work is not done. Put it to the user unless you know their answer, then ${reply}.`;
}

/** The client sends the request again with the user's answer, and with the job as its state. */
export function formFor(
  { peer, skill }: Job,
  { job, question, options = [] }: Outcome,
): InputRequiredResult {
  const asker = `The skill ${JSON.stringify(skill)} of the peer ${JSON.stringify(peer.name)}`;
  const choices = [...new Set(options.map(printable))];
  const hasChoices = choices.length > 0;
  const form = inputRequired.elicit({
    message: printable(`${asker} asks this, and will see your answer:\n\n${question}`),
    requestedSchema: {
      type: "object",
      properties: {
        ...(hasChoices && { choice: { type: "string", title: "Choose", enum: choices } }),
        answer: {
          type: "string",
          title: hasChoices ? "Or say it in your own words" : "Your answer",
        },
      },
      required: hasChoices ? [] : ["answer"],
    },
  });
  return inputRequired({ inputRequests: { [FORM]: form }, requestState: job });
}

/** Empty if the user declined or filled in nothing, and if the client declined by itself. */
export function answerIn(form: Record<string, unknown> = {}): string {
  const texts = [form["choice"], form["answer"]].filter((text) => typeof text === "string");
  return texts.join("\n").trim();
}
