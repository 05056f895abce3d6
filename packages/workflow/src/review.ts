// A review is a workflow that skapi writes, and a verdict on its findings.

import { count } from "@skapi/client/words/format";
import type { Control } from "@skapi/protocol/control-api";
import { SkapiError } from "@skapi/protocol/errors";
import { Finding, SEVERITIES, type Severity } from "@skapi/protocol/findings";
import { MIB } from "@skapi/protocol/units";
import { z } from "zod";
import type { RunReport, StepReport } from "./execute.ts";
import type { StepEntry, Workflow } from "./file.ts";
import { type Given, type Plan, planRun } from "./plan.ts";

export interface ReviewerName {
  peer: string;
  skill: string;
}

export interface ReviewOrder {
  reviewers: ReviewerName[];
  /** An absolute path. */
  dir: string;
  base?: string | undefined;
  /** Each reviewer also gets the findings of those before it. */
  chain?: boolean | undefined;
  failOn?: Severity | undefined;
  /** What to tell the reviewers, beside the files. */
  request?: string | undefined;
}

/** Its `path` and `line` are null unless they are in the files that were sent. */
export interface PlacedFinding extends Omit<Finding, "path" | "line">, ReviewerName {
  path: string | null;
  line: number | null;
  /** The place that its reviewer named, if that is not there. */
  claimed?: string;
}

export interface ReviewReport extends Pick<RunReport, "run" | "ok" | "reason" | "warnings"> {
  /** `incomplete` if a review is missing or a changed file was kept back, whatever was found. */
  verdict: "passed" | "findings" | "incomplete";
  failOn: Severity;
  /** The most severe first. */
  findings: PlacedFinding[];
  reviews: StepReport[];
  keptBack: string[];
}

const MOST_REVIEWERS = 20;
const NAMED_PATHS = 10;
const Findings = z.object({ findings: z.array(Finding) });

export function parseReviewer(text: string): ReviewerName {
  const [, peer, skill] = /^([^/]+)\/(.+)$/s.exec(text) ?? [];
  if (peer !== undefined && skill !== undefined) return { peer, skill };
  throw new SkapiError("USAGE", `Name each reviewer as <peer>/<skill>, and not as ${text}.`);
}

function labelOf({ peer, skill }: ReviewerName): string {
  return `${peer}/${skill}`;
}

function workflowOf({ reviewers, chain }: ReviewOrder): Workflow {
  const labels = reviewers.map(labelOf);
  const twice = labels.find((label, at) => labels.indexOf(label) !== at);
  if (twice !== undefined) throw new SkapiError("USAGE", `${twice} is named twice.`);
  if (labels.length === 0 || labels.length > MOST_REVIEWERS)
    throw new SkapiError("USAGE", `A review has 1 to ${MOST_REVIEWERS} reviewers.`);
  const names = reviewers.map((_, at) => `review-${at + 1}`);
  const steps = reviewers.map((reviewer, at): [string, StepEntry] => {
    const earlier = names.slice(0, chain ? at : 0);
    const context = earlier.map((name) => [name, `\${{ steps.${name}.findings }}`]);
    const entry: StepEntry = {
      ...reviewer,
      answer: "findings",
      input: { request: "${{ inputs.request }}" },
      ...(earlier.length > 0 && { context: Object.fromEntries(context) }),
      workspace: "${{ files }}",
      needs: [],
      forward_limit: MIB,
    };
    return [names[at]!, entry];
  });
  return {
    inputs: new Map([["request", null]]),
    steps: new Map(steps),
    refuse(problems) {
      const lines = problems.map(({ at, cause }) => {
        const label = labels[names.indexOf(String(at[1]))];
        return label ? `${label}: ${cause}` : cause;
      });
      return new SkapiError("BAD_WORKFLOW", `Nothing was reviewed.\n${lines.join("\n")}`);
    },
  };
}

/** Checks each reviewer against its card. It calls no skill. */
export async function planReview(
  control: Control,
  order: ReviewOrder,
  given: Pick<Given, "key" | "signal"> = {},
): Promise<Plan> {
  const { dir, base, request } = order;
  // What the base has gained since the change began is no part of the change.
  const files = { dir, base: base?.replace(/(?:\.\.\.)?$/, "...") };
  const task = files.base === undefined ? "Review these files." : "Review this change.";
  const inputs = [["request", request ? `${task}\n\n${request}` : task] as const];
  const plan = await planRun(control, workflowOf(order), { ...given, inputs, files });
  const review = { ...plan, failOn: order.failOn ?? "high", changesFrom: undefined };
  if (files.base === undefined) return review;
  const { paths } = await control("workspace/changed", { dir, base: files.base });
  if (paths.length > 0) return review;
  return {
    ...review,
    steps: plan.steps.map((step) => ({ ...step, price: undefined, output: { findings: [] } })),
    warnings: [`Nothing in ${dir} differs from ${base}, so no reviewer was called or paid.`],
  };
}

/** Models write a path as their tools showed it. A file that really has such a name comes first. */
function spellingsOf(path: string): string[] {
  return [path, path.trim().replace(/^(?:\/workspace\/|\/base\/|\.\/|[ab]\/)/, "")];
}

function placed(
  found: Finding,
  linesOf: ReadonlyMap<string, number>,
): Omit<PlacedFinding, keyof ReviewerName> {
  const { severity, title, detail } = found;
  const path = spellingsOf(found.path ?? "").find((one) => linesOf.has(one)) ?? null;
  const said = found.line ?? null;
  const isThere = path !== null && said !== null && said >= 1 && said <= linesOf.get(path)!;
  const line = isThere ? said : null;
  const isWrong = Boolean(found.path) && (path === null || line !== said);
  const claimed = said === null ? `${found.path}` : `${found.path}:${said}`;
  return { path, line, severity, title, detail, ...(isWrong && { claimed }) };
}

function keptBackReason(paths: string[]): string | undefined {
  if (paths.length === 0) return undefined;
  const more = paths.length > NAMED_PATHS ? ` and ${paths.length - NAMED_PATHS} more` : "";
  return `${count(paths.length, "changed file")} could not be sent, and the base's .skapiignore does not excuse that: ${paths.slice(0, NAMED_PATHS).join(", ")}${more}`;
}

export function isAtLeast({ severity }: Pick<Finding, "severity">, level: Severity): boolean {
  return SEVERITIES.indexOf(severity) >= SEVERITIES.indexOf(level);
}

export async function judgeReview(
  control: Control,
  { files, failOn = "high" }: Plan,
  { run, steps, outputs, warnings }: RunReport,
): Promise<ReviewReport> {
  const findings: PlacedFinding[] = [];
  const keptBack = new Set<string>();
  const missing: string[] = [];
  for (const { name, peer, skill, state, job } of steps) {
    const reviewer = { peer: peer.name, skill };
    const given = Findings.safeParse(outputs[name]).data?.findings;
    if (state !== "done" || given === undefined) missing.push(labelOf(reviewer));
    if (given === undefined || job === undefined) continue;
    const paths = given.flatMap(({ path }) => (path ? spellingsOf(path) : []));
    const shown = await control("jobs/reviewed", { job, paths, base: files?.base });
    const linesOf = new Map(shown.files.map(({ path, lines }) => [path, lines]));
    for (const found of given) findings.push({ ...reviewer, ...placed(found, linesOf) });
    for (const path of shown.keptBack) keptBack.add(path);
  }
  const blocking = findings.filter((found) => isAtLeast(found, failOn)).length;
  const gaps = [
    missing.length > 0 && `there is no whole review from ${missing.join(", ")}`,
    keptBackReason([...keptBack]),
  ].filter(Boolean);
  const reasons = [
    ...gaps,
    ...(blocking > 0 ? [`${count(blocking, "finding")} at ${failOn} or above`] : []),
  ];
  const rank = ({ severity }: PlacedFinding): number => SEVERITIES.indexOf(severity);
  return {
    run,
    ok: reasons.length === 0,
    verdict: gaps.length > 0 ? "incomplete" : blocking > 0 ? "findings" : "passed",
    failOn,
    reason: reasons.join("; ") || null,
    findings: findings.toSorted((a, b) => rank(b) - rank(a)),
    reviews: steps,
    keptBack: [...keptBack],
    warnings,
  };
}
