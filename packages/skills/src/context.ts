import type { Json, JsonObject } from "@skapi/protocol/json";

/** The operations that a handler can lend to the model, by their names in `ctx`. */
export type ToolName = "readReference" | "readFile" | "writeFile" | "fetch" | "call";

export interface FetchInit {
  method?: string;
  headers?: Record<string, string> | [string, string][] | Headers;
  body?: string | URLSearchParams | Uint8Array | ArrayBuffer | null;
  redirect?: "follow" | "manual" | "error";
  signal?: AbortSignal;
}

export type FetchResponse = Pick<
  Response,
  "ok" | "status" | "statusText" | "url" | "headers" | "text" | "json" | "bytes" | "arrayBuffer"
>;

/** A handler's only ways to affect the world. */
export interface SkillContext {
  /** The model's text. Rejects with the code `NO_MODEL` when the owner has configured none. */
  llm(request: { user: Json; tools?: ToolName[] }): Promise<string>;
  readFile(path: string): Promise<string>;
  writeFile(path: string, text: string): Promise<void>;
  fetch(url: string | URL, init?: FetchInit): Promise<FetchResponse>;
  call(skill: string, input: JsonObject): Promise<JsonObject>;
  progress(fraction: number): void;
  signal: AbortSignal;
}

export type Handler = (input: JsonObject, ctx: SkillContext) => unknown;

export type Operation = "llm" | "readFile" | "writeFile" | "fetch" | "call";

/** A response as JSON. The body is text where it can be, which spares the sandbox the decoding. */
export interface FetchReply {
  status: number;
  statusText: string;
  url: string;
  headers: [string, string][];
  body: string;
  encoding: "utf8" | "base64";
}

/**
 * Builds `ctx` over a channel of JSON to the broker. The sandbox evaluates this function's source,
 * so it may use nothing from outside itself but the sandbox's globals.
 */
export function createContext(
  request: (operation: Operation, args: unknown[]) => Promise<unknown>,
  progress: (fraction: number) => void,
  signal: AbortSignal,
): SkillContext {
  function responseOf({ body, encoding, headers, ...head }: FetchReply): FetchResponse {
    const bytes = async (): Promise<Uint8Array<ArrayBuffer>> =>
      encoding === "utf8"
        ? new TextEncoder().encode(body)
        : Uint8Array.from(atob(body), (char) => char.charCodeAt(0));
    const text = async (): Promise<string> =>
      encoding === "utf8" ? body.replace(/^\uFEFF/, "") : new TextDecoder().decode(await bytes());
    return {
      ...head,
      ok: head.status >= 200 && head.status < 300,
      headers: new Headers(headers),
      bytes,
      text,
      json: async () => JSON.parse(await text()) as unknown,
      arrayBuffer: async () => (await bytes()).buffer,
    };
  }

  async function fetch(url: string | URL, init: FetchInit = {}): Promise<FetchResponse> {
    init.signal?.throwIfAborted();
    const headers = new Headers(init.headers);
    let body: unknown = init.body ?? undefined;
    if (body instanceof URLSearchParams) {
      const type = headers.get("content-type") ?? "application/x-www-form-urlencoded";
      headers.set("content-type", type);
      body = body.toString();
    } else if (body instanceof ArrayBuffer || body instanceof Uint8Array) {
      const chars = Array.from(new Uint8Array(body), (byte) => String.fromCharCode(byte));
      body = { base64: btoa(chars.join("")) };
    }
    const { method, redirect } = init;
    const sent = request("fetch", [String(url), { method, redirect, body, headers: [...headers] }]);
    const abandoned = new Promise((_, reject) => {
      init.signal?.addEventListener("abort", () => reject(init.signal?.reason));
    });
    return responseOf((await Promise.race([sent, abandoned])) as FetchReply);
  }

  return {
    llm: (options) => request("llm", [options]) as Promise<string>,
    readFile: (path) => request("readFile", [path]) as Promise<string>,
    writeFile: (path, text) => request("writeFile", [path, text]) as Promise<void>,
    fetch,
    call: (skill, input) => request("call", [skill, input]) as Promise<JsonObject>,
    progress,
    signal,
  };
}
