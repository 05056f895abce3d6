import type { JsonObject } from "@skapi/protocol/json";
import { MIB } from "@skapi/protocol/units";
import type { Frame } from "@skapi/tools/call";
import type { Bundle } from "@skapi/skill/skill";
import { withOrigin } from "../handler/source-map.ts";
import { type Engine, OUT_OF_CPU } from "./engine.ts";
import { Mailbox } from "./mailbox.ts";
import type { HandlerEnding, Note, StintOrder } from "./messages.ts";
import { acquire, isWantedBefore, giveBack } from "./pool.ts";

/** Ending the thread is the one sure way to give a large heap back at once. */
const RETIRE_ABOVE_BYTES = 64 * MIB;

/** The globals that code written for Node reaches for, and what stands in for each. */
const STAND_INS = new Map([
  ["fetch", "use ctx.fetch, and declare the URL under skapi.authority.fetch"],
  ["process", "bind a secret to a header in config.yaml, or serve it with --unsandboxed"],
  ["Buffer", "use TextEncoder, TextDecoder, atob and btoa"],
  ["Intl", "format by hand, or serve it with --unsandboxed"],
]);

function outputOf(ending: HandlerEnding, bundle: Bundle): unknown {
  if ("output" in ending) return JSON.parse(ending.output);
  if (ending.error === "InternalError: out of memory") {
    throw new Error("The handler ran out of memory (limits.sandbox_memory).");
  }
  const cause = withOrigin(bundle, ending.error, ending.stack);
  const advice = STAND_INS.get(/^ReferenceError: (\w+) is not defined/.exec(cause)?.[1] ?? "");
  throw new Error(advice ? `${cause}. In the sandbox, ${advice}.` : cause);
}

/** Runs a handler stint by stint. While it waits, its VM may be parked to free the engine. */
export async function runSandboxed(
  frame: Frame,
  bundle: Bundle,
  input: JsonObject,
): Promise<unknown> {
  const { call, skill, callers } = frame;
  const { signal } = call;
  const { sandbox_memory: memory, sandbox_cpu, payload } = call.binding.config.limits;
  const limits = { memory, payload };
  const mailbox = new Mailbox(frame);
  const onNote = ({ type, text }: Note): void => {
    if (type === "log") call.log(text);
    else if (callers.length === 0) call.progress(Number(text));
  };

  let engine: Engine | undefined = await acquire(skill.view.name, signal);
  try {
    const { code, digest } = bundle;
    let order: StintOrder = { type: "start", code, digest, input: JSON.stringify(input), limits };
    for (;;) {
      signal.throwIfAborted();
      const stint = await engine.run(order, {
        cpuLeftMs: sandbox_cpu - call.cpuMs,
        signal,
        onNote,
      });
      call.cpuMs += stint.cpuMs;
      mailbox.submit(stint.effects);
      if (stint.ending && stint.memoryBytes > RETIRE_ABOVE_BYTES) engine.end();
      if (call.cpuMs > sandbox_cpu) throw new Error(OUT_OF_CPU);
      if (stint.ending && "output" in stint.ending && mailbox.unanswered > 0) {
        call.log("The handler returned without awaiting an effect, which may not have happened.");
      }
      if (stint.ending) return outputOf(stint.ending, bundle);

      const woken = mailbox.wait(stint.wakeIn);
      const parked = (await isWantedBefore(woken)) ? await engine.park() : undefined;
      if (parked) {
        giveBack(engine);
        engine = undefined;
        await woken;
      }
      engine ??= await acquire(skill.view.name, signal);
      order = { type: "resume", answers: mailbox.collect(), parked, limits };
    }
  } finally {
    if (engine) giveBack(engine);
  }
}
