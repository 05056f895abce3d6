// Ollama cuts the start of a prompt that does not fit, and that is the skill. It also drops whole
// earlier messages. All that it tells of either is the number of tokens that it read.
import { SECOND } from "@skapi/protocol/units";
import { z } from "zod";
import type { ModelEndpoint } from "../model-config.ts";
import { ModelFailure } from "./failure.ts";
import { transportTo } from "./transport.ts";
import type { ProviderAnswer, ProviderMessage, ProviderRequest } from "./types.ts";

export const LARGER_WINDOW =
  "Give the model a larger context window. For Ollama, set OLLAMA_CONTEXT_LENGTH=32768 or more " +
  "where its server starts, and restart that";
export const CUT_PROMPT = "its server cut the prompt";

/** Prose and code take 3 to 5. */
const MOST_CHARACTERS_A_TOKEN = 6;
/** No server's window is so small that it cuts a shorter prompt. */
const LEAST_CHECKED_TOKENS = 256;
const ASK_MS = 5 * SECOND;

const LoadedModels = z.object({
  models: z.array(z.object({ name: z.string(), context_length: z.int().positive() })),
});

/** In tokens. Only Ollama tells, and only of a model that it has loaded. */
export async function ollamaWindow(endpoint: ModelEndpoint): Promise<number | undefined> {
  const { url, name, key } = endpoint;
  const reply: unknown = await transportTo(endpoint)(`${url.replace(/\/v1$/, "")}/api/ps`, {
    headers: key ? { authorization: `Bearer ${key}` } : {},
    signal: AbortSignal.timeout(ASK_MS),
  })
    .then((response) => response.json())
    .catch(() => undefined);
  const names = [name.toLowerCase(), `${name.toLowerCase()}:latest`];
  const loaded = LoadedModels.safeParse(reply).data?.models ?? [];
  return loaded.find((model) => names.includes(model.name.toLowerCase()))?.context_length;
}

/** Leaves out reasoning and the tools' schemas, which a server may not pass on. */
function textsOf({ content }: ProviderMessage): string[] {
  if (typeof content === "string") return [content];
  return content.flatMap((part) => {
    if (part.type === "text") return part.text;
    return part.type === "tool-result" && part.output.type === "text" ? part.output.value : [];
  });
}

function leastTokens({ prompt }: ProviderRequest): number {
  // One token can hold a whole indent, or a table's rule.
  const lengths = prompt
    .flatMap(textsOf)
    .map((text) => text.replaceAll(/[\s=*#_.|:-]{2,}/g, " ").length);
  return Math.floor(lengths.reduce((sum, length) => sum + length, 0) / MOST_CHARACTERS_A_TOKEN);
}

/** Ollama keeps a whole window, or half of one and two tokens. */
function fills(read: number, window: number): boolean {
  return read >= window || read === Math.floor(window / 2) + 2;
}

function truncated(how: string): ModelFailure {
  return new ModelFailure(`${CUT_PROMPT}${how}. ${LARGER_WINDOW}`, { kind: "too long" });
}

/** Throws if the model has read only a part of the request. */
export async function checkPromptWasRead(
  endpoint: ModelEndpoint,
  request: ProviderRequest,
  { usage, response }: ProviderAnswer,
): Promise<void> {
  const read = usage.inputTokens.total;
  if (!read || endpoint.provider !== "openai-compatible") return;
  const { system_fingerprint: server } = Object(response?.body) as { system_fingerprint?: unknown };
  const isOllama = server === "fp_ollama";
  // A gateway may count only what was not cached, so from others a low count alone proves nothing.
  const isRound = read >= 512 && [0, 2].includes(read % 512);
  if (!isOllama && !isRound) return;

  const least = leastTokens(request);
  if (least >= LEAST_CHECKED_TOKENS && read < least)
    throw truncated(`, and read ${read} tokens of at least ${least}`);
  const window =
    isOllama && read >= LEAST_CHECKED_TOKENS ? await ollamaWindow(endpoint) : undefined;
  if (window !== undefined && fills(read, window)) throw truncated(` to ${read} tokens`);
}
