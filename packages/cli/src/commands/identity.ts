import { resolve } from "node:path";
import { count, formatTime } from "@skapi/client/words/format";
import { runIdentityCommand } from "@skapi/host/processes/programs";
import { SkapiError } from "@skapi/protocol/errors";
import type { IdentityResults } from "@skapi/protocol/identity";
import { shellWord } from "@skapi/protocol/shell";
import type { Command } from "commander";
import { type Cli, command, subcommandsOf } from "../cli.ts";
import { table } from "../table.ts";

const ON_FIRST = ["--network <network>", "on this network (default: the home's first)"] as const;
const START = "Start it with: skapi serve --detach";

interface Flags {
  network?: string;
  others?: true;
}

function skippedLines({ skipped }: IdentityResults["reinstall"]): string[] {
  return skipped.map(
    ({ network, problem }) =>
      `Not registered on ${network}. ${problem} Later, run: skapi network add ${network}`,
  );
}

export function identityCommand(cli: Cli): Command {
  const identity = command(
    "identity",
    "Move this agent to another machine, or repair its place on XMTP. Stop the daemon first.",
    "skapi stop && skapi identity export agent.skapi",
  );
  const subcommand = subcommandsOf(identity);

  subcommand(
    "export <file>",
    "Write this whole agent to a new file, and disable this home.",
    "skapi stop && skapi identity export agent.skapi",
  ).action(async (file: string) => {
    const done = await runIdentityCommand(cli.home, { action: "export", file: resolve(file) });
    cli.print(done, () => [
      `Wrote the agent to ${done.file}, and disabled this home.`,
      "The file holds its keys, unencrypted. Move it privately, and delete it afterwards.",
      `On the other machine: skapi identity import ${shellWord(file)}`,
    ]);
  });

  subcommand(
    "import <file>",
    "Fill an unused home from an exported agent.",
    "skapi identity import agent.skapi",
  ).action(async (file: string) => {
    const done = await runIdentityCommand(cli.home, { action: "import", file: resolve(file) });
    cli.print(done, () => [
      `${done.name} now lives in ${cli.home.dir}, on the network ${done.network}, with the same id.`,
      ...(done.configAside === null
        ? []
        : [`This home keeps its config.yaml. The exported one is ${done.configAside}`]),
      ...skippedLines(done),
      "Skill folders do not move with it: copy them, and serve them again.",
      `Delete ${file}, which holds its keys. ${START}`,
    ]);
  });

  subcommand(
    "installations",
    "List the XMTP installations of this agent's inbox.",
    "skapi identity installations",
  )
    .option(...ON_FIRST)
    .action(async ({ network }: Flags) => {
      const found = await runIdentityCommand(cli.home, { action: "installations", network });
      const used = found.installations.length;
      cli.print(found, () => [
        ...table(found.installations, {
          INSTALLATION: ({ id }) => id,
          CREATED: ({ createdAt }) => createdAt && formatTime(new Date(createdAt).toISOString()),
          HOME: ({ current }) => (current ? "this one" : "another, or lost"),
        }),
        `${used} of ${found.limit} are in use on ${found.network}.${used > 1 ? " Free the others with: skapi identity revoke --others" : ""}`,
      ]);
    });

  subcommand(
    "revoke [installations...]",
    "Revoke installations for good, by the start of their ids.",
    "skapi identity revoke --others",
  )
    .option("--others", "all but this home's")
    .option(...ON_FIRST)
    .action(async (ids: string[], { others, network }: Flags) => {
      if (ids.length > 0 === (others === true)) {
        const list = "List them with: skapi identity installations";
        throw new SkapiError("USAGE", `Name the installations, or give --others. ${list}`);
      }
      const request = {
        action: "revoke",
        installations: others ? undefined : ids,
        network,
      } as const;
      const done = await runIdentityCommand(cli.home, request);
      cli.print(done, () => [`Revoked ${count(done.revoked.length, "installation")}.`]);
    });

  subcommand(
    "reinstall",
    "Replace a lost, damaged or overgrown XMTP database. The id, peers and records stay.",
    "skapi stop && skapi identity reinstall",
  )
    .option("--network <network>", "only on this network (default: on each)")
    .action(async ({ network }: Flags) => {
      const done = await runIdentityCommand(cli.home, { action: "reinstall", network });
      cli.print(done, () => [
        ...skippedLines(done),
        `Registered a new installation, and revoked ${count(done.revoked.length, "old one")}. ${START}`,
      ]);
    });

  return identity;
}
