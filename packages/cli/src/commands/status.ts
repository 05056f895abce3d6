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
import { underwayLines } from "../views/jobs.ts";
import { networkLines } from "../views/networks.ts";
import { ownAccessLines } from "../views/own-access.ts";
import { skillTable, troubleLines } from "../views/skills.ts";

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
    styled("bold", "Your peers' access that ends soon:"),
    ...endings.map((one) => styled("yellow", `  ${oneLine(endingSentence(one))}`)),
    "  Give more with: skapi trust grant, skapi trust promote, or skapi invite",
  ];
}

function statusLines(status: Status, dir: string): Line[] {
  const { skills, waiting, pids, problem, networks, halted } = status;
  // What waits for approval is listed below, with the rest that waits.
  const troubles = [
    ...status.warnings.map((text) => styled("yellow", oneLine(text))),
    ...troubleLines(
      skills
        .filter((skill) => skill.state !== "unapproved")
        .map((skill) => (skill.edit?.state === "unapproved" ? { ...skill, edit: null } : skill)),
    ),
  ];
  return [
    styled("bold", `${status.name} is ${halted ? "halted" : "running"} in ${dir}`),
    ...(halted ? [styled("red", `  ${halted.problem}`)] : []),
    `  Id:       ${status.id}`,
    `  Address:  ${status.address}`,
    ...networkLines(networks, "  Network:  "),
    ...(problem === null || networks.length > 0
      ? []
      : [styled("red", `  Problem:  ${oneLine(problem)}`)]),
    `  Model:    ${status.model ?? "none"}`,
    `  Peers:    ${status.peers}`,
    `  Pids:     core ${pids.core}, bridge ${pids.bridge}`,
    "",
    ...skillTable(skills),
    ...(troubles.length === 0 ? [] : ["", ...troubles]),
    ...underwayLines(status),
    ...ownAccessLines(status.access),
    ...endingLines(status.ending),
    "",
    waiting.length === 0 && !halted ? "Nothing waits for you." : styled("bold", "Waiting for you:"),
    ...(halted ? [styled("yellow", "  This home is halted"), "    Next: skapi recover"] : []),
    ...waiting.flatMap(waitingLines),
  ];
}

export function statusCommand(cli: Cli): Command {
  return command(
    "status",
    "Show who this agent is, what it serves, which jobs are under way, and what waits for you. It never starts the daemon.",
    "skapi status",
  ).action(async () => {
    const status = await daemonControl(cli.home)("status", {});
    cli.print(status, () => statusLines(status, cli.home.dir));
    note(...staleConfigLines(cli.home));
  });
}
