import type { CommandView } from "@skapi/protocol/control/command-view";
import { readLinuxSystem } from "@skapi/jail/linux-system";
import { isWithin } from "@skapi/host/paths";
import { screen } from "./hidden.ts";
import type { CommandPlan } from "./command-plan.ts";

/** All that a command of this plan can read, beside its copy of the files that are sent. */
export async function viewOf(plan: CommandPlan): Promise<CommandView> {
  const { hidden, deadLinks } = await screen(plan);
  const system = readLinuxSystem().folders;
  const shown = [
    ...system.map((path) => ({ path, reason: "part of the system's programs" })),
    ...plan.shown.map(({ path, reason }) => ({ path, reason })),
  ];
  const concealed = plan.concealed
    .filter((path) => shown.some((one) => isWithin(one.path, path)))
    .map((path) => ({ path, reason: "it is no part of the toolchain" }));
  return {
    shown,
    hidden: [...plan.leftOut, ...hidden, ...deadLinks, ...concealed],
    suggested: plan.suggested,
  };
}
