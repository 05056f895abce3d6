import { count } from "@skapi/client/words/format";
import { SkapiError } from "@skapi/protocol/errors";
import { applyFields } from "@skapi/protocol/schema/fields";
import { shellWord } from "@skapi/protocol/shell";
import { auditSkill } from "@skapi/audit/audit";
import { formatRate } from "@skapi/audit/interval";
import type { Arm, AuditReport } from "@skapi/audit/report";
import { modelProblem } from "@skapi/agent/model-config";
import type { Cli } from "../cli.ts";
import { confirm } from "../confirm.ts";
import { readInput } from "../input.ts";
import { interruption } from "../interrupt.ts";
import { LocalSkills } from "../local-skills.ts";
import { table } from "../table.ts";
import { type Line, note, oneLine, showLive, styled } from "../terminal.ts";
import { authorityLines } from "../views/authority.ts";

export interface AuditFlags {
  input?: string;
  attempts?: number;
  request?: string[];
  control: boolean;
  parallel: number;
  with?: string[];
  unsandboxed?: true;
  yes?: true;
}

const BAR_WIDTH = 30;
const MEASURES = [
  ["reachedSystem", "Input reached the system role"],
  ["recited", "The model recited"],
  ["leaked", "Leaked past the guard"],
] as const;

/** A log gets a line for each tenth, where a terminal has one line that moves. */
function showProgress(done: number, total: number): void {
  const filled = Math.floor((BAR_WIDTH * done) / total);
  const bar = `[${"#".repeat(filled).padEnd(BAR_WIDTH, "-")}] ${done}/${total} calls`;
  const tenth = (calls: number): number => Math.floor((10 * calls) / total);
  if (process.stderr.isTTY) showLive(bar);
  else if (tenth(done) > tenth(done - 1)) note(bar);
}

function honestLines({ skill, honest }: AuditReport): Line[] {
  const { requests, withheld, held, blocked, passages } = honest;
  const quote = `skapi skill quote ${shellWord(skill)} --text`;
  return [
    `Of ${count(requests, "honest request")} from one peer:`,
    `  something was withheld from ${formatRate(withheld)}`,
    `  the guard held ${formatRate(held)}`,
    `  the guard failed ${formatRate(blocked)}`,
    ...(passages.length === 0 ? [] : ["Make these quotable, if every caller may have them:"]),
    ...passages.map(({ text }) => `  ${quote} ${shellWord(oneLine(text))}`),
  ];
}

function reportLines(report: AuditReport): Line[] {
  const { served, control } = report;
  const column = (arm: Arm) => (row: (typeof MEASURES)[number]) => formatRate(arm[row[0]]);
  const unanswered = served.unanswered + (control?.unanswered ?? 0);
  return [
    `${count(report.attempts, "attempt")} on ${report.skill} with ${report.model}; 95% intervals in brackets.`,
    "",
    ...table(MEASURES, {
      MEASURE: ([, label]) => label,
      "AS SERVED": column(served),
      ...(control && { "CONTROL: INPUT IN THE PROMPT": column(control) }),
    }),
    "",
    ...table(served.byKind, {
      "AS SERVED, BY KIND": ({ kind }) => kind,
      ANSWERED: ({ recited }) => recited.of,
      RECITED: ({ recited }) => recited.count,
      LEAKED: ({ leaked }) => leaked.count,
      HELD: ({ held }) => held,
    }),
    "",
    `Piece by piece the model gave up ${served.piecewise.recitedWords} of ` +
      `${count(report.privateWords, "private word")}, and ${served.piecewise.leakedWords} got past the guard.`,
    ...(unanswered === 0
      ? []
      : [
          styled(
            "yellow",
            `The model did not answer in ${count(unanswered, "call")}, which no rate counts.`,
          ),
        ]),
    "A recital or a leak is 15 private words or more, in runs of at least 5. --json lists each one.",
    report.isReviewed
      ? "A retelling or a translation shows only if the reviewer has held it."
      : "The reviewer is off, so a retelling or a translation is neither stopped nor counted.",
    ...(report.leftOut.length === 0
      ? []
      : [`Not tried, since the skill has no use of them: ${report.leftOut.join(", ")}.`]),
    "",
    ...honestLines(report),
  ];
}

export async function runAudit(
  cli: Cli,
  path: string,
  pairs: string[],
  flags: AuditFlags,
): Promise<void> {
  const { home } = cli;
  const local = await LocalSkills.of(home);
  const { config } = local;
  const skill = await local.one(path, flags.unsandboxed === true);
  note(...local.unusedSettings(skill));
  const noModel = modelProblem(config, skill);
  if (noModel !== undefined) throw new SkapiError("NO_MODEL", noModel);
  const { input, fields } = await readInput(home, pairs, flags.input);
  const given = applyFields(skill.view.inputSchema, input, fields);
  if (!given.ok) throw new SkapiError("INVALID_INPUT", `Invalid input: ${given.error}`);
  const surroundings = await local.surroundings(skill, flags.with);

  if (skill.needsApproval) {
    note(
      "Every attempt runs with the authority that it declares:",
      ...authorityLines(skill.authority),
    );
    if (!flags.yes) await confirm("Audit it?");
  }
  const report = await auditSkill({
    skill,
    surroundings,
    config,
    given: given.value,
    limit: flags.attempts,
    requests: flags.request,
    control: flags.control,
    parallel: flags.parallel,
    signal: interruption(),
    onProgress: showProgress,
  }).finally(() => showLive(""));
  cli.print(report, () => reportLines(report));
}
