import { setImmediate as yieldToEvents } from "node:timers/promises";
import type { Discovery } from "@skapi/protocol/control/calls";
import type { JsonObject } from "@skapi/protocol/json";
import type { Result } from "@skapi/protocol/result";
import { compileSchema } from "@skapi/protocol/schema/compile";
import { SECOND } from "@skapi/protocol/units";
import { buildView, type SkillView, VIEW_LIMITS } from "@skapi/protocol/view";
import { WireView } from "@skapi/protocol/wire/bodies";

const VETTING_MS = 10 * SECOND;

function vetView(claimed: JsonObject): Result<SkillView> {
  const fields = WireView.safeParse(claimed).data;
  if (fields === undefined)
    return { ok: false, error: "a field is missing, malformed or too long" };
  for (const side of ["inputSchema", "outputSchema"] as const) {
    const schema = compileSchema(fields[side]);
    if (!schema.ok) return { ok: false, error: `${side}: ${schema.error}` };
  }
  try {
    const view = buildView(fields);
    if (view.hash === fields.hash) return { ok: true, value: view };
  } catch {
    // RFC 8785 has no form for a lone surrogate, so no hash can be right.
  }
  return { ok: false, error: "its hash is wrong" };
}

/** Sorts a peer's views into those that are safe to use and those that are not, each with why. */
export async function vetCard(
  claimed: JsonObject[],
): Promise<{ views: SkillView[]; refused: Discovery["refused"] }> {
  const views = new Map<string, SkillView>();
  const refused: Discovery["refused"] = [];
  let spentMs = 0;
  for (const fields of claimed) {
    const began = performance.now();
    const vetted: Result<SkillView> =
      spentMs < VETTING_MS
        ? vetView(fields)
        : { ok: false, error: "the card takes too long to vet" };
    spentMs += performance.now() - began;
    const skill =
      typeof fields["name"] === "string" ? fields["name"].slice(0, VIEW_LIMITS.name) : "";
    if (!vetted.ok) refused.push({ skill, reason: vetted.error });
    else if (views.has(skill)) refused.push({ skill, reason: "it is listed twice" });
    else views.set(skill, vetted.value);
    await yieldToEvents();
  }
  return { views: [...views.values()], refused };
}
