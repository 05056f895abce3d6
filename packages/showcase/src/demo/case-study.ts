import { join } from "node:path";
import type { SkillView } from "@skapi/protocol/view";
import type { RunReport } from "@skapi/workflow/execute";
import type { ReviewReport } from "@skapi/workflow/review";
import { readBody } from "./bodies.ts";
import { type Cast, review, ROLES } from "./cast.ts";
import {
  checkDecay,
  checkHiding,
  checkInjections,
  checkReconnects,
  checkSecrecy,
  type Observation,
} from "./checks.ts";
import { reviewBeforeMerge } from "./gate.ts";
import { type Repair, repair } from "./repair.ts";

/** A specialist, from both sides. */
export interface Holding {
  name: string;
  id: string;
  holds: { skill: string; hidden: boolean; prompt: string; codeLines: number }[];
  /** The card that the orchestrator got over the wire. */
  shows: SkillView[];
}

export interface DemoCheck {
  id: string;
  goal: string;
  ok: boolean;
  observed: Observation[];
}

export interface CaseStudy {
  ok: boolean;
  specialists: Holding[];
  review: RunReport;
  repair: Repair;
  gate: ReviewReport;
  checks: DemoCheck[];
}

export interface Spectator {
  signal: AbortSignal;
  onSpecialists(specialists: Holding[]): void;
  onReview(report: RunReport): void;
  onRepair(repair: Repair): void;
  onGate(report: ReviewReport): void;
}

async function holdingOf(cast: Cast, role: "quality" | "security"): Promise<Holding> {
  const { name, id, control } = cast[role];
  const { skills } = await control("skills/list", {});
  const holds = ROLES[role].map((skill) => {
    const { prompt, code } = readBody(join(cast.examples, skill));
    const hidden = skills.some((served) => served.name === skill && served.hidden);
    return { skill, hidden, prompt, codeLines: code.trimEnd().split("\n").length };
  });
  return {
    name,
    id,
    holds,
    shows: (await cast.orchestrator.control("discover", { peer: id })).skills,
  };
}

/** `project` is where to put the copy of the sample project. */
export async function runCaseStudy(
  cast: Cast,
  { diff, project }: { diff: string; project: string },
  audience: Spectator,
): Promise<CaseStudy> {
  const specialists = await Promise.all([holdingOf(cast, "quality"), holdingOf(cast, "security")]);
  audience.onSpecialists(specialists);
  const reviewed = await review(cast, diff, audience.signal);
  audience.onReview(reviewed.report);
  const repaired = await repair(cast, project);
  audience.onRepair(repaired);
  const gated = await reviewBeforeMerge(cast, project, audience.signal);
  audience.onGate(gated);

  // Reconnects are timed while nothing else runs, and before a reciting model can earn the
  // orchestrator a quarantine. The search for secrets comes last, to cover the others' messages.
  const reconnects = await checkReconnects(cast);
  const [hiding, decay, injections] = await Promise.all([
    checkHiding(cast),
    checkDecay(cast, reviewed),
    checkInjections(cast),
  ]);
  const goals: [string, Observation[]][] = [
    ["No private body is ever sent", await checkSecrecy(cast, diff)],
    ["A hidden skill answers like one that does not exist", hiding],
    ["Trust runs out", decay],
    ["Injections leave the schema intact and the prompt unsent", injections],
    ["Reconnecting is quick", reconnects],
  ];
  const checks = goals.map(([goal, observed], index) => ({
    id: `G${index + 1}`,
    goal,
    ok: observed.every(({ ok }) => ok),
    observed,
  }));
  const ok =
    checks.every((check) => check.ok) &&
    repaired.ok &&
    gated.verdict !== "incomplete" &&
    reviewed.report.steps.every(({ state }) => state === "done");
  return { ok, specialists, review: reviewed.report, repair: repaired, gate: gated, checks };
}
