import { runChild } from "./child-main.ts";
import type { DaemonOrder } from "./daemon.ts";
import { homeAt } from "../home/home.ts";
import { supervise } from "./supervisor.ts";

runChild<DaemonOrder>(
  "daemon",
  async ({ home, name, network }, { onStop }) => {
    const stopped = new AbortController();
    const starting = supervise(homeAt(home), { name, network, signal: stopped.signal });
    onStop(async () => {
      stopped.abort();
      return (await starting).ended;
    });
    await starting;
  },
  (order) => !order.attached,
);
