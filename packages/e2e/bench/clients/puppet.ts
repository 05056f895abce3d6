// The stub model behind a client. A way of calling plays it, one answer at a time.

import { EventEmitter, on, once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";
import { parseJson } from "@skapi/protocol/json";
import { CLIENT_DIALECTS, shownText, type ShownTool, type ToolUse } from "./dialects.ts";
import type { OpenClient } from "./driver.ts";

interface Asked {
  tools: ShownTool[];
  told: string;
  news: string;
  answer(said: string | ToolUse): void;
}

export class Puppet implements AsyncDisposable {
  url = "";
  /** Each answer of the model's, and what came of it. */
  readonly transcript: string[] = [];
  readonly #server = createServer((request, response) => void this.#take(request, response));
  readonly #events = new EventEmitter();
  readonly #requests = on(this.#events, "asked");
  #asked!: Asked;
  #client!: OpenClient;
  #turn!: Promise<void>;

  /** The tools that the client offers now. */
  get tools(): ShownTool[] {
    return this.#asked.tools;
  }

  /** All the text of the client's latest request. */
  get told(): string {
    return this.#asked.told;
  }

  async listen(): Promise<this> {
    await once(this.#server.listen(0, "127.0.0.1"), "listening");
    this.url = `http://127.0.0.1:${(this.#server.address() as AddressInfo).port}`;
    return this;
  }

  /** The user speaks to this client, whose request then waits for the model. */
  async begin(client: OpenClient, words: string): Promise<void> {
    this.#client = client;
    this.#turn = client.prompt(words);
    this.transcript.push(`USER ${words}`);
    await this.#next();
  }

  /** Uses a tool, and gives its result as the client shows it to a model. */
  async use(tool: ToolUse): Promise<string> {
    this.transcript.push(`MODEL ${JSON.stringify(tool)}`);
    this.#asked.answer(tool);
    const news = await this.#next();
    this.transcript.push(news);
    return news;
  }

  /** Ends the model's turn with these words. The user's `reply`, if any, begins the next. */
  async say(words: string, reply?: string): Promise<void> {
    this.transcript.push(`MODEL ${words}`);
    this.#asked.answer(words);
    await this.#turn;
    if (reply !== undefined) await this.begin(this.#client, reply);
  }

  async #next(): Promise<string> {
    const gaveUp = this.#turn.then(() => Promise.reject(new Error("The client ended the turn.")));
    [this.#asked] = (await Promise.race([this.#requests.next(), gaveUp])).value;
    return this.#asked.news;
  }

  async #take(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const body = parseJson(await text(request).catch(() => ""));
    const dialect = CLIENT_DIALECTS.find(({ path }) => path.test(request.url ?? ""));
    if (!dialect || !body) return void response.writeHead(404).end();
    function answer(said: string | ToolUse): void {
      response.writeHead(200, { "content-type": "text/event-stream" });
      for (const event of dialect!.events(said, `id_${crypto.randomUUID()}`)) {
        if ("type" in event) response.write(`event: ${String(event.type)}\n`);
        response.write(`data: ${JSON.stringify(event)}\n\n`);
      }
      response.end();
    }
    const tools = dialect.tools(body);
    // A client also asks for a title, and the like.
    if (tools.length === 0) return answer("A job");
    this.#events.emit("asked", { tools, told: shownText(body), news: dialect.news(body), answer });
  }

  async [Symbol.asyncDispose](): Promise<void> {
    this.#server.closeAllConnections();
    await this.#server[Symbol.asyncDispose]();
  }
}
