// Tells the owner that the core is down. A supervisor outlasts an upgrade, so it can load no code
// late, and it has no other need of the settings.

import { messageOf } from "@skapi/protocol/errors";
import { loadConfig } from "../home/config.ts";
import { homeAt } from "../home/home.ts";
import { tellOwner } from "./tell-owner.ts";

const home = homeAt(process.argv[2]);
const stopped = new AbortController();
process.on("SIGTERM", () => stopped.abort());
try {
  const { command } = loadConfig(home).watch;
  const news = { event: "fault", code: "core_down" } as const;
  console.log((command && (await tellOwner(home, command, news, stopped.signal))) ?? "");
} catch (error) {
  console.log(messageOf(error));
}
