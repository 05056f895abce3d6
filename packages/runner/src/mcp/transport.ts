import { isUtf8 } from "node:buffer";
import { type ChildProcessWithoutNullStreams, spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import type { JSONRPCMessage, Transport } from "@modelcontextprotocol/client";
import { getDefaultEnvironment } from "@modelcontextprotocol/client/stdio";
import type { McpServer } from "@skapi/host/home/config-schema";
import { isJsonObject, type Json, parseJson } from "@skapi/protocol/json";
import { inexactNumber, parseKeepingDigits } from "@skapi/protocol/json-text";
import { byteLines } from "@skapi/protocol/lines";
import { SECOND } from "@skapi/protocol/units";

const PATIENCE_MS = 2 * SECOND;
const PARSE_ERROR = -32_700;

/** Undefined for a line that is no message: servers print all sorts of things. */
function readMessage(line: Buffer): Json | undefined {
  const text = line.toString();
  const message = parseJson(text);
  if (!isJsonObject(message) || message["jsonrpc"] !== "2.0") return undefined;
  const { id = null, result } = message;
  // Only a tool's result has to be exact. Schemas often give 2^63 - 1 as a maximum.
  if (!isJsonObject(result) || !("content" in result || "structuredContent" in result)) {
    return message;
  }
  if (!isUtf8(line)) {
    const error = { code: PARSE_ERROR, message: "the tool's result is not valid UTF-8" };
    return { jsonrpc: "2.0", id, error };
  }
  return inexactNumber(text) === undefined ? message : parseKeepingDigits(text);
}

/** MCP over a child's standard streams. The SDK's own would round numbers and replace bad bytes. */
export class ServerProcess implements Transport {
  onclose: Transport["onclose"];
  onerror: Transport["onerror"];
  onmessage: Transport["onmessage"];
  readonly #server: McpServer & { cwd: string };
  readonly #maxBytes: number;
  readonly #log: (line: string) => void;
  #child: ChildProcessWithoutNullStreams | undefined;
  #ended: Promise<unknown> | undefined;

  constructor(server: McpServer & { cwd: string }, maxBytes: number, log: (line: string) => void) {
    this.#server = server;
    this.#maxBytes = maxBytes;
    this.#log = log;
  }

  async start(): Promise<void> {
    const { command, args, env, cwd } = this.#server;
    const child = spawn(command, args, { cwd, env: { ...getDefaultEnvironment(), ...env } });
    this.#child = child;
    child.stdin.on("error", (error) => this.onerror?.(error));
    createInterface({ input: child.stderr }).on("line", this.#log);
    this.#ended = new Promise((resolve) => child.once("exit", resolve).on("error", resolve));
    const closed = new Promise((resolve) => child.once("close", resolve));
    await once(child, "spawn");
    void Promise.all([this.#read(child), closed]).then(() => this.onclose?.());
  }

  async send(message: JSONRPCMessage): Promise<void> {
    await new Promise((resolve) =>
      this.#child?.stdin.write(`${JSON.stringify(message)}\n`, resolve),
    );
  }

  async close(): Promise<void> {
    const child = this.#child;
    child?.stdin.end();
    using _asking = setTimeout(() => child?.kill("SIGTERM"), PATIENCE_MS);
    using _forcing = setTimeout(() => child?.kill("SIGKILL"), 2 * PATIENCE_MS);
    await this.#ended;
  }

  async #read({ stdout }: ChildProcessWithoutNullStreams): Promise<void> {
    try {
      for await (const line of byteLines(stdout, this.#maxBytes)) {
        const message = readMessage(line);
        if (message !== undefined) this.onmessage?.(message as JSONRPCMessage);
      }
    } catch (error) {
      this.onerror?.(error as Error);
      await this.close();
    }
  }
}
