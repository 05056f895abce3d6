import { z } from "zod";
import { NETWORK_FAULTS } from "../network.ts";

/** With any of these, some client cannot connect or get a result. A code starts with its area. */
const FAILING = [
  "home_halted",
  "bridge_down",
  ...NETWORK_FAULTS.map((kind) => `network_${kind}` as const),
  "disk_full",
  "storage_damaged",
  "storage_read_only",
  "program_replaced",
  "skill_broken",
  "skill_no_model",
  "skill_packages",
  "skill_budget",
  "model_key",
  "model_credit",
  "model_unknown",
  "model_down",
  "reviewer_missing",
  "reviewer_failed",
] as const;

/** These are the owner's own limits at work, or can wait. A peer can bring some about. */
const WARNING = [
  "storage_rebuilt",
  "config_retired",
  "model_unpriced",
  "peer_limited",
  "calls_failing",
  "held_expired",
  "watch_command",
  "watch_metrics",
] as const;

export const HealthFault = z.object({
  code: z.enum([...FAILING, ...WARNING]),
  level: z.enum(["fault", "warning"]).describe("With a `fault`, some client gets no result."),
  subject: z.string().nullable().describe("The network, skill, model or peer that it is about."),
  message: z.string().describe("The cause, and the next command."),
});
export type HealthFault = z.infer<typeof HealthFault>;

export function healthFault(
  code: HealthFault["code"],
  message: string,
  subject?: string,
): HealthFault {
  const level = WARNING.some((one) => one === code) ? "warning" : "fault";
  return { code, level, subject: subject ?? null, message };
}
