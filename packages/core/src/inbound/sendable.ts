import type { Tier } from "@skapi/protocol/tier";
import type { Outcome } from "@skapi/protocol/wire/envelope";
import type { Card } from "../catalog/catalog.ts";

declare const checked: unique symbol;

/** A result's body that may go to a peer. Plain text never is one. */
export type SendableBody<By extends string> = string & { readonly [checked]: By };

/** Only `Containment` makes a `guard` body, and only `storedOutcome` a `store` one, from the others. */
export type Sendable =
  | Exclude<Outcome, { type: "result" }>
  | { type: "result"; body: SendableBody<"guard" | "store" | "shape"> };

/** The answers that no skill has a part in. */
type FixedBody =
  | Record<string, never>
  | Card
  | Pick<Card, "cardHash">
  | { tier: Tier; pending?: boolean };

export function fixedResult(body: FixedBody): Sendable {
  return { type: "result", body: JSON.stringify(body) as SendableBody<"shape"> };
}
