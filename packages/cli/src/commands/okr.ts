import { formatEnd } from "@skapi/client/words/format";
import { okrWorkText } from "@skapi/client/words/prices";
import { formatMoney } from "@skapi/protocol/money";
import type { OkrInfo } from "@skapi/protocol/control/trust";
import { shellWord } from "@skapi/protocol/shell";
import type { Command } from "commander";
import { type Cli, command, subcommandsOf } from "../cli.ts";
import { makeChange } from "../make-change.ts";
import { type Line, oneLine, styled } from "../terminal.ts";
import { asDeadline, asFullPath, asList, asRepeated } from "../values.ts";
import { finishCommand } from "./trust-changes.ts";

interface Plan {
  objective?: string;
  keyResult?: string[];
  deadline?: string;
}

const DIR_HELP = "the folder that its peers' calls get as $task";
const DEADLINE_HELP = "when it ends by itself: 14d, 2027-01-31 or 2027-01-31T17:00";

function withPlan(planned: Command): Command {
  return planned
    .option("--objective <text>", "what it is for")
    .option("--key-result <text>", "how to tell that it is done; may be repeated", asRepeated)
    .option("--deadline <when>", DEADLINE_HELP, asDeadline);
}

function okrLines(okr: OkrInfo): Line[] {
  const name = oneLine(shellWord(okr.name));
  const facts = [
    ["Objective", okr.objective],
    ...okr.keyResults.map((result) => ["Key result", result]),
    ["Peers", okr.peers.map((peer) => peer.name).join(", ")],
    ["Folder", okr.dir],
    ["Work", okrWorkText(okr)],
    ...okr.jobs.map(({ job, peer, skill, charged }) => [
      "Job",
      `${job} ${peer.name}/${skill}${charged ? `, ${formatMoney(charged)}` : ""}`,
    ]),
    okr.finishedAt === null
      ? ["Deadline", okr.deadline === null ? "none" : formatEnd(okr.deadline)]
      : ["Finished", formatEnd(okr.finishedAt)],
    [
      "Decide",
      okr.state === "proposed" ? `skapi okr accept ${name}, or: skapi okr decline ${name}` : "",
    ],
  ];
  return [
    styled("bold", oneLine(`${okr.name} (${okr.state})`)),
    ...facts.flatMap(([label, text]) =>
      text ? [`  ${`${label}:`.padEnd(12)}${oneLine(text)}`] : [],
    ),
  ];
}

function openedLines(okr: OkrInfo): Line[] {
  const name = shellWord(okr.name);
  return [
    ...okrLines(okr),
    "",
    `It opens nothing by itself. Give access with: skapi trust promote <peer> --okr ${name}`,
    `End it with: skapi okr done ${name}`,
  ];
}

export function okrCommand(cli: Cli): Command {
  const okr = command(
    "okr",
    "An OKR is a named collaboration. When it ends, so does the access that was given for it.",
    "skapi okr open q3-audit --deadline 14d",
    "skapi trust promote acme --okr q3-audit",
  );
  const subcommand = subcommandsOf(okr, "list");

  subcommand("list", "List OKRs, and peers' proposals.", "skapi okr list").action(async () => {
    const { okrs } = await cli.request("okr/list", {});
    cli.print({ okrs }, () =>
      okrs.length === 0
        ? ["No OKRs. Open one with: skapi okr open <name> --deadline 14d"]
        : okrs.flatMap((okr) => ["", ...okrLines(okr)]).slice(1),
    );
  });

  withPlan(
    subcommand(
      "open <name>",
      "Open an OKR. It raises nobody's tier.",
      'skapi okr open q3-audit --objective "Audit billing" --peers acme --deadline 14d',
    ),
  )
    .option("--peers <a,b>", "who takes part", asList)
    .option("--dir <dir>", DIR_HELP, asFullPath)
    .action(async (name: string, flags: Plan & { peers?: string[]; dir?: string }) => {
      const { keyResult: keyResults, ...plan } = flags;
      const okr = await cli.request("okr/open", { name, keyResults, ...plan });
      cli.print(okr, () => openedLines(okr));
    });

  okr.addCommand(finishCommand(cli, "okr done").aliases(["finish", "close"]));

  subcommand(
    "accept <name>",
    "Open an OKR that a peer proposed.",
    "skapi okr accept q3-audit --deadline 14d",
  )
    .option("--dir <dir>", DIR_HELP, asFullPath)
    .option("--deadline <when>", DEADLINE_HELP, asDeadline)
    .action(async (name: string, flags: { dir?: string; deadline?: string }) => {
      await makeChange(cli, "okr/accept", { name, ...flags }, (okr) => ["", ...openedLines(okr)]);
    });

  subcommand("decline <name>", "Dismiss a proposal.", "skapi okr decline q3-audit").action(
    async (name: string) => {
      await cli.request("okr/decline", { name });
      cli.print({ declined: true }, () => [`Dismissed the proposal ${name}.`]);
    },
  );

  withPlan(
    subcommand(
      "propose <peer> <name>",
      "Propose an OKR to a peer that trusts you as INTERNAL.",
      'skapi okr propose acme q3-audit --objective "Audit billing"',
    ),
  ).action(async (peer: string, name: string, { keyResult: keyResults, ...plan }: Plan) => {
    const answer = await cli.ask("okr/propose", { peer, name, keyResults, ...plan });
    cli.print(answer, () => [`Proposed ${name} to ${answer.peer.name}. It waits for its owner.`]);
  });

  subcommand(
    "leave <peer>",
    "Tell a peer that your part in its OKRs is done, and give up the access that came with them.",
    "skapi okr leave acme",
  ).action(async (peer: string) => {
    const answer = await cli.ask("okr/leave", { peer });
    cli.print(answer, () => [`Your part is done. You are ${answer.tier} at ${answer.peer.name}.`]);
  });

  return okr;
}
