import { contextBytes } from "@skapi/agent/conversation";
import { textMessage } from "@skapi/agent/loop/messages";
import { definitionOf } from "@skapi/agent/loop/model-run";
import type { ModelCall } from "@skapi/agent/model-call";
import type { ModelEndpoint } from "@skapi/agent/model-config";
import { askModel } from "@skapi/agent/provider/ask";
import type { StepFailure } from "@skapi/agent/provider/types";
import type { Result } from "@skapi/protocol/result";
import { Judgement, vetted } from "@skapi/skill/needs/judgement";
import type { Skill } from "@skapi/skill/skill";
import { JUDGE_INSTRUCTIONS, questionAbout } from "./question.ts";

const TOOLS = [
  definitionOf([
    "Judgement",
    { description: "Say what the skill needs when it is served.", inputSchema: Judgement },
  ]),
];
/** Some models cannot be made to call a tool, so one that has not is asked once more. */
const NUDGES = ["", "\n\nAnswer only by calling Judgement, with exactly the fields of its schema."];
/** The rest is for the instructions and the model's reasoning. */
const SKILL_SHARE = 0.5;

/** "unusable" is a model that answers, but not in the shape. */
export async function askForJudgement(
  call: ModelCall,
  endpoint: ModelEndpoint,
  skill: Skill,
): Promise<Result<Judgement, StepFailure | { kind: "unusable"; cause: string }>> {
  const length = Math.floor(SKILL_SHARE * contextBytes(call.binding.config, skill));
  const question = questionAbout(skill, length);
  for (const nudge of NUDGES) {
    const asked = await askModel(call, endpoint, {
      instructions: JUDGE_INSTRUCTIONS,
      messages: [textMessage("user", question + nudge)],
      tools: TOOLS,
      mayCallTools: true,
    });
    if (!asked.ok) return asked;
    const [given, second] = asked.value.calls.filter(({ name }) => name === "Judgement");
    const { data } = Judgement.safeParse(given?.input);
    if (data && second === undefined) return { ok: true, value: vetted(data, skill) };
  }
  const cause = `${endpoint.name} did not answer in the form that was asked for.`;
  return { ok: false, error: { kind: "unusable", cause } };
}
