import type { Command } from "commander";
import type { Cli } from "./cli.ts";

export interface CommandEntry {
  name: string;
  summary: string;
  /** Only the command that runs is loaded, so that none pays for another's libraries. */
  load: () => Promise<(cli: Cli) => Command>;
}

/** The module of the command `ping` exports `pingCommand`. */
function entry<Name extends string>(
  name: Name,
  summary: string,
  module: () => Promise<Record<`${NoInfer<Name>}Command`, (cli: Cli) => Command>>,
): CommandEntry {
  return { name, summary, load: async () => (await module())[`${name}Command`] };
}

/** By their headings in `skapi --help`. */
export const COMMANDS: Record<string, CommandEntry[]> = {
  "An owner's first sale:": [
    entry("serve", "put a skill on offer", () => import("./commands/serve.ts")),
    entry(
      "skill",
      "write, try and price a skill, and allow it what it needs",
      () => import("./commands/skill.ts"),
    ),
    entry("invite", "make an invite for a client", () => import("./commands/invite.ts")),
    entry(
      "console",
      "see your clients, jobs and earnings in a browser",
      () => import("./commands/console.ts"),
    ),
    entry(
      "statement",
      "make a client's bill, or see what you earned and spent",
      () => import("./commands/statement.ts"),
    ),
  ],
  "A client's first purchase:": [
    entry("connect", "use an owner's invite", () => import("./commands/connect.ts")),
    entry(
      "discover",
      "list an owner's skills, with their prices",
      () => import("./commands/discover.ts"),
    ),
    entry("call", "give a skill a job, with your files", () => import("./commands/call.ts")),
    entry(
      "jobs",
      "follow a job, and read and apply its changes",
      () => import("./commands/jobs.ts"),
    ),
  ],
  "To reach another machine:": [
    entry(
      "network",
      "join a relay, which carries the encrypted messages",
      () => import("./commands/network.ts"),
    ),
    entry("relay", "run a relay, and give out its keys", () => import("./commands/relay.ts")),
  ],
  "More for owners:": [
    entry(
      "held",
      "release or discard a result that may give a skill away",
      () => import("./commands/held.ts"),
    ),
    entry("trust", "set which skills each client may use", () => import("./commands/trust.ts")),
    entry(
      "okr",
      "give access for one project, which ends with it",
      () => import("./commands/okr.ts"),
    ),
    entry("usage", "count jobs, and what your model cost", () => import("./commands/usage.ts")),
  ],
  "More for clients:": [
    entry("chat", "talk with a skill, and review its changes", () => import("./commands/chat.ts")),
    entry("sessions", "list and end such conversations", () => import("./commands/sessions.ts")),
    entry(
      "review",
      "have several owners' skills review your code",
      () => import("./commands/review.ts"),
    ),
    entry("run", "run a workflow of jobs", () => import("./commands/run.ts")),
    entry(
      "install",
      "make an owner's skills usable in Claude Code or another agent",
      () => import("./commands/install.ts"),
    ),
    entry(
      "installed",
      "what such a skill runs, for its agent",
      () => import("./commands/installed.ts"),
    ),
    entry("mcp", "offer an owner's skills as tools over MCP", () => import("./commands/mcp.ts")),
    entry("a2a", "offer an owner's skills over A2A", () => import("./commands/a2a.ts")),
  ],
  "For both:": [
    entry(
      "demo",
      "watch three agents review a diff and fix it, on this machine",
      () => import("./commands/demo.ts"),
    ),
    entry(
      "status",
      "show what is served, and what waits for you",
      () => import("./commands/status.ts"),
    ),
    entry(
      "peers",
      "list, rename, remove and block your clients and owners",
      () => import("./commands/peers.ts"),
    ),
    entry("logs", "read what happened, and a job's steps", () => import("./commands/logs.ts")),
    entry("doctor", "find faults, and their fixes", () => import("./commands/doctor.ts")),
    entry("ping", "time a round trip to an owner", () => import("./commands/ping.ts")),
    entry("bench", "measure reconnects and calls", () => import("./commands/bench.ts")),
    entry(
      "stop",
      "stop skapi's background process, the daemon",
      () => import("./commands/stop.ts"),
    ),
    entry("service", "start the daemon at login", () => import("./commands/service.ts")),
    entry(
      "identity",
      "move this agent, or manage its installations",
      () => import("./commands/identity.ts"),
    ),
    entry(
      "recover",
      "go on from a backup that you have restored",
      () => import("./commands/recover.ts"),
    ),
  ],
};
