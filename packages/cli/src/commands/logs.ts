import { throughRestart } from "@skapi/client/jobs";
import { SkapiError } from "@skapi/protocol/errors";
import { type Command, Option } from "commander";
import { type Cli, command } from "../cli.ts";
import { outputEnded } from "../output-end.ts";
import { note } from "../terminal.ts";
import { asCount, asNonEmpty } from "../values.ts";
import { entryLines } from "../views/log.ts";
import { stepLines } from "../views/steps.ts";

interface Flags {
  follow?: true;
  sent?: true;
  peer?: string;
  skill?: string;
  job?: string;
  limit: number;
}

const MAX_LIMIT = 100_000;

async function logs(cli: Cli, { follow, limit, ...filter }: Flags): Promise<void> {
  if (limit > MAX_LIMIT) throw new SkapiError("USAGE", `--limit is at most ${MAX_LIMIT}.`);
  const control = await cli.control();
  let page = await control("logs", { ...filter, limit });
  if (page.entries.length === 0 && !follow) note("Nothing has been logged that matches.");
  if (page.entries.length === limit && !follow && !cli.json) {
    note(`The latest ${limit} entries. See more with --limit.`);
  }
  outputEnded.addEventListener("abort", () => process.exit());
  for (;;) {
    for (const entry of page.entries) cli.print(entry, () => entryLines(entry));
    if (!follow) return;
    const after = page.cursor;
    page = await throughRestart(() => control("logs", { ...filter, after, wait: true }));
  }
}

async function showSteps(cli: Cli, job: string | undefined): Promise<void> {
  if (job === undefined)
    throw new SkapiError("USAGE", "--steps needs a job's id. Find it with: skapi logs");
  const steps = await cli.request("logs/steps", { job });
  cli.print(steps, () => stepLines(steps));
}

export function logsCommand(cli: Cli): Command {
  return command(
    "logs",
    "Read the log: why a call was refused or failed, and each effect that it had.",
    "skapi logs --follow --peer acme",
    "skapi logs mjx3k2a1f09c6e41b7    # why the call with that id failed",
    "skapi logs mjx3k2a1f09c6e41b7 --steps    # what its model said and did",
    "skapi logs --sent    # which fields and files left this machine, and for whom",
  )
    .argument("[job]", "only the call that its caller knows by this id", asNonEmpty)
    .option("--job <job>", "the same", asNonEmpty)
    .addOption(
      new Option("--steps", "show the job's request, each of its steps, and its result").conflicts([
        "follow",
        "sent",
        "peer",
        "skill",
        "limit",
      ]),
    )
    .option("-f, --follow", "go on printing entries as they come")
    .option("--sent", "only the calls that this agent made")
    .option("--peer <peer>", "only this peer")
    .option("--skill <skill>", "only this skill")
    .option("-n, --limit <n>", "how many of the latest entries", asCount, 1000)
    .action((job: string | undefined, { steps, ...flags }: Flags & { steps?: true }) =>
      steps ? showSteps(cli, job ?? flags.job) : logs(cli, { ...flags, ...(job && { job }) }),
    );
}
