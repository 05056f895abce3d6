import { daemonControl } from "@skapi/client/daemon";
import { homeAt } from "@skapi/host/home/home";
import type { Agent } from "./agent.ts";
import { Attachment } from "./attachment.ts";
import { openAgent } from "./open-agent.ts";

/**
 * The agent that `skapi serve` runs in `home` (default: `SKAPI_HOME`, or `~/.skapi`). It starts
 * nothing: with no daemon there it rejects with `DAEMON_DOWN`.
 */
export function connectDaemon(options: { home?: string | undefined } = {}): Promise<Agent> {
  const home = homeAt(options.home);
  return openAgent(new Attachment(daemonControl(home)), home);
}
