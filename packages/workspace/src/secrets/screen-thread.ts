// The search for secrets in many small files. This thread picks out each file's suspect parts, and a
// second one tries the rules on them.

import { on } from "node:events";
import { availableParallelism } from "node:os";
import { Worker } from "node:worker_threads";
import { type anySecret, SecretScreen } from "./screen.ts";

function findingIn(bytes: Buffer, find?: typeof anySecret): string | undefined {
  const screen = new SecretScreen(bytes.length, find);
  Array.from(screen.watch([bytes]));
  return screen.finding;
}

export class ScreenThread implements AsyncDisposable {
  static #isTaken = false;
  readonly #worker = new Worker(new URL("./screen-worker.ts", import.meta.url), {
    execArgv: [],
    resourceLimits: { maxYoungGenerationSizeMb: 6 },
  });
  readonly #answers = on(this.#worker, "message", { close: ["exit"] });

  /** Undefined with one core, or while another snapshot has one, since each takes much memory. */
  static start(): ScreenThread | undefined {
    if (ScreenThread.#isTaken || availableParallelism() < 2) return undefined;
    const thread = new ScreenThread();
    ScreenThread.#isTaken = true;
    return thread;
  }

  /** Gives the way to each file's finding. Take those in the order of the searches. */
  search(files: Buffer[]): () => Promise<(string | undefined)[]> {
    const suspects = files.map(() => "");
    const atOnce = files.map((bytes, at) => findingIn(bytes, (text) => void (suspects[at] = text)));
    this.#worker.postMessage(suspects, []);
    return async () => {
      const { done, value } = await this.#answers.next();
      if (done) throw new Error("the search for secrets ended early");
      const [matches] = value as [ReturnType<typeof anySecret>[]];
      return files.map((bytes, at) =>
        matches[at] ? findingIn(bytes, () => matches[at]) : atOnce[at],
      );
    };
  }

  async [Symbol.asyncDispose](): Promise<void> {
    ScreenThread.#isTaken = false;
    await this.#worker.terminate();
  }
}
