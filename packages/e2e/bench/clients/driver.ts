// What the script needs of a client. Each has a file of its own beside this one.

import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { createInterface } from "node:readline";
import { parseJson } from "@skapi/protocol/json";
import { run } from "../../src/processes.ts";
import type { ToolUse } from "./dialects.ts";

/** One user's machine, as a client sees it. */
export interface Desk {
  /** The client's program. */
  program: string;
  /** The user's `HOME`, which `env` names too. */
  home: string;
  project: string;
  env: NodeJS.ProcessEnv;
  modelUrl: string;
  /** In place of the client's own limit on one use of a tool. */
  limitMs: number | undefined;
  /** A server to be configured as `skapi`. */
  mcp?: { command: string; args: string[]; env: Record<string, string> } | undefined;
  /** Called for each approval. The user gives it, with "do not ask again" where that is offered. */
  onApproval(what: string): void;
  /** Fills in an MCP server's form, which is no approval. */
  onForm(message: string, schema: any): object;
}

export interface OpenClient extends AsyncDisposable {
  /** Sends the user's words, and resolves when the model's turn is over. */
  prompt(text: string): Promise<void>;
}

export interface ShellWishes {
  /** The words that a rule may allow, for a command that has to leave the client's sandbox. */
  unsandboxed?: string[] | undefined;
}

export interface Driver {
  name: string;
  /** Its npm package, and the command that this installs. */
  package: string;
  command: string;
  /** The folder that it makes in `HOME` at its first start. */
  folder: string;
  open(desk: Desk): Promise<OpenClient>;
  /** How its model opens a skill, given all that it was told at the start. */
  openSkill(name: string, told: string): ToolUse;
  shell(command: string, wishes: ShellWishes): ToolUse;
}

export function writeSettings(home: string, path: string, settings: object | string): void {
  mkdirSync(dirname(join(home, path)), { recursive: true });
  writeFileSync(
    join(home, path),
    typeof settings === "string" ? settings : JSON.stringify(settings),
  );
}

export interface JsonLines extends AsyncDisposable {
  send(message: object): void;
  /** Rejects when the program has ended. */
  ended: Promise<never>;
}

/** Starts the client, and speaks JSON lines with it. */
export function startClient(
  { program, project, env }: Desk,
  args: string[],
  more: NodeJS.ProcessEnv,
  onMessage: (message: any) => void,
): JsonLines {
  const options = { cwd: project, env: { ...env, ...more }, stdin: null };
  const { child, finished } = run(program, args, options);
  createInterface(child.stdout!).on("line", (line) => {
    const message = parseJson(line);
    if (message) onMessage(message);
  });
  const ended = finished.then(({ stderr }) => Promise.reject(new Error(`It ended: ${stderr}`)));
  ended.catch(() => {});
  return {
    ended,
    send: (message) => void child.stdin!.write(`${JSON.stringify(message)}\n`),
    async [Symbol.asyncDispose]() {
      child.stdin!.end();
      child.kill();
      using _ = setTimeout(() => {
        child.kill("SIGKILL");
        // A command that it left behind may hold these open.
        for (const stream of child.stdio) stream?.destroy();
      }, 5000);
      await finished;
    },
  };
}

export interface RpcClient extends JsonLines {
  request(method: string, params: object): Promise<any>;
}

/** As `startClient`, for JSON-RPC. `answer` gets the client's requests and notifications. */
export function startRpcClient(
  desk: Desk,
  args: string[],
  env: NodeJS.ProcessEnv,
  answer: (method: string, params: any) => object | undefined,
): RpcClient {
  const asked: PromiseWithResolvers<unknown>[] = [];
  const lines = startClient(desk, args, env, ({ id, method, params, result, error }) => {
    if (method === undefined)
      return error
        ? asked[id]?.reject(new Error(JSON.stringify(error)))
        : asked[id]?.resolve(result);
    const answered = answer(method, params) ?? {};
    if (id !== undefined) lines.send({ jsonrpc: "2.0", id, result: answered });
  });
  return {
    ...lines,
    request(method, params) {
      const id = asked.push(Promise.withResolvers()) - 1;
      lines.send({ jsonrpc: "2.0", id, method, params });
      return Promise.race([asked[id]!.promise, lines.ended]);
    },
  };
}
