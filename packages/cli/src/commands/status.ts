import { daemonControl } from "@skapi/client/daemon";
import { endingSentence } from "@skapi/client/words/access";
import { fromNow } from "@skapi/client/words/format";
import { headline } from "@skapi/client/words/waiting";
import type { Status, Waiting } from "@skapi/protocol/control/records";
import type { Command } from "commander";
import { type Cli, command } from "../cli.ts";
import { staleConfigLines } from "../stale-config.ts";
import { type Line, note, oneLine, styled } from "../terminal.ts";
import { effectLine } from "../views/authority.ts";
import { faultLines } from "../views/faults.ts";
import { underwayLines } from "../views/jobs.ts";
import { networkLines } from "../views/networks.ts";
import { ownAccessLines } from "../views/own-access.ts";
import { statusTable, troubleLines } from "../views/skills.ts";

/** 1 would not tell it from a `status` that failed, and 3 is a daemon that is not running. */
const UNWELL_EXIT_CODE = 4;

function isUnwell({ faults }: Status): boolean {
  return faults.some(({ level }) => level === "fault");
}

function waitingLines(item: Waiting): Line[] {
  const when = item.time === null ? "" : ` (${fromNow(item.time)})`;
  return [
    styled("yellow", `  ${oneLine(headline(item))}${when}`),
    ...(item.evidence === "" ? [] : [`    > ${oneLine(item.evidence)}`]),
    ...item.trace.map(effectLine),
    `    Next: ${oneLine(item.next)}`,
  ];
}

function endingLines(endings: Status["ending"]): Line[] {
  if (endings.length === 0) return [];
  return [
    "",
    styled("bold", "Your clients' access that ends soon:"),
    ...endings.map((one) => styled("yellow", `  ${oneLine(endingSentence(one))}`)),
    "  Give more with: skapi invite, skapi trust grant, or skapi trust promote",
  ];
}

function statusLines(status: Status, dir: string): Line[] {
  const { skills, waiting, pids, networks, halted } = status;
  // A problem is listed as a fault, and what waits for approval with the rest that waits.
  const troubles = troubleLines(
    skills
      .filter((skill) => skill.problem === null)
      .map((skill) => (skill.edit?.state === "unapproved" ? { ...skill, edit: null } : skill)),
  );
  const state = halted ? "halted" : isUnwell(status) ? "running, but unwell," : "running";
  return [
    styled("bold", `${status.name} is ${state} in ${dir}`),
    ...faultLines(status.faults, "  "),
    `  Id:       ${status.id}`,
    `  Address:  ${status.address}`,
    ...networkLines(
      networks.map((one) => ({ ...one, problem: null })),
      "  Network:  ",
    ),
    `  Model:    ${status.model ?? "none"}`,
    `  Contacts: ${status.peers} (clients and owners)`,
    `  Pids:     core ${pids.core}, bridge ${pids.bridge}`,
    "",
    ...statusTable(skills),
    ...(troubles.length === 0 ? [] : ["", ...troubles]),
    ...underwayLines(status),
    ...ownAccessLines(status.access),
    ...endingLines(status.ending),
    "",
    waiting.length === 0 && !halted ? "Nothing waits for you." : styled("bold", "Waiting for you:"),
    ...(halted ? [styled("yellow", "  This agent is halted"), "    Next: skapi recover"] : []),
    ...waiting.flatMap(waitingLines),
  ];
}

export function statusCommand(cli: Cli): Command {
  return command(
    "status",
    "Show who this agent is, what it serves, which jobs are under way, what is wrong, and what waits for you. It never starts the daemon. " +
      "It exits with 4 if a client could not get a result.",
    "skapi status",
  ).action(async () => {
    const status = await daemonControl(cli.home)("status", {});
    cli.print(status, () => statusLines(status, cli.home.dir));
    note(...staleConfigLines(cli.home));
    if (isUnwell(status)) process.exitCode = UNWELL_EXIT_CODE;
  });
}
