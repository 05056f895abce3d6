import { runChild } from "./child-main.ts";
import type { DaemonOrder } from "./daemon.ts";
import { homeAt } from "../home/home.ts";
import { supervise } from "./supervisor.ts";

runChild<DaemonOrder>(
  "daemon",
  async ({ home, ...start }, { onStop }) => {
    const stopped = new AbortController();
    const starting = supervise(homeAt(home), { ...start, signal: stopped.signal });
    onStop(async () => {
      stopped.abort();
      return (await starting).ended;
    });
    await starting;
  },
  (order) => !order.attached,
);
