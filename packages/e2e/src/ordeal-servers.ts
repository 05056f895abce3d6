// The model and the site of the ordeal's job, and what each has seen of it.

import { hash } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { isReview } from "@skapi/testkit/stub-reviewer";
import type { ModelReply, ModelRequest, ToolCall } from "@skapi/testkit/stub-model";
import { waitFor } from "./wait.ts";

export const PATIENCE_MS = 240_000;
/** So that some faults strike while a request is open. */
const DELAY_MS = 15;
const PASS = { name: "Verdict", input: { reason: "It is the job.", verdict: "job" } };
const DOWN = { status: 503, headers: { "retry-after-ms": "700" }, body: "Overloaded" };

export class Site implements Disposable {
  /** The path of each POST. */
  readonly posts: string[] = [];
  /** Set it, and the next POST is never answered, and clears it. */
  swallowsNext = false;
  readonly #server = createServer((request, response) => {
    this.posts.push(request.url ?? "");
    if (!this.swallowsNext) setTimeout(() => response.end("Taken."), DELAY_MS);
    this.swallowsNext = false;
  });

  async start(): Promise<string> {
    await once(this.#server.listen(0, "127.0.0.1"), "listening");
    return `http://127.0.0.1:${(this.#server.address() as AddressInfo).port}`;
  }

  [Symbol.dispose](): void {
    this.#server.close().closeAllConnections();
  }
}

export interface SeenRequest {
  kind: "step" | "summary" | "review";
  /** The last step that it tells of. */
  step: number;
  digest: string;
  /** What that step's tools gave, unless a summary has just taken their place. */
  results: string[];
  /** Whether it says that the outcome of that step's POST is unknown. */
  isUnknown: boolean;
  wasRefused: boolean;
  /** How many faults came before it. */
  era: number;
}

/** It decides what to answer from each request alone. Only when it answers is steered. */
export class WorkingModel {
  readonly seen: SeenRequest[] = [];
  /** It gives no step beyond this one, until that is raised. */
  mayReach = Infinity;
  isDown = false;
  era = 0;
  readonly #work: ToolCall[][];

  constructor(work: ToolCall[][]) {
    this.#work = work;
  }

  /** How many steps the job has behind it. */
  get steps(): number {
    return this.seen.findLast(({ kind }) => kind === "step")?.step ?? -1;
  }

  async answer(request: ModelRequest): Promise<ModelReply> {
    const text = JSON.stringify(request.body);
    const step = Math.max(0, ...text.matchAll(/step-(\d+)/g).map(([, one]) => Number(one)));
    const isSummary = JSON.stringify(request.body.messages.at(-1)).includes("nearly full");
    const kind = isReview(request) ? "review" : isSummary ? "summary" : "step";
    const [work, era] = [this.#work, this.era];
    const results = request.toolResults.slice(-(work[step - 1]?.length ?? 0));
    const latest = text.slice(text.lastIndexOf(`step-${step}`));
    const isUnknown = kind === "step" && latest.includes("may or may not");
    const digest = hash("sha256", text);
    this.seen.push({ kind, step, digest, results, isUnknown, wasRefused: this.isDown, era });
    if (this.isDown) return DOWN;
    await sleep(DELAY_MS);
    // A count of words is low enough to look like a prompt that was cut, whenever it is round.
    const reply = { calls: [], inputTokens: Math.ceil(text.length / 4) };
    if (kind === "review") return { ...reply, calls: [PASS] };
    if (kind === "summary") return { ...reply, text: `I have done all up to step-${step}.` };
    await waitFor(() => step < this.mayReach || request.signal.aborted, PATIENCE_MS);
    return { ...reply, text: `This is step-${step + 1}.`, calls: work[step] ?? [] };
  }
}
