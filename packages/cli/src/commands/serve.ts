import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { daemonControl } from "@skapi/client/daemon";
import { chooseAgent } from "@skapi/host/home/agent-choice";
import { storing } from "@skapi/host/home/database";
import { createHome, type Home } from "@skapi/host/home/home";
import { acquireLock, type Lock, lockPath } from "@skapi/host/home/lock";
import { readEndpoint } from "@skapi/host/loopback/endpoint";
import { stopDaemon } from "@skapi/host/processes/daemon";
import type { StartOptions } from "@skapi/host/processes/supervisor";
import { SkapiError } from "@skapi/protocol/errors";
import { shellWord } from "@skapi/protocol/shell";
import { MINUTE } from "@skapi/protocol/units";
import type { Command } from "commander";
import { ensureDaemon } from "../autostart.ts";
import { type Cli, command } from "../cli.ts";
import type { ServeFlags } from "../serve-report.ts";
import { note, whileWaiting } from "../terminal.ts";

const TURN_WAIT_MS = 5 * MINUTE;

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

/**
 * A `serve` that fails stops the daemon that it has started. So they take turns, and none hands its
 * skills to a daemon whose fate is still open.
 */
async function takeTurn(home: Home): Promise<Lock> {
  storing(home.dir, () => createHome(home));
  const taking = acquireLock(lockPath(home, "serve"), TURN_WAIT_MS);
  const turn = await whileWaiting("Waiting for another skapi serve", taking);
  if (turn !== undefined) return turn;
  const message = `Another skapi serve is still starting in ${home.dir}. End it, and try again.`;
  throw new SkapiError("CONFLICT", message);
}

async function serveInForeground(
  cli: Cli,
  paths: string[],
  flags: ServeFlags,
  turn: Lock,
): Promise<void> {
  const { supervise } = await import("@skapi/host/processes/supervisor");
  const [supervisor, { echoLog, serveAndReport }] = await Promise.all([
    supervise(cli.home, startOptions(paths, flags)),
    loadReport(),
  ]);
  const ended = new AbortController();
  try {
    await serveAndReport(cli, paths, flags, "foreground");
    turn.letGo();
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
  using held = new DisposableStack();
  const turn = held.adopt(await takeTurn(cli.home), (lock) => lock.letGo());
  const running = readEndpoint(cli.home, "core") !== undefined;
  if (running && (detach || paths.length > 0))
    return await (await loadReport()).serveAndReport(cli, paths, flags, "running");
  if (!detach) return await serveInForeground(cli, paths, flags, turn);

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
