import type { EmbeddingsConfig } from "@skapi/host/home/config-schema";
import { messageOf } from "@skapi/protocol/errors";
import { parseJson } from "@skapi/protocol/json";
import { MINUTE } from "@skapi/protocol/units";
import { z } from "zod";

/** A text's meaning as a direction, of length 1. The product of two is their cosine. */
export type Vector = Float32Array;

/** Few enough for any server's limit on a batch. */
const TEXTS_A_REQUEST = 32;
const MAX_ERROR_LENGTH = 200;

const Answer = z.object({
  data: z.array(z.object({ index: z.int().optional(), embedding: z.array(z.number()).min(1) })),
});

function unit(numbers: number[]): Vector {
  const length = Math.sqrt(numbers.reduce((sum, number) => sum + number * number, 0));
  if (length === 0) throw new Error("it gave a vector of zeros");
  return Float32Array.from(numbers, (number) => number / length);
}

async function request(config: EmbeddingsConfig, input: readonly string[]): Promise<Vector[]> {
  const key = config.key ?? (config.key_env && process.env[config.key_env]);
  if (config.key_env && !key) throw new Error(`${config.key_env} is not set`);
  const response = await fetch(`${config.url.replace(/(\/embeddings)?\/?$/, "")}/embeddings`, {
    method: "POST",
    headers: { "content-type": "application/json", ...(key && { authorization: `Bearer ${key}` }) },
    body: JSON.stringify({ model: config.name, input, encoding_format: "float" }),
    // The private text goes where the owner said, and no further.
    redirect: "error",
    signal: AbortSignal.timeout(MINUTE),
  });
  const body = await response.text();
  if (!response.ok) throw new Error(`HTTP ${response.status} ${body.slice(0, MAX_ERROR_LENGTH)}`);
  const { data } = Answer.safeParse(parseJson(body)).data ?? {};
  if (data?.length !== input.length) throw new Error("it did not give one embedding for each text");
  return data
    .toSorted((a, b) => (a.index ?? 0) - (b.index ?? 0))
    .map(({ embedding }) => unit(embedding));
}

/** Asks the owner's OpenAI-compatible server. */
export async function embed(config: EmbeddingsConfig, texts: readonly string[]): Promise<Vector[]> {
  const vectors: Vector[] = [];
  try {
    for (let at = 0; at < texts.length; at += TEXTS_A_REQUEST)
      vectors.push(...(await request(config, texts.slice(at, at + TEXTS_A_REQUEST))));
  } catch (error) {
    const why = messageOf((error as Error).cause ?? error);
    throw new Error(`the embedder at ${config.url} failed: ${why}`, { cause: error });
  }
  return vectors;
}

export function cosine(a: Vector, b: Vector): number {
  if (a.length !== b.length) throw new Error("the embedder's vectors differ in length");
  let sum = 0;
  for (let at = 0; at < a.length; at++) sum += a[at]! * b[at]!;
  return sum;
}
