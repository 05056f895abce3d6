// One connection to a server, in whichever version of the protocol that speaks.
import {
  Client,
  ProtocolError,
  SdkHttpError,
  type Tool as ListedTool,
} from "@modelcontextprotocol/client";
import type { McpServer } from "@skapi/host/home/config-schema";
import type { JsonObject } from "@skapi/protocol/json";
import { McpResult, type McpTool, ToolPage } from "@skapi/tools/connectors/shapes";
import type { ServerFault, ToolCallOptions } from "@skapi/tools/connectors/servers";
import { z } from "zod";
import manifest from "../../../../package.json" with { type: "json" };
import { HostedTransport } from "./hosted.ts";
import { ServerProcess } from "./local.ts";
import { SPOILT_ANSWER, writtenResult } from "./messages.ts";

export interface ConnectionOptions {
  /** The longest message that the server may write. */
  maxBytes: number;
  log(line: string): void;
  onToolsChanged(): void;
}

/** A server that never runs out of pages must not keep its tools from being served. */
const MAX_PAGES = 100;

export class McpConnection {
  /** Resolves once it can carry nothing more. */
  readonly ended: Promise<void>;
  readonly #server: McpServer;
  readonly #options: ConnectionOptions;
  readonly #end: () => void;
  #client = new Client({ name: manifest.name, version: manifest.version });
  #transport: HostedTransport | ServerProcess | undefined;
  #isClosed = false;

  constructor(server: McpServer, options: ConnectionOptions) {
    this.#server = server;
    this.#options = options;
    ({ promise: this.ended, resolve: this.#end } = Promise.withResolvers<void>());
  }

  /**
   * Some older programs exit or fall silent at anything but `initialize`, while a newer one must
   * answer that with an error. So a local server is tried the old way first, and a hosted one the new.
   */
  async open(): Promise<void> {
    const isHosted = "url" in this.#server;
    try {
      await this.#connect(isHosted ? "auto" : "legacy");
    } catch (error) {
      const mayKnowOther = isHosted
        ? error instanceof SdkHttpError && error.status >= 500
        : error instanceof ProtocolError;
      if (!mayKnowOther) throw error;
      await this.#transport?.close();
      await this.#connect(isHosted ? "legacy" : "auto");
    }
    this.#client.onerror = (error) => this.#options.log(error.message);
    this.#client.onclose = this.#end;
  }

  async listTools(): Promise<McpTool[]> {
    const found = new Map<string, McpTool>();
    const followed = new Set<string>();
    let cursor: string | undefined;
    for (let page = 0; page < MAX_PAGES; page++) {
      const request = { method: "tools/list", params: cursor === undefined ? {} : { cursor } };
      const answer = await this.#client
        .request(request, z.looseObject({}))
        .catch((error: unknown) => {
          // An empty cursor is a cursor, but some servers mean "no more" by it.
          if (cursor === "" && this.faultOf(error) === "refused") return { tools: [] };
          throw error;
        });
      const { tools, nextCursor } = ToolPage.parse(writtenResult(answer, false));
      const before = found.size;
      for (const tool of tools) if (tool && !found.has(tool.name)) found.set(tool.name, tool);
      if (nextCursor === undefined || (followed.has(nextCursor) && found.size === before)) break;
      followed.add((cursor = nextCursor));
    }
    return [...found.values()];
  }

  async callTool(
    { name, inputSchema }: McpTool,
    input: JsonObject,
    { signal, silenceMs, onProgress }: ToolCallOptions,
  ): Promise<McpResult> {
    const answer = await this.#client.callTool(
      { name, arguments: input },
      {
        // For the arguments that go in headers too. With no output schema, the SDK checks no output.
        toolDefinition: { name, inputSchema } as ListedTool,
        signal,
        timeout: silenceMs,
        resetTimeoutOnProgress: true,
        onprogress: ({ progress, total }) => total && onProgress?.(progress / total),
      },
    );
    return McpResult.parse(writtenResult(answer, true));
  }

  /** Has changes of its tools announced. Resolves when they no longer are. */
  async watch(): Promise<void> {
    const client = this.#client;
    if (client.getProtocolEra() !== "modern" || !client.getServerCapabilities()?.tools?.listChanged)
      return this.ended;
    const listening = await client.listen({ toolsListChanged: true }).catch((error: unknown) => {
      if (!(error instanceof ProtocolError)) throw error;
    });
    // For a change between the last list and now.
    if (listening) this.#options.onToolsChanged();
    await Promise.race([listening?.closed ?? this.ended, this.ended]);
  }

  /** Whether a hosted server has turned a request away unread, since it has forgotten the session. */
  isForgotten(error: unknown): boolean {
    if (!(error instanceof SdkHttpError) || !this.#client.transport?.sessionId) return false;
    return error.status === 404 || (error.status === 400 && /session/i.test(error.message));
  }

  faultOf(error: unknown): ServerFault {
    if (error instanceof SdkHttpError) return error.status < 500 ? "unsent" : "lost";
    if (error instanceof ProtocolError) return error.code === SPOILT_ANSWER ? "spoilt" : "refused";
    return "lost";
  }

  async close(): Promise<void> {
    this.#isClosed = true;
    this.#end();
    await this.#transport?.close();
  }

  async #connect(mode: "auto" | "legacy"): Promise<void> {
    if (this.#isClosed) throw new Error("it was stopped");
    const [server, options] = [this.#server, this.#options];
    this.#transport =
      "url" in server
        ? new HostedTransport(server, options.maxBytes)
        : new ServerProcess(server, options.maxBytes, (line) => options.log(line));
    this.#client = new Client(
      { name: manifest.name, version: manifest.version },
      { versionNegotiation: { mode } },
    );
    this.#client.setNotificationHandler("notifications/tools/list_changed", () =>
      options.onToolsChanged(),
    );
    await this.#client.connect(this.#transport);
  }
}
