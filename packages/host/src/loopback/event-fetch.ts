import type { IncomingMessage } from "node:http";
import type { Endpoint } from "./endpoint.ts";

const { get } = process.getBuiltinModule("node:http");

interface Streamed {
  url: string;
  status: number;
  redirected: boolean;
  headers: { get(name: string): string | null };
  body: {
    getReader(): {
      read(): Promise<IteratorResult<Buffer, undefined> & { done: boolean }>;
      cancel(): Promise<void>;
    };
  };
}

/**
 * The `fetch` for an `EventSource` on a loopback endpoint. Node's own costs a process some 20 MB,
 * ends a stream that is quiet for five minutes, and may take a proxy.
 */
export function eventFetch({
  token,
}: Endpoint): (url: string | URL, init: { signal: AbortSignal }) => Promise<Streamed> {
  return async (url, { signal }) => {
    const response = await new Promise<IncomingMessage>((resolve, reject) => {
      get(url, { headers: { authorization: `Bearer ${token}` }, agent: false, signal }, resolve).on(
        "error",
        reject,
      );
    });
    const chunks = response[Symbol.asyncIterator]();
    const reader = {
      read: () => chunks.next() as never,
      cancel: async () => void response.destroy(),
    };
    return {
      url: String(url),
      status: response.statusCode ?? 0,
      redirected: false,
      headers: { get: (name) => response.headers[name]?.toString() ?? null },
      body: { getReader: () => reader },
    };
  };
}
