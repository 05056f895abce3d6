import { createContext, Script, type Context } from "node:vm";

const CALL_WORK = new Script("work()");
let context: Context | undefined;

/** Undefined if the work was stopped. Nothing but a script's timeout can stop a running regex. */
export function withinTime<Value>(ms: number, work: () => Value): Value | undefined {
  context ??= createContext();
  context.work = work;
  try {
    return CALL_WORK.runInContext(context, { timeout: Math.ceil(ms) }) as Value;
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === "ERR_SCRIPT_EXECUTION_TIMEOUT") return undefined;
    throw error;
  } finally {
    context.work = undefined;
  }
}
