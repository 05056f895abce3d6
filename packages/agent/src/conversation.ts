// What a model is shown at each step, and how that is kept inside its context.

import type { Config } from "@skapi/host/home/config-schema";
import { KIB } from "@skapi/protocol/units";
import type { AssistantModelMessage, ModelMessage, ToolResultPart } from "ai";
import { clip } from "./clip.ts";
import { defuseMarkers } from "./markers.ts";
import type { ToolResult } from "./offered-tool.ts";

export interface Message {
  role: "user" | "assistant";
  content: string;
}

/** An earlier turn of a session, as text. */
export interface PastTurn {
  user: string;
  assistant: string;
}

export interface Answered extends ToolResult {
  toolCallId: string;
  toolName: string;
  isError: boolean;
}

interface Step {
  said: AssistantModelMessage;
  results: Answered[];
  /** In bytes, as are all sizes here. */
  size: number;
}

const USUAL_CONTEXT_TOKENS = 128_000;
/** Prose has about four, and code and other scripts about three. */
const BYTES_A_TOKEN = 3;
const IMAGE_BYTES = 1600 * BYTES_A_TOKEN;
const MAX_RESULT_LENGTH = 48 * KIB;
/** The rest of the context is for the answer. */
const PROMPT_SHARE = 0.8;
/** Each drop spoils the provider's cache of the prompt, so drop much at once. */
const SHARE_AFTER_DROP = 0.7;
const CUT = "\n[A long part is cut here.]\n";
const DROPPED = "[An old result, dropped to save room.]";
const NO_IMAGE = " [It cannot be shown: this model takes no images.]";
const OMITTED = "[Some earlier parts of this conversation are left out to save room.]";
const SHORT_TURN_LENGTH = 1000;

function contextBytes({ model }: Config): number {
  return (model?.context_tokens ?? USUAL_CONTEXT_TOKENS) * BYTES_A_TOKEN;
}

/** The most characters of one tool's result that a model is shown. */
export function resultLength(config: Config): number {
  return Math.min(MAX_RESULT_LENGTH, Math.floor(contextBytes(config) / 4));
}

/** Keeps the end too, since that is where a program says what went wrong. */
export function cut(text: string, length: number): string {
  if (text.length <= length) return text;
  const kept = length - CUT.length;
  const [head, tail] = [Math.ceil(kept * 0.7), Math.floor(kept * 0.3)];
  return clip(text, head) + CUT + text.slice(text.length - tail).toWellFormed();
}

function sum(sizes: number[]): number {
  return sizes.reduce((total, size) => total + size, 0);
}

function stepOf(said: AssistantModelMessage, results: Answered[]): Step {
  const sizes = results.map(
    ({ text, image }) => Buffer.byteLength(text) + (image ? IMAGE_BYTES : 0),
  );
  return { said, results, size: Buffer.byteLength(JSON.stringify(said)) + sum(sizes) };
}

function withText({ toolCallId, toolName, isError }: Answered, text: string): Answered {
  return { toolCallId, toolName, isError, text };
}

function messagesOf({ said, results }: Step): ModelMessage[] {
  const content = results.map(({ toolCallId, toolName, isError, text }): ToolResultPart => {
    const output = { type: isError ? "error-text" : "text", value: text } as const;
    return { type: "tool-result", toolCallId, toolName, output };
  });
  // Few servers take an image in a tool's result, and all that take images take one from the user.
  const images = results.flatMap(({ image }) =>
    image ? ({ type: "file", mediaType: image.mediaType, data: image.bytes } as const) : [],
  );
  const shown: ModelMessage[] = images.length > 0 ? [{ role: "user", content: images }] : [];
  return [said, { role: "tool", content }, ...shown];
}

export class Conversation {
  readonly #opening: Message[];
  readonly #past: PastTurn[];
  readonly #steps: Step[] = [];
  /** Of the system prompt and the tools' descriptions. */
  readonly #fixedSize: number;
  readonly #resultLength: number;
  #room: number;
  #hasOmitted = false;
  #takesImages = true;

  constructor(config: Config, fixedSize: number, past: readonly PastTurn[], opening: Message[]) {
    this.#opening = opening.map(({ role, content }) => ({ role, content: defuseMarkers(content) }));
    this.#past = past.map(({ user, assistant }) => ({
      user: defuseMarkers(user),
      assistant: defuseMarkers(assistant),
    }));
    this.#fixedSize = fixedSize;
    this.#resultLength = resultLength(config);
    this.#room = contextBytes(config) * PROMPT_SHARE;
  }

  get hasSteps(): boolean {
    return this.#steps.length > 0;
  }

  /** Whether the caller's input, and not the skill itself, is what fills the context. */
  get isMostlyInput(): boolean {
    return this.#openingSize() > this.#size() / 4;
  }

  /** What to send next, with as much dropped as the context needs. */
  messages(): ModelMessage[] {
    if (this.#size() > this.#room) this.#shrinkTo(this.#room * SHARE_AFTER_DROP);
    const [first, ...rest]: Message[] = [
      ...this.#past.flatMap(({ user, assistant }): Message[] => [
        { role: "user", content: user },
        { role: "assistant", content: assistant },
      ]),
      ...this.#opening,
    ];
    const content = `${this.#hasOmitted ? `${OMITTED}\n\n` : ""}${first?.content}`;
    return [{ role: "user", content }, ...rest, ...this.#steps.flatMap(messagesOf)];
  }

  add(said: AssistantModelMessage, results: Answered[]): void {
    const shown = results.map((result) => {
      const text = defuseMarkers(cut(result.text, this.#resultLength));
      const isUnseen = result.image !== undefined && !this.#takesImages;
      return isUnseen ? withText(result, text + NO_IMAGE) : { ...result, text };
    });
    this.#steps.push(stepOf(said, shown));
  }

  /** For a model that has said that this is too much. False if nothing more can go. */
  halve(): boolean {
    const before = this.#size();
    this.#room = (this.#fixedSize + this.#openingSize() + before) / 2;
    this.#shrinkTo(this.#room);
    return this.#size() < before;
  }

  /** For a model that may have refused them. False if there were none. */
  dropImages(): boolean {
    if (!this.#steps.some(({ results }) => results.some(({ image }) => image))) return false;
    this.#takesImages = false;
    for (const [at] of this.#steps.entries())
      this.#rewrite(at, (one) => (one.image ? withText(one, one.text + NO_IMAGE) : one));
    return true;
  }

  #openingSize(): number {
    return sum(this.#opening.map(({ content }) => Buffer.byteLength(content)));
  }

  #size(): number {
    const past = this.#past.map(({ user, assistant }) => Buffer.byteLength(user + assistant));
    const steps = this.#steps.map(({ size }) => size);
    return this.#fixedSize + this.#openingSize() + sum(past) + sum(steps);
  }

  #rewrite(at: number, change: (result: Answered) => Answered): void {
    const step = this.#steps[at];
    if (step !== undefined) this.#steps[at] = stepOf(step.said, step.results.map(change));
  }

  #shrinkTo(size: number): void {
    const drops = this.#drops(size);
    while (this.#size() > size && drops.next().done !== true);
  }

  /** Drops one thing at a time, the least missed first. The opening always stays whole. */
  *#drops(size: number): Generator<void> {
    const [steps, past] = [this.#steps, this.#past];
    const dropped = (one: Answered): Answered =>
      one.text.length > DROPPED.length || one.image ? withText(one, DROPPED) : one;
    for (let at = 0; at < steps.length - 1; at++) yield this.#rewrite(at, dropped);

    const shorten = (turn: PastTurn, length: number): void => {
      const most = Math.max(SHORT_TURN_LENGTH, Math.floor(length));
      Object.assign(turn, { user: cut(turn.user, most), assistant: cut(turn.assistant, most) });
    };
    // One long turn must not push out all the others.
    for (const turn of past) yield shorten(turn, size / 2);
    // The first turn says what the session is about, and the last what is being answered.
    while (past.length > 2) yield this.#omit(past, 1);
    while (steps.length > 1) yield this.#omit(steps, 0);
    for (const turn of past) yield shorten(turn, 0);
    const count = steps[0]?.results.length ?? 1;
    const others = this.#size() - (steps[0]?.size ?? 0);
    const each = Math.max(SHORT_TURN_LENGTH, Math.floor((size - others) / count));
    yield this.#rewrite(0, (one) => ({ ...one, text: cut(one.text, each) }));
    // What cannot be made to fit is for the model to refuse, with the last turn still there.
    if (past.length > 1) yield this.#omit(past, 0);
  }

  #omit(list: unknown[], at: number): void {
    list.splice(at, 1);
    this.#hasOmitted = true;
  }
}
