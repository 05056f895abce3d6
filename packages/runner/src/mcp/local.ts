import { type ChildProcessWithoutNullStreams, spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import type { JSONRPCMessage, Transport } from "@modelcontextprotocol/client";
import { getDefaultEnvironment } from "@modelcontextprotocol/client/stdio";
import type { LocalMcpServer } from "@skapi/host/home/config-schema";
import { byteLines } from "@skapi/protocol/lines";
import { formatSize, SECOND } from "@skapi/protocol/units";
import { idAtEnds, oversizedAnswer, readServerMessage } from "./messages.ts";

const PATIENCE_MS = 2 * SECOND;
/** For what a server wrote before it ended. */
const LAST_WORDS_MS = SECOND;

/** MCP over a child's standard streams. The SDK's own would round numbers and replace bad bytes. */
export class ServerProcess implements Transport {
  onclose: Transport["onclose"];
  onerror: Transport["onerror"];
  onmessage: Transport["onmessage"];
  readonly #server: LocalMcpServer;
  readonly #maxBytes: number;
  readonly #log: (line: string) => void;
  #child: ChildProcessWithoutNullStreams | undefined;
  #ended: Promise<unknown> | undefined;

  constructor(server: LocalMcpServer, maxBytes: number, log: (line: string) => void) {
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
    // A child of the server's may hold its output open for ever.
    child.once("exit", () => {
      const cut = (): void => [child.stdout, child.stderr].forEach((one) => one.destroy());
      const timer = setTimeout(() => setImmediate(cut), LAST_WORDS_MS);
      void closed.then(() => clearTimeout(timer));
    });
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

  #abridge(head: Buffer, tail: Buffer): Buffer {
    this.#log(`wrote a message of over ${formatSize(this.#maxBytes)}`);
    const id = idAtEnds(head, tail);
    return Buffer.from(id === undefined ? "" : JSON.stringify(oversizedAnswer(id, this.#maxBytes)));
  }

  /** A server that has closed its output can answer nothing more, so it is ended. */
  async #read({ stdout }: ChildProcessWithoutNullStreams): Promise<void> {
    try {
      for await (const line of byteLines(stdout, this.#maxBytes, this.#abridge.bind(this))) {
        const message = readServerMessage(line);
        if (message !== undefined) this.onmessage?.(message as JSONRPCMessage);
      }
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== "ERR_STREAM_PREMATURE_CLOSE")
        this.onerror?.(error as Error);
    }
    await this.close();
  }
}
