import { spawn } from "node:child_process";
import { once } from "node:events";
import { messageOf } from "@skapi/protocol/errors";
import { unlessThrown } from "@skapi/protocol/result";
import { SECOND } from "@skapi/protocol/units";
import type { Home } from "../home/home.ts";

/** Only skapi's own fixed words, so that no peer and no skill has a say in what the command gets. */
export interface OwnerNews {
  event: "fault" | "warning" | "mended" | "waiting";
  code: string;
}

const PATIENCE = 30 * SECOND;
const SAYS = {
  fault: "skapi has a fault",
  warning: "skapi has a warning",
  mended: "skapi no longer has",
  waiting: "Something waits for you in skapi",
};

/** Runs `watch.command`. Resolves to why that failed, if it did. */
export async function tellOwner(
  home: Home,
  command: string,
  { event, code }: OwnerNews,
  signal?: AbortSignal,
): Promise<string | undefined> {
  const message = `${SAYS[event]}: ${code}. See: skapi status`;
  const news = { SKAPI_EVENT: event, SKAPI_CODE: code, SKAPI_MESSAGE: message };
  const env = { ...process.env, SKAPI_HOME: home.dir, ...news };
  const late = AbortSignal.timeout(PATIENCE);
  let group: number | undefined;
  try {
    // In a group of its own, so that all that it has started can be ended.
    const child = spawn(command, {
      shell: true,
      cwd: home.dir,
      env,
      detached: true,
      stdio: "ignore",
    });
    group = child.pid;
    const ended = await once(child, "exit", { signal: AbortSignal.any([late, signal ?? late]) });
    return ended[0] === 0 ? undefined : `it ended with ${String(ended[0] ?? ended[1])}`;
  } catch (error) {
    if (group !== undefined) unlessThrown(() => process.kill(-group!, "SIGKILL"));
    return late.aborted ? `it took over ${PATIENCE / SECOND} s` : messageOf(error);
  }
}
