import type { JsonObject } from "@skapi/protocol/json";
import type { wrapLanguageModel } from "ai";

/** The AI SDK's contract with a provider, which `ai` itself does not export. */
type SdkModel = ReturnType<typeof wrapLanguageModel>;
export type ProviderRequest = Parameters<SdkModel["doGenerate"]>[0];
export type ProviderAnswer = Awaited<ReturnType<SdkModel["doGenerate"]>>;
export type AnswerStream = Awaited<ReturnType<SdkModel["doStream"]>>["stream"];
export type ProviderModel = Pick<SdkModel, "doGenerate">;
export type ProviderMessage = ProviderRequest["prompt"][number];
export type ModelsMessage = Extract<ProviderMessage, { role: "assistant" }>;
export type ToolDefinition = Extract<
  NonNullable<ProviderRequest["tools"]>[number],
  { type: "function" }
>;

/** A POST whose body is JSON text, as every provider's package makes them. */
export type JsonPost = (url: string, init: RequestInit & { body?: string }) => Promise<Response>;

export interface StepRequest {
  instructions: string;
  messages: ProviderMessage[];
  /** Sent even when they may not be called, since a model's reasoning is bound to them. */
  tools: ToolDefinition[];
  mayCallTools: boolean;
}

export interface ToolUse {
  id: string;
  name: string;
  /** Null if what the model wrote is no JSON object. */
  input: JsonObject | null;
}

export interface StepAnswer {
  /** Without the model's reasoning. */
  text: string;
  calls: ToolUse[];
  /** Whether it ended at the model's token limit. */
  isCutOff: boolean;
  /** All of it, with its reasoning and signatures, to send back unchanged. */
  said: ModelsMessage;
}

/** What only the owner can mend: a rejected key, no credit, an unknown model, a server that is down. */
export type ModelOutage = "key" | "credit" | "unknown" | "down";

export interface StepFailure {
  /**
   * "request" is any other complaint about what was sent. An "outage" is a server that is down or
   * busy. For "cost" nothing was sent, since a limit left no room.
   */
  kind: "too long" | "tools" | "request" | "outage" | "cost" | "other";
  /** For the owner, in the server's words less the key. It may quote the prompt. */
  cause: string;
  outage?: ModelOutage;
}
