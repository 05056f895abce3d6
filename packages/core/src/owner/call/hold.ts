import { cut } from "@skapi/agent/conversation";
import type { Hold } from "@skapi/guard/hold";
import type { Result } from "@skapi/protocol/result";
import { KIB } from "@skapi/protocol/units";
import type { Skill } from "@skapi/skill/skill";
import { upgradeCaller } from "../../shared/upgrade.ts";
import type { Catalog } from "../catalog/catalog.ts";
import type { HeldResults, NewHold, Work } from "../jobs/held-results.ts";
import type { Refusal } from "../requests/replies.ts";
import type { Admission } from "./admit.ts";

/** Characters of the input that the owner is shown beside the result. */
const KEPT_OF_REQUEST = 16 * KIB;

export interface HoldParts {
  catalog: Pick<Catalog, "idOf">;
  held: Pick<HeldResults, "add">;
}

/** Stores a result for its owner to decide on, and gives its pause. */
export async function holdResult(
  { catalog, held }: HoldParts,
  { admitted }: Admission,
  { reason, given }: Hold<Skill>,
  { work, body, files }: Pick<NewHold, "body" | "files"> & { work: Work },
): Promise<Result<string, Refusal>> {
  const { head, skill, skillName, version, call, session, price, job, input } = admitted;
  if (head.header.collects !== true)
    return { ok: false, error: upgradeCaller(`collect a result that is held for: ${reason}`) };

  const model = skill.configured.model?.name;
  const pause = await held.add({
    job,
    call,
    session: session?.id ?? null,
    reason,
    terms: { skillName, version, model, price: work.isWork ? price : undefined },
    content: {
      ...work,
      request: cut(JSON.stringify(input), KEPT_OF_REQUEST),
      given: given.map((one) => ({ ...one, skill: catalog.idOf(one.skill) })),
    },
    body,
    files,
  });
  if (pause !== undefined) return { ok: true, value: pause };
  const full = `too much is held already (see: skapi held), so a result was dropped: ${reason}`;
  return { ok: false, error: { code: "NO_ROOM", reason: full } };
}
