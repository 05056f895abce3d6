import { EventEmitter, once } from "node:events";
import { createInterface, type Interface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";

/** Lines that come faster than this were pasted, and are one message. */
const PASTE_GAP_MS = 25;

/** Reads what a person types, one message at a time. From a pipe, each line is a message. */
export class Prompt implements Disposable {
  /** What Ctrl-C does. At the prompt it clears the line, or ends the input if that is empty. */
  onInterrupt: (() => void) | undefined;
  readonly #atTerminal = process.stdin.isTTY;
  readonly #reader: Interface;
  readonly #lines: string[] = [];
  readonly #changes = new EventEmitter();
  #ended = false;

  constructor() {
    const terminal = this.#atTerminal;
    this.#reader = createInterface({ input: process.stdin, output: process.stderr, terminal });
    this.#reader.on("line", (line) => this.#changes.emit("change", this.#lines.push(line)));
    this.#reader.on("close", () => this.#changes.emit("change", (this.#ended = true)));
    this.#reader.on("SIGINT", () => {
      if (this.onInterrupt) this.onInterrupt();
      else if (this.#reader.line === "" && this.#lines.length === 0) this.#reader.close();
      else this.#clear();
    });
  }

  /** Undefined once the input has ended. */
  async next(label: string): Promise<string | undefined> {
    if (this.#atTerminal && !this.#ended && this.#lines.length === 0) {
      this.#reader.setPrompt(label);
      this.#reader.prompt(true);
    }
    while (!this.#ended && !(await this.#isWhole())) await once(this.#changes, "change");
    if (this.#lines.length === 0) return undefined;
    return this.#lines.splice(0, this.#atTerminal ? Infinity : 1).join("\n");
  }

  async #isWhole(): Promise<boolean> {
    for (let seen = 0; this.#atTerminal && seen < this.#lines.length; await sleep(PASTE_GAP_MS))
      seen = this.#lines.length;
    // A paste with no line feed at its end waits for Enter.
    return this.#ended || (this.#lines.length > 0 && !this.#reader.line);
  }

  #clear(): void {
    this.#lines.length = 0;
    this.#reader.write(null, { ctrl: true, name: "e" });
    this.#reader.write(null, { ctrl: true, name: "u" });
  }

  [Symbol.dispose](): void {
    this.#reader.close();
  }
}
