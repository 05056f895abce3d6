import { type Block, readDiff } from "./diff.ts";
import { GENERATED, type Rule, RULES, type Severity } from "./rules.ts";

interface Finding {
  file: string;
  line: number;
  severity: Severity;
  message: string;
}

interface Context {
  llm(request: { user: string }): Promise<string>;
}

const SEVERITIES: Severity[] = ["high", "medium", "low"];
const MOST_OF_A_RULE = 25;
/** A longer line is generated or minified, and patterns would be slow on it. */
const LONGEST_LINE = 400;
const MOST_FOR_THE_MODEL = 60_000;
const STRING_OR_COMMENT =
  /(["'`])(?:\\.|(?!\1)[^\\])*\1|\/\/.*|\/\*.*|^\s*\*.*|(?:^|\s)#(?:\s.*|$)/g;

/** A comment leaves a mark, since a block that holds one is not empty. */
function codeOf(line: string): string {
  return line.replaceAll(STRING_OR_COMMENT, (_, quote?: string) => (quote ? '""' : "#"));
}

function breaks(rule: Rule, line: string, next: string): boolean {
  if (line.length > LONGEST_LINE) return false;
  const pair = [line, next.slice(0, LONGEST_LINE)];
  return rule.pattern.test((rule.raw ? pair : pair.map(codeOf)).join("\n"));
}

function check(rule: Rule, blocks: Block[], diff: string): Finding[] {
  const found: Finding[] = [];
  const cues = rule.cues.filter((cue) => diff.includes(cue));
  const suspects = cues.flatMap((cue) => blocks.filter((block) => block.text.includes(cue)));
  for (const { file, line, text } of new Set(suspects)) {
    if (!rule.files.test(file)) continue;
    const lines = text.split("\n");
    for (const [offset, code] of lines.entries()) {
      if (!cues.some((cue) => code.includes(cue))) continue;
      if (!breaks(rule, code, lines[offset + 1] ?? "")) continue;
      found.push({ file, line: line + offset, severity: rule.weight, message: rule.says });
      if (found.length === MOST_OF_A_RULE) return found;
    }
  }
  return found;
}

function count(amount: number, noun: string): string {
  return `${amount} ${noun}${amount === 1 ? "" : "s"}`;
}

async function askModel(diff: string, ctx: Context): Promise<string | undefined> {
  try {
    return await ctx.llm({ user: diff.slice(0, MOST_FOR_THE_MODEL) });
  } catch (error) {
    if ((error as { code?: string }).code === "NO_MODEL") return undefined;
    throw error;
  }
}

export default async function review(
  input: { diff: string; list_added?: boolean },
  ctx: Context,
): Promise<object> {
  const diff = readDiff(input.diff);
  const blocks = diff.blocks.filter(({ file }) => !GENERATED.test(file));
  const added = input.list_added ? blocks : undefined;
  if (diff.files === 0) {
    const summary =
      input.diff.trim() === ""
        ? "The diff is empty. For staged changes send git diff HEAD, and for the last commit git show."
        : "This is not a unified diff. Send the output of git diff or git show.";
    return { summary, findings: [], added };
  }

  const byRule = RULES.map((rule) => check(rule, blocks, input.diff));
  const findings = SEVERITIES.flatMap((severity) =>
    byRule.flat().filter((finding) => finding.severity === severity),
  );
  const lines = blocks.reduce((sum, block) => sum + block.text.split("\n").length, 0);
  const capped = byRule.some((found) => found.length === MOST_OF_A_RULE);
  return {
    summary:
      `${count(findings.length, "finding")} in ${count(lines, "added line")} of ` +
      `${count(diff.files, "file")}.${capped ? ` Only ${MOST_OF_A_RULE} of a kind are listed.` : ""}`,
    findings,
    notes: await askModel(input.diff, ctx),
    added,
  };
}
