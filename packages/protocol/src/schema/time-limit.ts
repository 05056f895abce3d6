import { createContext, Script, type Context } from "node:vm";

const CALL_WORK = new Script("work()");
let context: Context | undefined;

function attempt<Value>(ms: number, work: () => Value): Value | undefined {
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

/**
 * Undefined if the work was stopped. Nothing but a script's timeout can stop a running regex. That
 * counts by the clock, so work that a busy or sleeping machine starved is started again.
 */
export function withinTime<Value>(ms: number, work: () => Value): Value | undefined {
  for (let limit = ms; ; limit *= 2) {
    const before = process.threadCpuUsage();
    const value = attempt(limit, work);
    if (value !== undefined) return value;
    const { user, system } = process.threadCpuUsage(before);
    if ((user + system) / 1000 >= ms / 2) return undefined;
  }
}
