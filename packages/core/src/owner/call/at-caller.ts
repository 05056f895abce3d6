// A run's pause for a command. Its call stays open and its run in memory, so the pause costs one
// message each way. The journal has the step that asked, so a restart only asks again.

import { hash } from "node:crypto";
import type { Stop } from "@skapi/guard/stop";
import type { Config } from "@skapi/host/home/config-schema";
import { parseJson } from "@skapi/protocol/json";
import type { Result } from "@skapi/protocol/result";
import { CommandAnswer } from "@skapi/protocol/wire/commands";
import type { Envelope } from "@skapi/protocol/wire/envelope";
import type { CallersMachine, CommandOutcome, WantedCommand } from "@skapi/tools/binding";
import { addsTo } from "@skapi/workspace/carry-over";
import type { Hosted } from "../files/hosting.ts";
import type { ActiveCall, CallQueue } from "../requests/call-queue.ts";
import type { OpenCommand } from "../requests/open-command.ts";
import { sendCommand } from "../requests/replies.ts";
import type { Admission } from "./admit.ts";
import { confirmByRun } from "./charge.ts";
import { deliverCommand, type DeliverParts } from "./deliver.ts";

export type MachineParts = DeliverParts & {
  config: Pick<Config, "limits">;
  queue: Pick<CallQueue, "rest" | "active">;
};

function unrun(refused: "away" | "held"): Result<CommandOutcome, Stop> {
  return { ok: true, value: { refused, output: "", runsLeft: 0 } };
}

/** Under a key, any call that waits for the job may answer: each has the same files and commands. */
export function commandOf(
  queue: Pick<CallQueue, "find">,
  sender: string,
  id: string,
): OpenCommand | undefined {
  const call = queue.find({ sender, header: { id } });
  return (call?.follows ?? call)?.command;
}

export function receiveRan(
  { queue }: { queue: Pick<CallQueue, "find"> },
  sender: string,
  { header, body }: Envelope,
): void {
  const command = commandOf(queue, sender, header.id);
  if (command === undefined || command.pause !== header.pause) return;
  const unreadable = { refused: "failed", output: "", runsLeft: 0 } as const;
  command.answered.resolve(CommandAnswer.safeParse(parseJson(body)).data ?? unreadable);
}

export class CommandPauses implements CallersMachine {
  readonly named: string[][];
  readonly #parts: MachineParts;
  readonly #call: ActiveCall;
  readonly #admission: Admission;
  readonly #hosted: Hosted;
  /** The digests of the files that came with the last command that was answered. */
  #known = new Set<string>();
  /** It let a command go unanswered, and has not been heard since. */
  #isAway = false;
  #silence: NodeJS.Timeout | undefined;

  constructor(parts: MachineParts, call: ActiveCall, admission: Admission, hosted: Hosted) {
    this.named = call.head.header.commands ?? [];
    this.#parts = parts;
    this.#call = call;
    this.#admission = admission;
    this.#hosted = hosted;
    call.onCallersWord = () => {
      this.#isAway = false;
      this.#silence?.refresh();
    };
  }

  async run(wanted: WantedCommand): Promise<Result<CommandOutcome, Stop>> {
    if (this.#isAway) return unrun("away");
    const { job, call } = this.#admission.admitted;
    using files = await this.#hosted.changesSoFar();
    const isWork = addsTo(job.questions > 0 ? undefined : this.#hosted.carried, files.changes);
    if (!isWork) wanted.ifUnchanged();
    const leaving = { ...wanted, files, isWork, known: this.#known };
    const cleared = await deliverCommand(this.#parts, this.#admission, leaving);
    if (!cleared.ok) return cleared;
    if (cleared.value === undefined) return unrun("held");

    const { changes } = cleared.value;
    const identity = JSON.stringify([job.id, call, wanted.use, wanted.words, changes.list.digest]);
    const pause = hash("sha256", identity).slice(0, 32);
    const answered = Promise.withResolvers<CommandAnswer>();
    const answer = await this.#answerTo({ ...cleared.value, pause, answered }, wanted.signal);
    wanted.signal.throwIfAborted();
    if (answer === undefined) return unrun("away");
    if (answer.refused === undefined) {
      this.#known = new Set(files.changes.flatMap(({ after }) => after?.digest ?? []));
      if (isWork) confirmByRun(this.#parts, this.#admission.admitted.job);
    }
    return { ok: true, value: answer };
  }

  /** Meanwhile the call's clock stands, and another peer may have its place. */
  async #answerTo(command: OpenCommand, signal: AbortSignal): Promise<CommandAnswer | undefined> {
    const [{ queue, config }, call] = [this.#parts, this.#call];
    signal.throwIfAborted();
    const { promise: over, resolve } = Promise.withResolvers<undefined>();
    const end = (): void => resolve(undefined);
    using _ = queue.rest(call);
    this.#silence = setTimeout(() => ((this.#isAway = true), end()), config.limits.caller_silence);
    signal.addEventListener("abort", end);
    call.command = command;
    try {
      const others = call.head.header.key === undefined ? [] : queue.active();
      for (const one of [call, ...others.filter(({ follows }) => follows === call)])
        sendCommand(this.#parts, one);
      return await Promise.race([command.answered.promise, over]);
    } finally {
      signal.removeEventListener("abort", end);
      clearTimeout(this.#silence);
      call.command = this.#silence = undefined;
    }
  }
}
