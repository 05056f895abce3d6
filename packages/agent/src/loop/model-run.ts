// A run of the model's loop, as plain JSON: all that is needed to take its next step.

import type { Config } from "@skapi/host/home/config-schema";
import type { JsonObject } from "@skapi/protocol/json";
import { z } from "zod";
import { contextBytes, type PastTurn, resultLength } from "../conversation.ts";
import { defuseMarkers } from "../markers.ts";
import type { ModelUser } from "../model-config.ts";
import type { OfferedTool } from "../offered-tool.ts";
import type {
  ProviderMessage,
  StepAnswer,
  StepFailure,
  ToolDefinition,
  ToolUse,
} from "../provider/types.ts";
import { textMessage, type ToolOutcome, weighMessages, withoutSuspects } from "./messages.ts";

export interface ModelRun {
  instructions: string;
  tools: ToolDefinition[];
  /** Whether a model that takes no tools may do the call without them. */
  areToolsSpare: boolean;
  /** What the caller asked, which always stays whole, and the message that ends with it. */
  opening: string;
  openingAt: number;
  /** Only added to, until a summary takes the place of all. */
  messages: ProviderMessage[];
  /** What the messages weigh, and may weigh, apart from the opening. */
  weight: number;
  room: number;
  resultLength: number;
  stepsLeft: number;
  /** Whether the model has had a tool's result. */
  hasWorked: boolean;
  mayCallTools: boolean;
  /** Whether a limit has ended its work. */
  isCutShort: boolean;
  /** Whether its last answer had nothing in it to use. */
  wasSilent: boolean;
  /** For the next request: a word from skapi, and how often its new images have been refused. */
  notice: string | null;
  imageRefusals: number;
  /** While tools run: the answer that called them. */
  calling: Omit<StepAnswer, "said"> | null;
  /** While a summary is written: how many of the messages it covers. */
  summarising: { count: number; mayCallTools: boolean } | null;
}

/** `isAtLimit` is told, not kept, because all the runs of a call share its limits. */
export type ModelRunEvent = { isAtLimit: boolean } & (
  | { type: "started" }
  | { type: "answered"; answer: StepAnswer }
  | { type: "failed"; failure: StepFailure }
  /** One for each call that was to be run, in their order. */
  | { type: "ran"; outcomes: ToolOutcome[] }
  /** Takes up a run that is paused or done. */
  | { type: "told"; text: string; mayCallTools: boolean }
);

export type NextMove =
  /** `requestOf` gives the request. */
  | { type: "ask" }
  | { type: "run"; calls: ToolUse[] }
  /** `lead` is what the model wrote beside its question. */
  | { type: "pause"; question: JsonObject | null; lead: string }
  | { type: "done"; text: string; cutBy: "limit" | "length" | null }
  | { type: "fail"; cause: string; kind: "input too large" | "outage" | "other" };

export interface Stepped {
  state: ModelRun;
  next: NextMove;
  /** For the owner's log. */
  remark?: string;
}

export interface RunOpening {
  skill?: ModelUser | undefined;
  instructions: string;
  tools: ReadonlyMap<string, OfferedTool>;
  past?: readonly PastTurn[] | undefined;
  request: string;
}

/** The rest of the context is for the answer. */
const PROMPT_SHARE = 0.8;

export function definitionOf([name, { description, inputSchema }]: [
  string,
  OfferedTool,
]): ToolDefinition {
  const { $schema: _, ...schema } =
    inputSchema instanceof z.ZodType
      ? z.toJSONSchema(inputSchema, { target: "draft-7", io: "input" })
      : inputSchema;
  return {
    type: "function",
    name,
    description,
    inputSchema: schema as ToolDefinition["inputSchema"],
  };
}

/** Of all that no summary can shorten. */
export function fixedWeight(run: Pick<ModelRun, "instructions" | "tools" | "opening">): number {
  return Buffer.byteLength(run.instructions + JSON.stringify(run.tools) + run.opening);
}

export function newModelRun(config: Config, given: RunOpening): ModelRun {
  const { skill, instructions, past = [], request } = given;
  const tools = [...given.tools].map(definitionOf);
  const opening = defuseMarkers(request);
  const earlier = past.flatMap(({ user, assistant }) => [
    textMessage("user", user),
    textMessage("assistant", assistant),
  ]);
  const prompt = contextBytes(config, skill) * PROMPT_SHARE;
  return {
    instructions,
    tools,
    areToolsSpare: tools.length > 0 && given.tools.values().every(({ isSpare }) => isSpare),
    opening,
    openingAt: earlier.length,
    messages: [...earlier, textMessage("user", request)],
    weight: weighMessages(earlier),
    // The context may be larger than is known. If it is not, the server says so.
    room: Math.floor(Math.max(prompt - fixedWeight({ instructions, tools, opening }), prompt / 4)),
    resultLength: resultLength(config, skill),
    stepsLeft: config.limits.steps,
    hasWorked: false,
    mayCallTools: true,
    isCutShort: false,
    wasSilent: false,
    notice: null,
    imageRefusals: 0,
    calling: null,
    summarising: null,
  };
}

export function withMessages(run: ModelRun, added: readonly ProviderMessage[]): ModelRun {
  return {
    ...run,
    messages: [...run.messages, ...added],
    weight: run.weight + weighMessages(added),
  };
}

/** The run as its next request shows it, which is history once the model has answered. */
export function asSent(run: ModelRun): ModelRun {
  const messages = withoutSuspects(run.messages, run.imageRefusals);
  const notices = run.notice === null ? [] : [textMessage("user", run.notice)];
  return withMessages({ ...run, messages, notice: null, imageRefusals: 0 }, notices);
}

export function asking(state: ModelRun): Stepped {
  return { state, next: { type: "ask" } };
}

/** For a later call of its job, which has limits of its own. */
export function withNewLimits(run: ModelRun, { limits }: Config): ModelRun {
  const reopened = run.isCutShort && { isCutShort: false, mayCallTools: true, notice: null };
  return { ...run, ...reopened, stepsLeft: limits.steps, wasSilent: false };
}
