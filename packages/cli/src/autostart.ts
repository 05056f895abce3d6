import { existsSync } from "node:fs";
import { daemonControl } from "@skapi/client/daemon";
import { isOnNetwork, readAgent } from "@skapi/host/home/agent-file";
import { isClaimed } from "@skapi/host/processes/claim";
import { startDaemon } from "@skapi/host/processes/daemon";
import type { Home } from "@skapi/host/home/home";
import type { StartOptions } from "@skapi/host/processes/supervisor";
import { errorInfo } from "@skapi/protocol/errors";
import { decodeInvite, looksLikeInvite } from "@skapi/protocol/invite";
import { formatLink } from "@skapi/protocol/network";
import { note, whileWaiting } from "./terminal.ts";

/** False when a daemon was running already, or another command was quicker to start one. */
export async function ensureDaemon(home: Home, options: StartOptions): Promise<boolean> {
  try {
    await whileWaiting("Starting skapi", startDaemon(home, options));
    return true;
  } catch (error) {
    if (errorInfo(error).code === "ALREADY_RUNNING") return false;
    throw error;
  }
}

/** Starts a stopped daemon, unless that would serve skills: only `serve` opens those to peers. */
export async function autostart(home: Home, peer: string | undefined): Promise<void> {
  if (existsSync(home.serving)) {
    // A core that is being restarted is worth a command's wait. For a stopped one this rejects.
    if (!isClaimed(home)) await daemonControl(home)("skills/list", {});
    return;
  }
  const invite = peer !== undefined && looksLikeInvite(peer) ? decodeInvite(peer) : undefined;
  const adopted = readAgent(home) === undefined ? invite : undefined;
  if (adopted) note(`Messages go through the invite's relay: ${adopted.network}`);
  if (await ensureDaemon(home, { network: adopted && formatLink(adopted) })) {
    note(`Started skapi in the background, in ${home.dir}. Stop it with: skapi stop`);
  }
}

/** The core joins an invite's network by itself, which its user should know of. */
export function announceJoin(home: Home, peer: string): void {
  if (!looksLikeInvite(peer)) return;
  const { network } = decodeInvite(peer);
  if (isOnNetwork(home, network)) return;
  note(
    `This home joins the invite's network, ${network}, with the same identity. See: skapi network list`,
  );
}
