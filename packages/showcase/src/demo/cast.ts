import { join } from "node:path";
import { readTextFile } from "@skapi/host/files";
import { type ErrorCode, SkapiError } from "@skapi/protocol/errors";
import type { JsonObject } from "@skapi/protocol/json";
import type { Result } from "@skapi/protocol/result";
import type { Tier } from "@skapi/protocol/tier";
import { MIB } from "@skapi/protocol/units";
import { executeRun, type RunReport } from "@skapi/workflow/execute";
import { parseWorkflow } from "@skapi/workflow/file";
import { planRun } from "@skapi/workflow/plan";
import { createRun } from "@skapi/workflow/store";
import { acquaint, type ScratchAgent, serveSkills } from "../scratch.ts";
import { openWiretap, type Wiretap } from "./wiretap.ts";

/** Each agent of the case study, and the example skills that it serves. */
export const ROLES = {
  orchestrator: ["house-style"],
  quality: ["code-review", "fix-finding", "loose-ends"],
  security: ["security-review", "advisories", "sql-audit"],
};
export type Role = keyof typeof ROLES;

export interface Cast extends Record<Role, ScratchAgent> {
  /** The folder of examples. */
  examples: string;
  wire: Wiretap;
}

/** A specialist's standing with the orchestrator, at one moment. */
export interface Sighting {
  name: string;
  tier: Tier;
  /** What came of its call to the orchestrator's INTERNAL skill. */
  answer: ErrorCode | "OK";
}

export interface Review {
  report: RunReport;
  /** While the workflow's OKR was open. */
  during: Sighting[];
}

/** Sends a call whatever the card says, so that it is the owner who answers. */
export async function tryCall(
  caller: ScratchAgent,
  owner: ScratchAgent,
  skill: string,
  input: JsonObject,
): Promise<Result<JsonObject, ErrorCode>> {
  try {
    const { output } = await caller.control("call", {
      peer: owner.id,
      skill,
      input,
      unchecked: true,
    });
    return { ok: true, value: output };
  } catch (error) {
    if (!(error instanceof SkapiError)) throw error;
    return { ok: false, error: error.code };
  }
}

export function standings({ orchestrator, quality, security }: Cast): Promise<Sighting[]> {
  return Promise.all(
    [quality, security].map(async (specialist) => {
      const { tier } = await orchestrator.control("trust/show", { peer: specialist.id });
      const outcome = await tryCall(specialist, orchestrator, "house-style", {
        path: "src/orders.ts",
      });
      return { name: specialist.name, tier, answer: outcome.ok ? "OK" : outcome.error };
    }),
  );
}

/** Serves the examples, and has each specialist take the orchestrator on as a client. */
export async function assemble(
  start: (role: Role) => Promise<ScratchAgent>,
  examples: string,
): Promise<Cast> {
  async function enter(role: Role): Promise<ScratchAgent> {
    const agent = await start(role);
    await serveSkills(
      agent,
      ROLES[role].map((skill) => join(examples, skill)),
    );
    return agent;
  }
  const [orchestrator, quality, security] = await Promise.all([
    enter("orchestrator"),
    enter("quality"),
    enter("security"),
  ]);
  const wire = await openWiretap([orchestrator, quality, security]);
  try {
    await Promise.all(
      [quality, security].map((owner) => acquaint(orchestrator, owner, "INTERNAL")),
    );
    // As in the paper, they are KNOWN to the orchestrator before the review, and so after it.
    for (const { id } of [quality, security])
      await orchestrator.control("trust/promote", { peer: id, to: "KNOWN" });
  } catch (error) {
    wire.close();
    throw error;
  }
  return { orchestrator, quality, security, examples, wire };
}

/** A caller never learns why a skill failed. Here the user is its owner too. */
async function causes({ quality, security }: Cast, { steps }: RunReport): Promise<string[]> {
  const { peer, skill } = steps.find(({ error }) => error?.code === "SKILL_FAILED") ?? {};
  const owner = [quality, security].find(({ id }) => id === peer?.id);
  if (owner === undefined) return [];
  const { entries } = await owner.control("logs", { skill });
  return [
    `${owner.name}'s log says: ${entries.findLast(({ outcome }) => outcome === "SKILL_FAILED")?.reason}`,
  ];
}

/** Runs the example workflow, as `skapi run` would. */
export async function review(cast: Cast, diff: string, signal?: AbortSignal): Promise<Review> {
  const { control, home } = cast.orchestrator;
  const path = join(cast.examples, "review.yaml");
  const workflow = parseWorkflow(readTextFile(path, MIB), path);
  const plan = await planRun(control, workflow, { inputs: [["diff", diff]] });
  let during: Sighting[] = [];
  const onOkr = async (): Promise<void> => void (during = await standings(cast));
  const report = await executeRun(control, createRun(home, plan), { signal, onOkr });
  return {
    report: { ...report, warnings: [...report.warnings, ...(await causes(cast, report))] },
    during,
  };
}
