import { count } from "@skapi/client/words/format";
import { formatShare } from "@skapi/client/words/quotable";
import type { Config } from "@skapi/host/home/config-schema";
import { quotable, quotableShare } from "@skapi/guard/quotable";
import { modelProblem } from "@skapi/skills/model-config";
import type { Skill } from "@skapi/skills/skill";
import type { Cli } from "../cli.ts";
import { faultText, LocalSkills } from "../local-skills.ts";
import { type Line, note, oneLine, styled } from "../terminal.ts";
import { authorityLines } from "../views/authority.ts";
import { viewLines } from "../views/card.ts";

const QUOTE_WIDTH = 70;
/** Code is full of literals such as "high", which would bury the sentences that matter. */
const LEAST_LISTED_BYTES = 20;

function warningsOf(skill: Skill, config: Config): string[] {
  const problem = skill.runner.type === "prompt" ? modelProblem(config) : undefined;
  return [...skill.warnings, ...(problem === undefined ? [] : [problem])];
}

function excerpt(text: string): string {
  const line = oneLine(text);
  return line.length > QUOTE_WIDTH ? `${line.slice(0, QUOTE_WIDTH)}…` : line;
}

function quoteLines(skill: Skill): string[] {
  const all = quotable(skill);
  const long = all.filter(({ text }) => Buffer.byteLength(text) >= LEAST_LISTED_BYTES);
  const others = all.length - long.length;
  return [
    ...long.map(({ source, text }) => `    ${source}: ${excerpt(text)}`),
    ...(others > 0 ? [`    ${count(others, "short text")}, which --json lists`] : []),
  ];
}

function skillLines(skill: Skill, config: Config): Line[] {
  const quotes = quoteLines(skill);
  return [
    ...viewLines(skill.view),
    styled("dim", "  A peer sees what is above this line, and nothing below it."),
    ...(skill.hidden ? ["  It is hidden, so only a peer with a grant sees it at all."] : []),
    ...(skill.needsApproval
      ? [
          "  Authority, to approve with skapi skill approve once it is served:",
          ...authorityLines(skill.authority),
        ]
      : []),
    ...(quotes.length === 0
      ? []
      : [
          `  The leak guard lets a reply quote these, ${formatShare(quotableShare(skill))} of text, unless you make them private:`,
          ...quotes,
        ]),
    ...warningsOf(skill, config).map((warning) => styled("yellow", `  Warning: ${warning}`)),
  ];
}

export async function checkSkills(cli: Cli, paths: string[], unsandboxed: boolean): Promise<void> {
  const local = await LocalSkills.of(cli.home);
  const { config } = local;
  const { skills, faults } = await local.load(paths, unsandboxed);
  const result = {
    skills: skills.map((skill) => skill.view),
    warnings: skills.flatMap((skill) =>
      warningsOf(skill, config).map((warning) => `${skill.view.name}: ${warning}`),
    ),
    quotable: skills.flatMap((skill) =>
      quotable(skill).map((quote) => ({ skill: skill.view.name, ...quote })),
    ),
    quotableShare: Object.fromEntries(
      skills.map((skill) => [skill.view.name, quotableShare(skill)]),
    ),
    faults,
  };
  cli.print(result, () => skills.flatMap((skill) => ["", ...skillLines(skill, config)]).slice(1));
  if (faults.length === 0) return;
  note("", ...faults.map((fault) => styled("red", faultText(fault))));
  note(`${count(faults.length, "skill")} cannot be served. The other ${skills.length} can.`);
  process.exitCode = 1;
}
