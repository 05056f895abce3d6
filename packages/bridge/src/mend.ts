import { readNetworks } from "@skapi/host/home/agent-file";
import { mendDatabase } from "@skapi/host/home/damage";
import { noteDamage } from "@skapi/host/home/database";
import type { Home } from "@skapi/host/home/home";
import { messageOf } from "@skapi/protocol/errors";
import { Inbox } from "./inbox.ts";
import { logWarning } from "./log.ts";
import { removeDatabase, xmtpDatabase } from "./paths.ts";

/** Senders repeat what was in transit, so messages can be spared. Keys and groups cannot. */
export async function mendBridgeDatabases(home: Home): Promise<void> {
  if (!(await mendDatabase(home.inbox, () => false))) {
    logWarning("starting with an empty inbox", `${home.inbox} was damaged`);
    removeDatabase(home.inbox);
    // At once, since a home whose inbox is new counts as imported.
    new Inbox(home.inbox).close();
  }
  for (const { network } of readNetworks(home)) {
    const path = xmtpDatabase(home, network);
    try {
      const isUsable = await mendDatabase(path, (lost) => lost.join() === "group_messages");
      if (!isUsable) noteDamage(path);
    } catch (error) {
      // It keeps the home off that network only, which then gives the cause.
      logWarning("cannot check the XMTP database", messageOf(error));
    }
  }
}
