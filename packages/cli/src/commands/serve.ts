import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { daemonControl } from "@skapi/client/daemon";
import { chooseAgent } from "@skapi/host/home/agent-choice";
import { readEndpoint } from "@skapi/host/loopback/endpoint";
import { stopDaemon } from "@skapi/host/processes/daemon";
import type { StartOptions } from "@skapi/host/processes/supervisor";
import { SkapiError } from "@skapi/protocol/errors";
import { shellWord } from "@skapi/protocol/shell";
import type { Command } from "commander";
import { ensureDaemon } from "../autostart.ts";
import { type Cli, command } from "../cli.ts";
import type { ServeFlags } from "../serve-report.ts";
import { note } from "../terminal.ts";

/** Loaded while the daemon starts, and not before. */
const loadReport = () => import("../serve-report.ts");

function startOptions(paths: string[], { name, network, unsandboxed }: ServeFlags): StartOptions {
  return { name, network, expected: unsandboxed ? [] : paths.map((path) => resolve(path)) };
}

function checkPaths(paths: string[], { unsandboxed }: ServeFlags): void {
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

async function serveInForeground(cli: Cli, paths: string[], flags: ServeFlags): Promise<void> {
  const { supervise } = await import("@skapi/host/processes/supervisor");
  const [supervisor, { echoLog, serveAndReport }] = await Promise.all([
    supervise(cli.home, startOptions(paths, flags)),
    loadReport(),
  ]);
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

async function serve(cli: Cli, paths: string[], flags: ServeFlags): Promise<void> {
  checkPaths(paths, flags);
  const { name, network, detach } = flags;
  chooseAgent(cli.home, { name, network });
  const running = readEndpoint(cli.home, "core") !== undefined;
  if (running && (detach || paths.length > 0))
    return (await loadReport()).serveAndReport(cli, paths, flags, "running");
  if (!detach) return serveInForeground(cli, paths, flags);

  const [started, { serveAndReport }] = await Promise.all([
    ensureDaemon(cli.home, startOptions(paths, flags)),
    loadReport(),
  ]);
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
    .action((paths: string[], flags: ServeFlags) => serve(cli, paths, flags));
}
