// One of the owner's servers, over all its connections. All that it says comes through here.
import type { McpServer } from "@skapi/host/home/config-schema";
import { messageOf } from "@skapi/protocol/errors";
import type { JsonObject } from "@skapi/protocol/json";
import { SECOND } from "@skapi/protocol/units";
import {
  type ToolCallOptions,
  type ToolServer,
  ToolServerError,
} from "@skapi/tools/connectors/servers";
import type { McpResult, McpTool } from "@skapi/tools/connectors/shapes";
import type { McpConnection } from "./connection.ts";
import { type Redact, redactionFor } from "./secrets.ts";

export interface LinkOptions {
  maxBytes: number;
  log(line: string): void;
}

/** For the other requests of a forgotten session, so that each gets its own refusal. */
const LINGER_MS = 5 * SECOND;
const MAX_CAUSE_LENGTH = 2000;

/** It connects when it is first needed, and again when it is needed after the connection has ended. */
export class McpLink implements ToolServer {
  readonly server: McpServer;
  /** As they were last listed. */
  known: McpTool[] | undefined;
  onTools: ((tools: McpTool[]) => void) | undefined;
  readonly #options: LinkOptions;
  readonly #redact: Redact;
  readonly #connections = new Set<McpConnection>();
  #current: Promise<McpConnection> | undefined;
  #listings = 0;
  #latest = 0;
  #isClosed = false;

  constructor(server: McpServer, options: LinkOptions) {
    this.server = server;
    this.#options = options;
    this.#redact = redactionFor(server);
  }

  log(line: string): void {
    this.#options.log(this.#redact(line));
  }

  async list(): Promise<McpTool[]> {
    const listing = ++this.#listings;
    const tools = await this.#with((connection) => connection.listTools());
    if (listing > this.#latest) {
      [this.#latest, this.known] = [listing, tools];
      this.onTools?.(tools);
    }
    return tools;
  }

  call(tool: McpTool, input: JsonObject, options: ToolCallOptions): Promise<McpResult> {
    return this.#with((connection) => connection.callTool(tool, input, options));
  }

  /** Resolves once a change of its tools would go unnoticed. */
  watch(): Promise<void> {
    return this.#with((connection) => connection.watch());
  }

  async close(): Promise<void> {
    this.#isClosed = true;
    await Promise.all([...this.#connections].map((connection) => connection.close()));
  }

  /** A request is sent again only if its server has turned it away unread. */
  async #with<Value>(work: (one: McpConnection) => Promise<Value>, isFirst = true): Promise<Value> {
    const opening = (this.#current ??= this.#open());
    const connection = await opening.catch((error: unknown) => {
      if (this.#current === opening) this.#current = undefined;
      throw new ToolServerError("unsent", this.#causeOf(error));
    });
    try {
      return this.#redact(await work(connection));
    } catch (error) {
      if (!isFirst || !connection.isForgotten(error))
        throw new ToolServerError(connection.faultOf(error), this.#causeOf(error));
      if (this.#current === opening) this.#current = undefined;
      setTimeout(() => void connection.close(), LINGER_MS).unref();
      return this.#with(work, false);
    }
  }

  async #open(): Promise<McpConnection> {
    const { McpConnection } = await import("./connection.ts");
    if (this.#isClosed) throw new Error("it was stopped");
    const opening = this.#current;
    const connection = new McpConnection(this.server, {
      maxBytes: this.#options.maxBytes,
      log: (line) => this.log(line),
      onToolsChanged: () =>
        void this.list().catch((error) =>
          this.log(`could not list its tools: ${messageOf(error)}`),
        ),
    });
    this.#connections.add(connection);
    void connection.ended.then(async () => {
      if (this.#current === opening) this.#current = undefined;
      await connection.close();
      this.#connections.delete(connection);
    });
    await connection.open().catch((error: unknown) => {
      void connection.close();
      throw error;
    });
    void connection.ended.then(() => this.log("has ended"));
    return connection;
  }

  #causeOf(error: unknown): string {
    const { status } = error as { status?: unknown };
    const cause = this.#redact(messageOf(error)).slice(0, MAX_CAUSE_LENGTH);
    return typeof status === "number" && !cause.includes(`HTTP ${status}`)
      ? `HTTP ${status}: ${cause}`
      : cause;
  }
}
