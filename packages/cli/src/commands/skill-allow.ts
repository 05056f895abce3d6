import { type PermissionChange, SWITCHES } from "@skapi/protocol/control/permissions";
import type { SkillStatus } from "@skapi/protocol/control/skills";
import { SkapiError } from "@skapi/protocol/errors";
import type { Command } from "commander";
import { type Cli, command } from "../cli.ts";
import { confirm } from "../confirm.ts";
import { type Line, note, styled } from "../terminal.ts";
import { asRepeated } from "../values.ts";
import { approvalLines } from "../views/authority.ts";
import { troubleLines } from "../views/skills.ts";

interface Flags {
  fetch?: string[];
  yes?: true;
}

function changeOf(skill: string, words: string[], { fetch = [] }: Flags): PermissionChange {
  const choices = `${SWITCHES.join(", ")} or --fetch URL`;
  const switches = words.map((word) => {
    const known = SWITCHES.find((name) => name === word);
    if (known === undefined) throw new SkapiError("USAGE", `${word} is not one of ${choices}.`);
    return known;
  });
  if (switches.length + fetch.length === 0)
    throw new SkapiError("USAGE", `Name one of ${choices}.`);
  return { skill, switches, fetch };
}

/** What a change opens to the skill, and so to whoever steers its model. */
function riskLines({ fetch }: PermissionChange): string[] {
  return fetch.map((url) => `    send anything that it has read, its own text too, to ${url}`);
}

function permissionLines(after: SkillStatus): Line[] {
  const { name, permissions } = after;
  const given = [
    ...SWITCHES.filter((word) => permissions[word]),
    ...permissions.fetch.map((url) => `--fetch ${url}`),
  ];
  return [`${name} now has: ${given.join(", ") || "none of these"}.`, ...troubleLines([after])];
}

function changeCommand(verb: string, description: string, ...examples: string[]): Command {
  return command(`${verb} <skill> [${SWITCHES.join("|")}...]`, description, ...examples)
    .option("--fetch <url>", "requests to this URL and below; may be repeated", asRepeated)
    .option("-y, --yes", "ask nothing");
}

export function allowCommand(cli: Cli): Command {
  return changeCommand(
    "allow",
    "Give a served skill something that it needs, without editing it.",
    "skapi skill allow advisories --fetch https://api.osv.dev/v1/",
  ).action(async (skill: string, words: string[], flags: Flags) => {
    const change = changeOf(skill, words, flags);
    const control = await cli.control();
    const approval = await control("skills/approval", { skill });
    const risks = riskLines(change);
    if (risks.length > 0) {
      note(
        styled("bold", `Until its folder next changes, ${approval.skill} could:`),
        ...risks,
        ...(approval.needed ? ["This approves it too.", ...approvalLines(approval)] : []),
      );
      if (!flags.yes) await confirm("Allow?");
    }
    const after = await control("skills/allow", { ...change, digest: approval.digest });
    cli.print(after, () => permissionLines(after));
  });
}

export function disallowCommand(cli: Cli): Command {
  return changeCommand(
    "disallow",
    "Take back what a skill was allowed, or has by default.",
    "skapi skill disallow payroll workspace",
  ).action(async (skill: string, words: string[], flags: Flags) => {
    const after = await cli.request("skills/disallow", changeOf(skill, words, flags));
    cli.print(after, () => permissionLines(after));
  });
}
