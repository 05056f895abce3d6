import { resolve } from "node:path";
import { count, fromNow } from "@skapi/client/words/format";
import type { Held } from "@skapi/protocol/control/held";
import type { Command } from "commander";
import { type Cli, command, subcommandsOf } from "../cli.ts";
import { table } from "../table.ts";
import { type Line, note } from "../terminal.ts";
import { asNonEmpty } from "../values.ts";
import { heldLines } from "../views/held.ts";

const REASON_IN_LIST = 80;

function listLines(held: Held[]): Line[] {
  if (held.length === 0) return ["No result is held."];
  return [
    ...table(held, {
      JOB: ({ ref }) => ref,
      CLIENT: ({ peer }) => peer,
      SKILL: ({ skill }) => skill,
      HELD: ({ heldAt }) => fromNow(heldAt),
      DELETED: ({ keptUntil }) => fromNow(keptUntil),
      REASON: ({ reason }) =>
        reason.length > REASON_IN_LIST ? `${reason.slice(0, REASON_IN_LIST)}…` : reason,
    }),
    "Look at one with: skapi held show <job>",
  ];
}

export function heldCommand(cli: Cli): Command {
  const group = command(
    "held",
    "Decide on the results that the leak guard holds back from their callers.",
    "skapi held",
  );
  const subcommand = subcommandsOf(group, "list");

  subcommand("list", "List the results that wait for you.", "skapi held list").action(async () => {
    const { held } = await cli.request("held/list", {});
    cli.print({ held }, () => listLines(held));
  });

  subcommand(
    "show <job>",
    "Show a held result: why it is held, its request, its output and its changes to files.",
    "skapi held show <job>",
    "skapi held show <job> --out ./look",
  )
    .option("--out <dir>", "also write its files to this new folder", asNonEmpty)
    .action(async (job: string, { out }: { out?: string }) => {
      const { held } = await cli.request("held/show", { job });
      const saved = out && (await cli.request("held/save", { job: held[0].id, out: resolve(out) }));
      cli.print({ held }, () => heldLines(held[0]));
      if (saved) note(`Wrote ${count(saved.paths.length, "file")} to ${out}.`);
    });

  subcommand(
    "release <job>",
    "Let its caller collect a held result, whole. It is charged then.",
    "skapi held release <job>",
  )
    .option("--quote", "also let every caller have the passages that it repeats")
    .action(async (job: string, { quote }: { quote?: true }) => {
      const { held, quoted } = await cli.request("held/release", { job, quote });
      const [{ peer, job: id }] = held;
      const quotable =
        quoted > 0
          ? `Made ${count(quoted, "passage")} quotable.`
          : "It has no passage to make quotable.";
      cli.print({ held, quoted }, () => [
        `Released. ${peer} gets it with: skapi jobs wait ${id}`,
        ...(quote ? [quotable] : []),
      ]);
    });

  subcommand(
    "discard <job>",
    "Delete a held result. Its caller is told so, and pays nothing.",
    "skapi held discard <job>",
  ).action(async (job: string) => {
    const { held } = await cli.request("held/discard", { job });
    cli.print({ held }, () => [`Discarded. ${held[0].peer} gets none of it, and pays nothing.`]);
  });

  return group;
}
