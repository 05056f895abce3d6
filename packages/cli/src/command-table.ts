import type { Command } from "commander";
import type { Cli } from "./cli.ts";

export interface CommandEntry {
  name: string;
  summary: string;
  /** Only the command that runs is loaded, so that none pays for another's libraries. */
  load: () => Promise<(cli: Cli) => Command>;
}

/** By their headings in `skapi --help`. */
export const COMMANDS: Record<string, CommandEntry[]> = {
  "Start here:": [
    {
      name: "demo",
      summary: "watch three agents review a diff and fix it, on this machine",
      load: async () => (await import("./commands/demo.ts")).demoCommand,
    },
  ],
  "Serve skills:": [
    {
      name: "serve",
      summary: "serve skills to peers",
      load: async () => (await import("./commands/serve.ts")).serveCommand,
    },
    {
      name: "skill",
      summary: "write, check, try, hide, price and approve skills",
      load: async () => (await import("./commands/skill.ts")).skillCommand,
    },
    {
      name: "invite",
      summary: "invite a peer or a team",
      load: async () => (await import("./commands/invite.ts")).inviteCommand,
    },
    {
      name: "trust",
      summary: "set what each peer may call",
      load: async () => (await import("./commands/trust.ts")).trustCommand,
    },
    {
      name: "okr",
      summary: "open and finish collaborations, whose access ends with them",
      load: async () => (await import("./commands/okr.ts")).okrCommand,
    },
    {
      name: "usage",
      summary: "count calls and model tokens",
      load: async () => (await import("./commands/usage.ts")).usageCommand,
    },
    {
      name: "statement",
      summary: "show what was earned and spent, and make a client's bill",
      load: async () => (await import("./commands/statement.ts")).statementCommand,
    },
  ],
  "Call a peer's skills:": [
    {
      name: "connect",
      summary: "redeem an invite",
      load: async () => (await import("./commands/connect.ts")).connectCommand,
    },
    {
      name: "discover",
      summary: "list the skills that a peer opens to you",
      load: async () => (await import("./commands/discover.ts")).discoverCommand,
    },
    {
      name: "call",
      summary: "call a skill",
      load: async () => (await import("./commands/call.ts")).callCommand,
    },
    {
      name: "chat",
      summary: "talk with a skill, and review its changes",
      load: async () => (await import("./commands/chat.ts")).chatCommand,
    },
    {
      name: "sessions",
      summary: "list and end conversations",
      load: async () => (await import("./commands/sessions.ts")).sessionsCommand,
    },
    {
      name: "jobs",
      summary: "list, wait for and cancel calls",
      load: async () => (await import("./commands/jobs.ts")).jobsCommand,
    },
    {
      name: "run",
      summary: "run a workflow of calls",
      load: async () => (await import("./commands/run.ts")).runCommand,
    },
    {
      name: "install",
      summary: "make them local skills of Claude Code or Codex",
      load: async () => (await import("./commands/install.ts")).installCommand,
    },
    {
      name: "mcp",
      summary: "offer them as tools to Claude Code or another MCP client",
      load: async () => (await import("./commands/mcp.ts")).mcpCommand,
    },
    {
      name: "ping",
      summary: "time a round trip to a peer",
      load: async () => (await import("./commands/ping.ts")).pingCommand,
    },
  ],
  "Look after this agent:": [
    {
      name: "status",
      summary: "show what is served, and what waits for you",
      load: async () => (await import("./commands/status.ts")).statusCommand,
    },
    {
      name: "console",
      summary: "open the owner's console in a browser",
      load: async () => (await import("./commands/console.ts")).consoleCommand,
    },
    {
      name: "peers",
      summary: "list, rename, remove and block peers",
      load: async () => (await import("./commands/peers.ts")).peersCommand,
    },
    {
      name: "logs",
      summary: "read the log",
      load: async () => (await import("./commands/logs.ts")).logsCommand,
    },
    {
      name: "doctor",
      summary: "find faults, and their fixes",
      load: async () => (await import("./commands/doctor.ts")).doctorCommand,
    },
    {
      name: "bench",
      summary: "measure reconnects and calls",
      load: async () => (await import("./commands/bench.ts")).benchCommand,
    },
    {
      name: "stop",
      summary: "stop the daemon",
      load: async () => (await import("./commands/stop.ts")).stopCommand,
    },
    {
      name: "service",
      summary: "start the daemon at login",
      load: async () => (await import("./commands/service.ts")).serviceCommand,
    },
    {
      name: "identity",
      summary: "move this agent, or manage its installations",
      load: async () => (await import("./commands/identity.ts")).identityCommand,
    },
    {
      name: "network",
      summary: "join a relay, to reach other machines",
      load: async () => (await import("./commands/network.ts")).networkCommand,
    },
    {
      name: "relay",
      summary: "run a relay, and give out its keys",
      load: async () => (await import("./commands/relay.ts")).relayCommand,
    },
  ],
};
