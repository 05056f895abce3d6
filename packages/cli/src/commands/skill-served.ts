import { existsSync } from "node:fs";
import { resolve } from "node:path";
import type { Control } from "@skapi/protocol/control-api";
import { shellWord } from "@skapi/protocol/shell";
import type { Command } from "commander";
import { type Cli, subcommandsOf } from "../cli.ts";
import { confirm } from "../confirm.ts";
import { makeChange } from "../make-change.ts";
import { note } from "../terminal.ts";
import { approvalLines } from "../views/authority.ts";
import { skillTable, troubleLines } from "../views/skills.ts";
import { allowCommand, disallowCommand } from "./skill-allow.ts";
import { quoteCommand, withheldCommand } from "./skill-quote.ts";
import { priceCommand } from "./skill-price.ts";

const VISIBILITY = {
  hide: "Make a skill answer as if it did not exist, whatever its front matter says.",
  expose: "Show a hidden skill again, whatever its front matter says.",
};

async function nameOrPath(control: Control, target: string): Promise<string> {
  const { skills } = await control("skills/list", {});
  const isPath =
    !skills.some(({ name }) => name === target) && (target.includes("/") || existsSync(target));
  return isPath ? resolve(target) : target;
}

/** The subcommands of `skill` that act on what the daemon serves. */
export function addServedCommands(cli: Cli, group: Command): void {
  const subcommand = subcommandsOf(group);

  subcommand("list", "List the skills that this home serves.", "skapi skill list").action(
    async () => {
      const { skills } = await cli.request("skills/list", {});
      cli.print({ skills }, () => [...skillTable(skills), ...troubleLines(skills)]);
    },
  );

  subcommand(
    "remove <skill|path>",
    "Stop serving a skill, or all under a path. No file is deleted.",
    "skapi skill remove code-review",
  ).action(async (target: string) => {
    const control = await cli.control();
    const { removed } = await control("skills/remove", {
      skill: await nameOrPath(control, target),
    });
    cli.print({ removed }, () => [`No longer served: ${removed.join(", ") || target}`]);
  });

  for (const [verb, description] of Object.entries(VISIBILITY)) {
    const hidden = verb === "hide";
    subcommand(`${verb} <skill|path>`, description, `skapi skill ${verb} payroll`).action(
      async (target: string) => {
        const skill = await nameOrPath(await cli.control(), target);
        await makeChange(cli, "skills/hide", { skill, hidden }, ({ name }) =>
          hidden ? [`Open it to one peer with: skapi trust grant <peer> ${shellWord(name)}`] : [],
        );
      },
    );
  }

  subcommand(
    "approve <skill|path>",
    "Show a served skill's authority, or its new name or path, and approve it.",
    "skapi skill approve audit",
  )
    .option("-y, --yes", "ask nothing")
    .action(async (target: string, { yes }: { yes?: true }) => {
      const control = await cli.control();
      const skill = await nameOrPath(control, target);
      const approval = await control("skills/approval", { skill });
      if (!approval.needed)
        return cli.print(approval, () => [`${approval.skill} needs no approval now.`]);
      const shown = approvalLines(approval);
      if (!yes) {
        note(...shown);
        await confirm("Approve?");
      }
      const { digest, audience } = approval;
      const after = await control("skills/approve", { skill, digest, seen: audience.revision });
      cli.print({ ...approval, needed: false, approvedIsServed: false }, () => [
        ...(yes ? shown : []),
        `Approved. ${after.name} is served as it is now.`,
        ...troubleLines([after]),
      ]);
    });

  for (const make of [allowCommand, disallowCommand, withheldCommand, quoteCommand, priceCommand])
    group.addCommand(make(cli));

  subcommand(
    "release <skill> [peer]",
    "Lift a skill's quarantine and clear its leak ledger, for one peer or all.",
    "skapi skill release audit acme",
  ).action(async (skill: string, peer: string | undefined) => {
    await makeChange(cli, "skills/release", { skill, peer }, ({ released }) => [
      released.length === 0
        ? `${skill} has no quarantine to end, and no ledger to clear.`
        : `Released ${skill} for ${released.map(({ name }) => name).join(", ")}.`,
    ]);
  });
}
