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
  "Start here:": [
    entry(
      "demo",
      "watch three agents review a diff and fix it, on this machine",
      () => import("./commands/demo.ts"),
    ),
  ],
  "Serve skills:": [
    entry("serve", "serve skills to peers", () => import("./commands/serve.ts")),
    entry(
      "skill",
      "write, check, try, hide, price and approve skills",
      () => import("./commands/skill.ts"),
    ),
    entry("invite", "invite a peer or a team", () => import("./commands/invite.ts")),
    entry("trust", "set what each peer may call", () => import("./commands/trust.ts")),
    entry(
      "okr",
      "open and finish collaborations, whose access ends with them",
      () => import("./commands/okr.ts"),
    ),
    entry(
      "held",
      "look at, release and discard the results that the leak guard holds",
      () => import("./commands/held.ts"),
    ),
    entry("usage", "count calls, tokens and cost", () => import("./commands/usage.ts")),
    entry(
      "statement",
      "show what was earned and spent, and make a client's bill",
      () => import("./commands/statement.ts"),
    ),
  ],
  "Call a peer's skills:": [
    entry("connect", "redeem an invite", () => import("./commands/connect.ts")),
    entry(
      "discover",
      "list the skills that a peer opens to you",
      () => import("./commands/discover.ts"),
    ),
    entry("call", "call a skill", () => import("./commands/call.ts")),
    entry("chat", "talk with a skill, and review its changes", () => import("./commands/chat.ts")),
    entry("sessions", "list and end conversations", () => import("./commands/sessions.ts")),
    entry("jobs", "list, wait for and cancel calls", () => import("./commands/jobs.ts")),
    entry("review", "have peers' skills review a change", () => import("./commands/review.ts")),
    entry("run", "run a workflow of calls", () => import("./commands/run.ts")),
    entry(
      "install",
      "make them local skills of Claude Code or another agent",
      () => import("./commands/install.ts"),
    ),
    entry(
      "installed",
      "what such a skill runs, for its agent",
      () => import("./commands/installed.ts"),
    ),
    entry(
      "mcp",
      "offer them as tools to Claude Code or another MCP client",
      () => import("./commands/mcp.ts"),
    ),
    entry("a2a", "offer a peer's skills to an A2A client", () => import("./commands/a2a.ts")),
    entry("ping", "time a round trip to a peer", () => import("./commands/ping.ts")),
  ],
  "Look after this agent:": [
    entry(
      "status",
      "show what is served, and what waits for you",
      () => import("./commands/status.ts"),
    ),
    entry(
      "console",
      "open the owner's console in a browser",
      () => import("./commands/console.ts"),
    ),
    entry("peers", "list, rename, remove and block peers", () => import("./commands/peers.ts")),
    entry("logs", "read the log", () => import("./commands/logs.ts")),
    entry("doctor", "find faults, and their fixes", () => import("./commands/doctor.ts")),
    entry(
      "recover",
      "go on from a backup that you have restored",
      () => import("./commands/recover.ts"),
    ),
    entry("bench", "measure reconnects and calls", () => import("./commands/bench.ts")),
    entry("stop", "stop the daemon", () => import("./commands/stop.ts")),
    entry("service", "start the daemon at login", () => import("./commands/service.ts")),
    entry(
      "identity",
      "move this agent, or manage its installations",
      () => import("./commands/identity.ts"),
    ),
    entry(
      "network",
      "join a relay, to reach other machines",
      () => import("./commands/network.ts"),
    ),
    entry("relay", "run a relay, and give out its keys", () => import("./commands/relay.ts")),
  ],
};
