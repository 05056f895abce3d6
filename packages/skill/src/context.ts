import type { Json, JsonObject } from "@skapi/protocol/json";

/** The operations that a handler can lend to the model, by their names in `ctx`, and the workspace's tools. */
export type ToolName =
  | "readReference"
  | "readFile"
  | "writeFile"
  | "fetch"
  | "call"
  | "Read"
  | "Glob"
  | "Grep"
  | "Write"
  | "Edit"
  | `mcp__${string}`
  | "RunScript"
  | "Bash";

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

export interface ScriptResult {
  exitCode: number;
  stdout: string;
  stderr: string;
}

/** A handler's only ways to affect the world. */
export interface SkillContext {
  /** The model's text. Rejects with the code `NO_MODEL` when the owner has configured none. */
  llm(request: { user: Json; tools?: ToolName[] }): Promise<string>;
  readFile(path: string): Promise<string>;
  readBytes(path: string): Promise<Uint8Array>;
  /** The files in a folder and all below it, relative to it and sorted. */
  listFiles(folder: string): Promise<string[]>;
  writeFile(path: string, content: string | Uint8Array | ArrayBuffer): Promise<void>;
  fetch(url: string | URL, init?: FetchInit): Promise<FetchResponse>;
  call(skill: string, input: JsonObject): Promise<JsonObject>;
  /** Runs one of the skill's scripts. Rejects with the code `NOT_ALLOWED` until its owner allows that. */
  runScript(script: string, options?: { args?: string[]; stdin?: string }): Promise<ScriptResult>;
  /** What the session's earlier turns saved. Undefined in the first, and outside a session. */
  loadState(): Promise<Json | undefined>;
  /** At most 64 KiB, kept if this turn succeeds. */
  saveState(state: Json): Promise<void>;
  /** Ends the turn with a question. Rejects with the code `NO_SESSION` if no answer can follow. */
  ask(question: string, options?: string[]): Promise<never>;
  progress(fraction: number): void;
  signal: AbortSignal;
}

export type Handler = (input: JsonObject, ctx: SkillContext) => unknown;

export const OPERATIONS = [
  "llm",
  "readFile",
  "readBytes",
  "listFiles",
  "writeFile",
  "fetch",
  "call",
  "runScript",
  "loadState",
  "saveState",
  "ask",
] as const;
export type Operation = (typeof OPERATIONS)[number];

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
 * Builds `ctx` over a channel of JSON to the gate. The sandbox evaluates this function's source,
 * so it may use nothing from outside itself but the sandbox's globals.
 */
export function createContext(
  request: (operation: Operation, args: unknown[]) => Promise<unknown>,
  progress: (fraction: number) => void,
  signal: AbortSignal,
): SkillContext {
  /** The sandbox's engine has these built in, and Node 24 has `Buffer`. */
  const Bytes = Uint8Array as unknown as { fromBase64?(text: string): Uint8Array<ArrayBuffer> };
  function fromBase64(text: string): Uint8Array<ArrayBuffer> {
    return Bytes.fromBase64?.(text) ?? new Uint8Array(Buffer.from(text, "base64"));
  }

  function asJson(content: unknown): unknown {
    if (!(content instanceof ArrayBuffer || content instanceof Uint8Array)) return content;
    const bytes: Uint8Array & { toBase64?(): string } = new Uint8Array(content);
    return { base64: bytes.toBase64?.() ?? Buffer.from(bytes).toString("base64") };
  }

  function responseOf({ body, encoding, headers, ...head }: FetchReply): FetchResponse {
    const bytes = async (): Promise<Uint8Array<ArrayBuffer>> =>
      encoding === "utf8" ? new TextEncoder().encode(body) : fromBase64(body);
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
    } else body = asJson(body);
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
    readBytes: async (path) => fromBase64((await request("readBytes", [path])) as string),
    listFiles: (folder) => request("listFiles", [folder]) as Promise<string[]>,
    writeFile: (path, content) => request("writeFile", [path, asJson(content)]) as Promise<void>,
    fetch,
    call: (skill, input) => request("call", [skill, input]) as Promise<JsonObject>,
    runScript: (script, options) =>
      request("runScript", [script, options ?? {}]) as Promise<ScriptResult>,
    loadState: () => request("loadState", []) as Promise<Json | undefined>,
    saveState: (state) => request("saveState", [state]) as Promise<void>,
    ask: (question, options) => request("ask", [{ question, options }]) as Promise<never>,
    progress,
    signal,
  };
}
