import { hash } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { json } from "node:stream/consumers";

export interface StubEmbedder extends AsyncDisposable {
  /** For `guard.embeddings`. */
  config: { name: string; url: string };
  /** Assign to it to answer every request with this instead. */
  fault: { status: number; headers?: Record<string, string>; body?: string } | undefined;
}

const DIMENSIONS = 1024;
const WORD = /\p{L}+/gu;

/** Into a made-up language, which only the stub embedder understands. */
export function translate(text: string): string {
  return text.replaceAll(WORD, (word) => `${word}qx`);
}

/** A text means the words that it has, in either language. */
function meaningOf(text: string): number[] {
  const vector = Array.from({ length: DIMENSIONS }, () => 0);
  for (const word of text.toLowerCase().match(WORD) ?? [])
    vector[hash("sha256", word.replace(/qx$/, ""), "buffer").readUInt16BE() % DIMENSIONS] = 1;
  return vector;
}

/** An OpenAI-compatible embeddings server on loopback. */
export async function startStubEmbedder(): Promise<StubEmbedder> {
  const server = createServer((request, response) => {
    void json(request).then((body) => {
      const { input } = body as { input: string[] };
      const { fault } = stub;
      if (fault) return response.writeHead(fault.status, fault.headers).end(fault.body);
      const data = input.map((text, index) => ({ index, embedding: meaningOf(text) }));
      return response.end(JSON.stringify({ data }));
    });
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const stub: StubEmbedder = {
    config: { name: "stub", url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/v1` },
    fault: undefined,
    [Symbol.asyncDispose]: async () => server.close().closeAllConnections(),
  };
  return stub;
}
