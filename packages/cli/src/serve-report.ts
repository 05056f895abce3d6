// What `skapi serve` does once the daemon runs: it hands the paths over, and says how things stand.

import { resolve } from "node:path";
import { daemonControl } from "@skapi/client/daemon";
import { throughRestart } from "@skapi/client/jobs";
import { count } from "@skapi/client/words/format";
import type { Control } from "@skapi/protocol/control-api";
import type { Status } from "@skapi/protocol/control/records";
import type { SkillStatus } from "@skapi/protocol/control/skills";
import { SkapiError } from "@skapi/protocol/errors";
import type { Cli } from "./cli.ts";
import { staleConfigLines } from "./stale-config.ts";
import { type Line, note, oneLine, styled } from "./terminal.ts";
import { faultLines, isAboutSkill } from "./views/faults.ts";
import { entryLines } from "./views/log.ts";
import { handOverLines, servedLines, troubleLines } from "./views/skills.ts";

export interface ServeFlags {
  name?: string;
  network?: string;
  detach?: true;
  unsandboxed?: true;
}

const SEE_HELD = "Release or discard what is held with: skapi held";

type Mode = "foreground" | "detached" | "running";

async function handOver(
  control: Control,
  paths: string[],
  flags: ServeFlags,
): Promise<SkillStatus[]> {
  const { skills } = await control("skills/serve", {
    paths: paths.map((path) => resolve(path)),
    unsandboxed: flags.unsandboxed,
  });
  if (skills.some((skill) => skill.state !== "broken")) return skills;
  const causes = skills.map(({ name, problem }) => `  ${name}: ${problem}`);
  throw new SkapiError("BAD_SKILL", ["No skill there can be served.", ...causes].join("\n"));
}

function warnings(skills: SkillStatus[], status: Status, flags: ServeFlags): Line[] {
  const warned = skills.filter((skill) => skill.warnings.length > 0).map(({ name }) => name);
  const model = process.env["SKAPI_MODEL"] || status.model;
  const renamed = flags.name !== undefined && flags.name.trim() !== status.name;
  const held = status.waiting.filter(({ kind }) => kind === "held").length;
  const restart = "To apply it, run skapi stop, and then this command again.";
  return [
    ...faultLines(status.faults.filter((fault) => !isAboutSkill(fault))),
    ...status.networks.flatMap(({ warning }) => (warning ? styled("yellow", warning) : [])),
    ...troubleLines(skills),
    ...(held === 0
      ? []
      : [styled("yellow", `The leak guard holds ${count(held, "result")}. ${SEE_HELD}`)]),
    ...(warned.length === 0
      ? []
      : [
          oneLine(
            `${count(warned.length, "skill")} may not work as written: ${warned.join(", ")}. See why with: skapi skill check <skill>`,
          ),
        ]),
    ...(renamed ? [styled("yellow", `A running daemon keeps its name. ${restart}`)] : []),
    ...(model === status.model
      ? []
      : [styled("yellow", `A running daemon does not see SKAPI_MODEL. ${restart}`)]),
  ];
}

export async function serveAndReport(
  cli: Cli,
  paths: string[],
  flags: ServeFlags,
  mode: Mode,
): Promise<void> {
  const control = daemonControl(cli.home);
  const given = paths.length > 0 ? await handOver(control, paths, flags) : undefined;
  const status = await control("status", {});
  const skills = given ?? status.skills;
  const networks = status.networks
    .map(({ network }) => (network === "local" ? "local (only this machine)" : network))
    .join(" and ");
  const how = {
    foreground: "is running. Ctrl-C stops it.",
    detached: "is running in the background. Stop it with: skapi stop",
    running: `was already running${given ? ", and has taken these skills" : ""}.`,
  }[mode];
  cli.print(status, () => [
    styled("bold", `${status.name} ${how}`),
    `Relay: ${networks || status.network}`,
    ...servedLines(skills),
    ...skills.flatMap(({ name, meantForCallers }) => handOverLines(name, meantForCallers)),
    ...(skills.length > 0 && status.peers === 0
      ? [
          "Set a price with: skapi skill price <skill> <amount> --currency USD",
          "Invite a client with: skapi invite --for <name> --skills <skill>",
        ]
      : []),
  ]);
  note(...warnings(skills, status, flags), ...staleConfigLines(cli.home));
}

/** Shows someone who is watching what happens, until the daemon has gone. */
export async function echoLog(control: Control, signal: AbortSignal): Promise<void> {
  let { cursor } = await control("logs", { limit: 1 });
  for (;;) {
    const request = { after: cursor, wait: true };
    const page = await throughRestart(() => control("logs", request, signal), signal);
    note(...page.entries.flatMap(entryLines));
    if (page.entries.some(({ outcome }) => outcome === "HELD")) note(styled("yellow", SEE_HELD));
    cursor = page.cursor;
  }
}
