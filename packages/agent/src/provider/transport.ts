import { formatSize, MIB } from "@skapi/protocol/units";
import type { ModelEndpoint } from "../model-config.ts";
import { ModelFailure } from "./failure.ts";
import { dispatcherFor } from "./proxy.ts";
import type { JsonPost } from "./types.ts";

/** Twice what the longest answer of any model takes as a stream. */
const MAX_RESPONSE_BYTES = 32 * MIB;

/** Counts what comes out of decompression, which a limit on the socket would not. */
function bounded(): TransformStream<Uint8Array, Uint8Array> {
  let size = 0;
  return new TransformStream({
    transform(chunk, controller) {
      size += chunk.length;
      if (size > MAX_RESPONSE_BYTES)
        throw new ModelFailure(`its response is over ${formatSize(MAX_RESPONSE_BYTES)}`);
      controller.enqueue(chunk);
    },
  });
}

/** Reaches the model's server: through the environment's proxy, and with a bounded response. */
export function transportTo({ query }: Pick<ModelEndpoint, "query">): JsonPost {
  return async (address, init) => {
    const url = new URL(address);
    for (const [name, value] of new URLSearchParams(query)) url.searchParams.set(name, value);
    const [{ fetch }, dispatcher] = await Promise.all([import("undici"), dispatcherFor(url)]);
    const response = await fetch(url, { ...(init as object), dispatcher });
    const { status, statusText } = response;
    const body = (response.body as ReadableStream<Uint8Array> | null)?.pipeThrough(bounded());
    return new Response(body, { status, statusText, headers: [...response.headers] });
  };
}
