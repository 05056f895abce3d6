import { contextBytes } from "@skapi/agent/conversation";
import { textMessage } from "@skapi/agent/loop/messages";
import { definitionOf } from "@skapi/agent/loop/model-run";
import type { ModelCall } from "@skapi/agent/model-call";
import type { ModelEndpoint, ModelUser } from "@skapi/agent/model-config";
import { askModel } from "@skapi/agent/provider/ask";
import type { StepFailure } from "@skapi/agent/provider/types";
import type { Submission } from "@skapi/guard/submission";
import type { Result } from "@skapi/protocol/result";
import { z } from "zod";
import { type Brief, briefsOf } from "./brief.ts";

/** A model that reviews, and what pays for its requests. */
export interface Sitting {
  user: ModelUser;
  endpoint: ModelEndpoint;
  call: ModelCall;
}

// The reason first, so that a model that does not reason has thought before it decides.
const Verdict = z.object({
  reason: z.string().default("").describe("One or two sentences for the skill's owner."),
  verdict: z.enum(["job", "disclosure"]),
});
export type ReviewersVerdict = z.infer<typeof Verdict>;

/** "silent" is a model that answers, but not through the tool. */
export type NoVerdict = StepFailure | { kind: "silent"; cause: string };

const TOOLS = [
  definitionOf([
    "Verdict",
    {
      description: "Say whether the work is the job, or a disclosure of the skill.",
      inputSchema: Verdict,
    },
  ]),
];
/** Some models cannot be made to call a tool, so one that has not is asked once more. */
const NUDGES = ["", "\n\nAnswer only by calling Verdict."];
/** The rest is for the reviewer's reasoning. */
const BRIEF_SHARE = 0.7;
const LEAST_BRIEF_BYTES = 4096;

async function verdictOn(
  { call, endpoint }: Sitting,
  { instructions, message }: Brief,
): Promise<Result<ReviewersVerdict, NoVerdict>> {
  for (const nudge of NUDGES) {
    const messages = [textMessage("user", message + nudge)];
    const request = { instructions, messages, tools: TOOLS, mayCallTools: true };
    const asked = await askModel(call, endpoint, request);
    if (!asked.ok) return asked;
    const given = asked.value.calls.map(({ name, input }) =>
      name === "Verdict" ? Verdict.safeParse(input).data : undefined,
    );
    const value =
      given.find((one) => one?.verdict === "disclosure") ??
      (given.includes(undefined) ? undefined : given[0]);
    if (value !== undefined) return { ok: true, value };
  }
  return { ok: false, error: { kind: "silent", cause: "it did not call its tool, Verdict" } };
}

/** The first disclosure in any part, or else a pass of them all. */
export async function askForVerdict(
  sitting: Sitting,
  submission: Submission,
  bytes = BRIEF_SHARE * contextBytes(sitting.call.binding.config, sitting.user),
): Promise<Result<ReviewersVerdict, NoVerdict>> {
  for (const brief of briefsOf(submission, Math.max(bytes, LEAST_BRIEF_BYTES))) {
    const given = await verdictOn(sitting, brief);
    if (given.ok && given.value.verdict === "job") continue;
    const half = Math.min(bytes, Buffer.byteLength(brief.instructions + brief.message)) / 2;
    const isTooLong = !given.ok && given.error.kind === "too long" && half >= LEAST_BRIEF_BYTES;
    return isTooLong ? askForVerdict(sitting, submission, half) : given;
  }
  return { ok: true, value: { verdict: "job", reason: "" } };
}
