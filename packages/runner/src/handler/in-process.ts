import { watchParent } from "@skapi/host/processes/parent-watch";
import type { JsonObject } from "@skapi/protocol/json";
import type { Frame } from "@skapi/tools/call";
import { perform } from "./operations.ts";
import { createContext, type Handler, type SkillContext } from "@skapi/skill/context";
import type { Bundle } from "@skapi/skill/skill";
import { BUNDLE_NAME, withOrigin } from "./source-map.ts";
import { catchStrayErrors, handlerSignal, outsideHandler } from "./stray-errors.ts";

const imported = new WeakMap<Bundle, Promise<Handler>>();

/** From the snapshot, not the disk: an edit is a new module, and a running call keeps the old. */
async function importHandler({ code }: Bundle): Promise<Handler> {
  const source = Buffer.from(`${code}\n//# sourceURL=${BUNDLE_NAME}`).toString("base64");
  const module = (await import(`data:text/javascript;base64,${source}`)) as {
    default: Handler & { default?: Handler };
  };
  return module.default.default ?? module.default;
}

/** An effect that the handler does not await must not bring the agent down when it fails. */
function excused<Value>(effect: Promise<Value>): Promise<Value> {
  effect.catch(() => {});
  return effect;
}

async function runHandler(
  frame: Frame,
  handler: Handler,
  input: JsonObject,
  signal: AbortSignal,
): Promise<unknown> {
  const { call } = frame;
  const ctx = createContext(
    (operation, args) => excused(outsideHandler(() => perform(frame, operation, args))),
    (fraction) => outsideHandler(() => call.progress(fraction)),
    signal,
  );
  const fetch: SkillContext["fetch"] = (url, init) => excused(ctx.fetch(url, init));
  const text = JSON.stringify(await handler(structuredClone(input), { ...ctx, fetch }));
  return text === undefined ? undefined : JSON.parse(text);
}

/** Runs code with the owner's own rights. Nothing can stop it, so it has to heed `ctx.signal`. */
export async function runInProcess(
  frame: Frame,
  code: Bundle | Handler,
  input: JsonObject,
): Promise<unknown> {
  if (typeof code === "function") return runHandler(frame, code, input, frame.call.signal);
  watchParent();
  const describe = (error: unknown): string =>
    withOrigin(code, String(error), (error instanceof Error && error.stack) || "");
  const run = async (): Promise<unknown> => {
    const handler = imported.get(code) ?? importHandler(code);
    imported.set(code, handler);
    return runHandler(frame, await handler, input, handlerSignal(frame.call.signal));
  };
  const stray = Promise.withResolvers<never>();
  const onStray = (error: unknown): void => {
    if (frame.call.signal.aborted) frame.call.log(`After its call ended: ${describe(error)}`);
    stray.reject(error);
  };
  try {
    return await Promise.race([catchStrayErrors(run, onStray), stray.promise]);
  } catch (error) {
    throw new Error(describe(error));
  }
}
