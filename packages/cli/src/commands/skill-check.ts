import { count } from "@skapi/client/words/format";
import { formatShare } from "@skapi/client/words/quotable";
import { helpSentences, NOT_JUDGED, verdictOf } from "@skapi/client/words/readiness";
import { type Exposure, exposureOf } from "@skapi/guard/exposure";
import { meantForCallers } from "@skapi/guard/handover";
import { WITHOUT_REVIEWER } from "@skapi/review/candidate";
import { quotable, quotableShare } from "@skapi/guard/quotable";
import type { Readiness } from "@skapi/protocol/control/permissions";
import { shellWord } from "@skapi/protocol/shell";
import { modelProblem } from "@skapi/agent/model-config";
import type { Skill } from "@skapi/skill/skill";
import type { Cli } from "../cli.ts";
import { judgeSkills } from "../judging.ts";
import { faultText, LocalSkills } from "../local-skills.ts";
import { type Line, note, oneLine, styled } from "../terminal.ts";
import { trialCost } from "../trial-cost.ts";
import { authorityLines } from "../views/authority.ts";
import { viewLines } from "../views/card.ts";
import { handOverLines, readinessLines } from "../views/skills.ts";

const QUOTE_WIDTH = 70;
const MOST_FILES = 8;
/** Code is full of literals such as "high", which would bury the sentences that matter. */
const LEAST_LISTED_BYTES = 20;

export interface CheckFlags {
  unsandboxed?: true;
  again?: true;
  model: boolean;
}

interface Checked {
  skill: Skill;
  readiness: Readiness;
  warnings: string[];
  exposure: Exposure[];
}

async function check(
  local: LocalSkills,
  skill: Skill,
  all: Skill[],
  failure: string | undefined,
): Promise<Checked> {
  const problem = skill.runner.type === "prompt" ? modelProblem(local.config, skill) : undefined;
  const readiness = await local.readiness(skill, all);
  const unasked = problem ?? (failure && `The model gave no judgement. ${failure}`);
  return {
    skill,
    readiness: { ...readiness, ready: readiness.ready && problem === undefined },
    exposure: await exposureOf(skill),
    warnings: [...(unasked === undefined ? [] : [unasked]), ...skill.warnings],
  };
}

/** The line that allows its needs works only once it is served, and the skills that the line names. */
function serveLines(local: LocalSkills, { skill, readiness }: Checked, all: Skill[]): Line[] {
  const named = readiness.needs.flatMap(({ what, values }) => (what === "skills" ? values : []));
  const places = [skill, ...all.filter(({ view }) => named.includes(view.name))]
    .filter((one) => !local.isServed(one))
    .map(({ plugin, place = "" }) => shellWord(plugin?.root ?? place));
  if (readiness.command === null || places.length === 0) return [];
  return [`  Serve it before that: skapi serve ${[...new Set(places)].join(" ")} --detach`];
}

function verdictLines(local: LocalSkills, checked: Checked, all: Skill[]): Line[] {
  const { skill, readiness, warnings } = checked;
  const { ready, unjudged, helpsCommand } = readiness;
  return [
    styled(ready && !unjudged ? "green" : "yellow", `${skill.view.name}: ${verdictOf(readiness)}`),
    ...readinessLines(readiness),
    ...serveLines(local, checked, all),
    ...helpSentences(readiness).map((sentence) => `  ${oneLine(sentence)}`),
    ...(helpsCommand === null
      ? []
      : [`  To allow all that it would use: ${oneLine(helpsCommand)}`]),
    ...(unjudged ? [styled("yellow", `  No model has judged it. ${NOT_JUDGED}`)] : []),
    ...warnings.map((warning) => styled("yellow", `  Warning: ${oneLine(warning)}`)),
    ...handOverLines(skill.view.name, meantForCallers(skill)),
  ];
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

function exposureLines({ config }: LocalSkills, { skill, exposure }: Checked): Line[] {
  if (exposure.length === 0) return [];
  const unshown = exposure.length - MOST_FILES;
  return [
    "  Word for word, and over all their calls, callers can get at most:",
    ...exposure
      .slice(0, MOST_FILES)
      .map(
        ({ source, privateWords, onePeer, allPeers }) =>
          `    ${oneLine(source)}: ${onePeer} of its ${count(privateWords, "private word")} each, and ${allPeers} together`,
      ),
    ...(unshown > 0
      ? [`    The same share of ${count(unshown, "more file")}, which --json lists`]
      : []),
    ...(skill.permitted.share.length > 0
      ? [`  They can get all of what is shared: ${oneLine(skill.permitted.share.join(", "))}`]
      : []),
    config.guard.reviewer === "off"
      ? styled("yellow", `  ${WITHOUT_REVIEWER}`)
      : "  A model reviews what a model writes, and holds a retelling for you. It can be wrong.",
    "  Nothing keeps a caller from imitating the skill from its honest answers.",
  ];
}

function skillLines(local: LocalSkills, checked: Checked): Line[] {
  const { skill } = checked;
  const quotes = quoteLines(skill);
  const authority = authorityLines(skill.authority);
  return [
    ...viewLines(skill.view),
    `  Tier:    ${skill.view.minTier}, which a client needs unless its invite names this skill`,
    styled("dim", "  A client sees what is above this line, and nothing below it."),
    ...(skill.hidden ? ["  It is hidden, so only a peer with a grant sees it at all."] : []),
    ...(authority.length > 0
      ? ["  Authority, to approve with skapi skill approve once it is served:", ...authority]
      : []),
    ...exposureLines(local, checked),
    ...(quotes.length === 0
      ? []
      : [
          `  The leak guard lets a reply quote these, ${formatShare(quotableShare(skill))} of text, unless you make them private:`,
          ...quotes,
        ]),
  ];
}

export async function checkSkills(cli: Cli, paths: string[], flags: CheckFlags): Promise<void> {
  const local = await LocalSkills.of(cli.home);
  const { skills, faults } = await local.load(paths, flags.unsandboxed === true);
  const { requests, failures } = await judgeSkills(
    local.config,
    cli.home.judgements,
    flags.model ? skills : [],
    flags.again === true,
  );
  const { lines: costLines, ...cost } = trialCost(requests);
  const checked = await Promise.all(
    skills.map((skill) => check(local, skill, skills, failures.get(skill))),
  );
  const bySkill = (value: (one: Checked) => unknown): object =>
    Object.fromEntries(checked.map((one) => [one.skill.view.name, value(one)]));
  const result = {
    skills: skills.map((skill) => skill.view),
    needs: bySkill(({ readiness }) => readiness.needs.map(({ what }) => what)),
    readiness: bySkill(({ readiness }) => readiness),
    warnings: checked.flatMap(({ skill, warnings }) =>
      warnings.map((warning) => `${skill.view.name}: ${warning}`),
    ),
    quotable: skills.flatMap((skill) =>
      quotable(skill).map((quote) => ({ skill: skill.view.name, ...quote })),
    ),
    quotableShare: bySkill(({ skill }) => quotableShare(skill)),
    exposure: bySkill(({ exposure }) => exposure),
    meantForCallers: bySkill(({ skill }) => meantForCallers(skill)),
    faults,
    ...cost,
  };
  cli.print(result, () => [
    ...checked.flatMap((one) => verdictLines(local, one, skills)),
    ...checked.flatMap((one) => ["", ...skillLines(local, one)]),
  ]);
  if (!cli.json) note(...costLines);
  if (faults.length === 0) return;
  note("", ...faults.map((fault) => styled("red", faultText(fault))));
  note(`${count(faults.length, "skill")} cannot be served. The other ${skills.length} can.`);
  process.exitCode = 1;
}
