import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { daemonControl } from "@skapi/client/daemon";
import { throughRestart } from "@skapi/client/jobs";
import { count } from "@skapi/client/words/format";
import { stopDaemon } from "@skapi/host/processes/daemon";
import { readEndpoint } from "@skapi/host/loopback/endpoint";
import { chooseAgent } from "@skapi/host/home/settle";
import { supervise } from "@skapi/host/processes/supervisor";
import type { Control } from "@skapi/protocol/control-api";
import type { Status } from "@skapi/protocol/control/records";
import type { SkillStatus } from "@skapi/protocol/control/skills";
import { SkapiError } from "@skapi/protocol/errors";
import { shellWord } from "@skapi/protocol/shell";
import type { Command } from "commander";
import { ensureDaemon } from "../autostart.ts";
import { type Cli, command } from "../cli.ts";
import { staleConfigLines } from "../stale-config.ts";
import { type Line, note, styled } from "../terminal.ts";
import { entryLines } from "../views/log.ts";
import { skillTable, troubleLines } from "../views/skills.ts";

interface Flags {
  name?: string;
  network?: string;
  detach?: true;
  unsandboxed?: true;
}

type Mode = "foreground" | "detached" | "running";

function checkPaths(paths: string[], { unsandboxed }: Flags): void {
  if (unsandboxed && paths.length === 0) {
    throw new SkapiError("USAGE", "--unsandboxed applies to the paths given with it. Name them.");
  }
  const [missing] = paths;
  if (missing === undefined || paths.some((path) => existsSync(path))) return;
  const create = `skapi skill new ${shellWord(missing)}`;
  throw new SkapiError(
    "BAD_SKILL",
    `There is nothing at ${missing}. Start a skill with: ${create}`,
  );
}

async function handOver(control: Control, paths: string[], flags: Flags): Promise<SkillStatus[]> {
  const { skills } = await control("skills/serve", {
    paths: paths.map((path) => resolve(path)),
    unsandboxed: flags.unsandboxed,
  });
  if (skills.some((skill) => skill.state !== "broken")) return skills;
  const causes = skills.map(({ name, problem }) => `  ${name}: ${problem}`);
  throw new SkapiError("BAD_SKILL", ["No skill there can be served.", ...causes].join("\n"));
}

function warnings(skills: SkillStatus[], status: Status, flags: Flags): Line[] {
  const warned = skills.filter((skill) => skill.warnings.length > 0).length;
  const model = process.env["SKAPI_MODEL"] || status.model;
  const renamed = flags.name !== undefined && flags.name.trim() !== status.name;
  const restart = "To apply it, run skapi stop, and then this command again.";
  return [
    ...status.networks
      .flatMap(({ problem, warning }) => [problem ?? [], warning ?? []].flat())
      .map((text) => styled("yellow", text)),
    ...troubleLines(skills),
    ...(warned === 0
      ? []
      : [
          `${count(warned, "skill")} may not work as written. See why with: skapi skill check <path>`,
        ]),
    ...(renamed ? [styled("yellow", `A running daemon keeps its name. ${restart}`)] : []),
    ...(model === status.model
      ? []
      : [styled("yellow", `A running daemon does not see SKAPI_MODEL. ${restart}`)]),
  ];
}

async function serveAndReport(cli: Cli, paths: string[], flags: Flags, mode: Mode): Promise<void> {
  const control = daemonControl(cli.home);
  const given = paths.length > 0 ? await handOver(control, paths, flags) : undefined;
  const status = await control("status", {});
  const skills = given ?? status.skills;
  const networks = status.networks.map(({ network }) => network).join(" and ");
  const how = {
    foreground: "is running. Ctrl-C stops it.",
    detached: "is running in the background. Stop it with: skapi stop",
    running: `was already running${given ? ", and has taken these skills" : ""}.`,
  }[mode];
  cli.print(status, () => [
    styled("bold", `${status.name}, on the network ${networks || status.network}, ${how}`),
    ...skillTable(skills),
    ...(skills.some(({ kind, quotable }) => kind === "prompt" && quotable?.bytes)
      ? [
          "Callers can draw out the quotable part. Keep code in with: skapi skill quote <skill> --no-code",
        ]
      : []),
    ...(skills.length > 0 && status.peers === 0
      ? ["Let someone in with: skapi invite --for <name>"]
      : []),
  ]);
  note(...warnings(skills, status, flags), ...staleConfigLines(cli.home));
}

/** Shows someone who is watching what happens, until the daemon has gone. */
async function echoLog(control: Control, signal: AbortSignal): Promise<void> {
  let { cursor } = await control("logs", { limit: 1 });
  for (;;) {
    const request = { after: cursor, wait: true };
    const page = await throughRestart(() => control("logs", request, signal), signal);
    note(...page.entries.flatMap(entryLines));
    cursor = page.cursor;
  }
}

async function serveInForeground(cli: Cli, paths: string[], flags: Flags): Promise<void> {
  const supervisor = await supervise(cli.home, { name: flags.name, network: flags.network });
  const ended = new AbortController();
  try {
    await serveAndReport(cli, paths, flags, "foreground");
    if (process.stderr.isTTY) echoLog(daemonControl(cli.home), ended.signal).catch(() => {});
    await supervisor.ended;
  } finally {
    ended.abort();
    await supervisor.stop();
  }
  note("Stopped.");
}

async function serve(cli: Cli, paths: string[], flags: Flags): Promise<void> {
  checkPaths(paths, flags);
  const { name, network, detach } = flags;
  chooseAgent(cli.home, { name, network });
  const running = readEndpoint(cli.home, "core") !== undefined;
  if (running && (detach || paths.length > 0)) return serveAndReport(cli, paths, flags, "running");
  if (!detach) return serveInForeground(cli, paths, flags);

  const started = await ensureDaemon(cli.home, { name, network });
  try {
    await serveAndReport(cli, paths, flags, started ? "detached" : "running");
  } catch (error) {
    if (started) await stopDaemon(cli.home);
    throw error;
  }
}

export function serveCommand(cli: Cli): Command {
  return command(
    "serve [paths...]",
    "Serve skills: a SKILL.md, its folder, or a folder of skills. The home remembers the paths, " +
      "and a daemon that is already running takes them.",
    "skapi serve ./code-review --detach",
    "skapi serve ~/.claude/skills --name acme",
  )
    .option("--name <name>", "what this agent suggests that peers call it")
    .option(
      "--network <network>",
      "for a new home: local (default), a relay's link, or a node's URL",
    )
    .option("--detach", "run in the background, and return once it is ready")
    .option("--unsandboxed", "run these skills' handlers with all your rights")
    .action((paths: string[], flags: Flags) => serve(cli, paths, flags));
}
