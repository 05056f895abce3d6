import { existsSync } from "node:fs";
import { join } from "node:path";
import { readAgent } from "@skapi/host/agent-file";
import { startDaemon } from "@skapi/host/daemon";
import type { Home } from "@skapi/host/home";
import { SkapiError } from "@skapi/protocol/errors";
import { decodeInvite, looksLikeInvite } from "@skapi/protocol/invite";
import { note } from "./terminal.ts";

/** Starts a stopped daemon, unless that would serve skills: only `serve` opens those to peers. */
export async function autostart(home: Home, peer: string | undefined): Promise<void> {
  if (existsSync(join(home.dir, "serving"))) {
    const message = `skapi is not running in ${home.dir}. Start it with: skapi serve --detach`;
    throw new SkapiError("DAEMON_DOWN", message);
  }
  const invite = peer !== undefined && looksLikeInvite(peer) ? decodeInvite(peer) : undefined;
  const adopted = readAgent(home) === undefined ? invite?.network : undefined;
  if (adopted !== undefined) note(`This home is new, so it joins the invite's network: ${adopted}`);
  note(`Starting skapi in the background, in ${home.dir}. Stop it with: skapi stop`);
  await startDaemon(home, adopted === undefined ? {} : { network: adopted });
}
