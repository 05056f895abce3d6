// How a model is told to go on with a job. A client that has its user allow each tool would ask
// for up to five, so there every step but the apply is an argument of the skill's own tool.

import type { Tool } from "@modelcontextprotocol/server";
import { isJsonObject, type JsonObject } from "@skapi/protocol/json";
import type { ClientTraits } from "./clients.ts";

export const NEXT_KEY = "skapi_next";
const STEPS = ["wait", "diff", "reply", "resume"];
const PREFIX = "skapi_";

export const NEXT_PROPERTY: JsonObject = {
  type: "object",
  description:
    "Only to go on with an earlier call, as its result says. Then give no other argument.",
  properties: {
    do: { type: "string", enum: STEPS },
    job: { type: "string" },
    session: { type: "string" },
    message: { type: "string" },
    path: { type: "string" },
    offset: { type: "integer" },
    round: { type: "integer" },
  },
  required: ["do"],
};

/** The words for a use of one of skapi's own tools. */
export type HowTo = (tool: Tool, given: object) => string;

/** `through` is the name of the skill's tool, if that takes `skapi_next`. */
export function howToFor({ asksFor, foldsDashes }: ClientTraits, through?: string): HowTo {
  // A client puts a prefix of its own before each name, and does not say which.
  const call = (name: string, given: object): string =>
    `call the tool whose name ends in ${foldsDashes ? name.replaceAll("-", "_") : name} with ${JSON.stringify(given)}`;
  return ({ name, annotations }, given) => {
    const step = name.slice(PREFIX.length);
    const isFree = asksFor === "writing" && annotations?.readOnlyHint;
    return through === undefined || isFree || !STEPS.includes(step)
      ? call(name, given)
      : call(through, { [NEXT_KEY]: { do: step, ...given } });
  };
}

/** The use of skapi's own tool that these arguments stand for. Some models fill every property. */
export function nextStepIn(given: JsonObject): { name: string; given: JsonObject } | undefined {
  const next = given[NEXT_KEY];
  if (!isJsonObject(next) || !(next["job"] || next["session"])) return undefined;
  const step = STEPS.find((one) => one === next["do"]);
  return step === undefined ? undefined : { name: PREFIX + step, given: next };
}
