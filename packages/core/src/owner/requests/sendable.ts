import type { Tier } from "@skapi/protocol/tier";
import type { KeyQueryResult } from "@skapi/protocol/wire/bodies";
import type { ReceiptResult } from "@skapi/protocol/wire/charges";
import type { Extras, WireOutcome } from "@skapi/protocol/wire/envelope";
import type { Card } from "../catalog/catalog.ts";
import type { CardFacts } from "./facts.ts";

declare const checked: unique symbol;

/** A result's body that may go to a peer. Plain text never is one. */
export type SendableBody<By extends string> = string & { readonly [checked]: By };

/**
 * Only `deliver` makes a `guard` body, only `HeldResults.released` a `release` one, and only
 * `storedOutcome` a `store` one, from the others.
 */
export type Sendable =
  | Exclude<WireOutcome, { type: "result" }>
  | {
      type: "result";
      body: SendableBody<"guard" | "release" | "store" | "shape">;
      extras?: Extras | undefined;
    };

/** The answers that no skill has a part in. */
type FixedBody =
  | Record<string, never>
  | ((Card | Pick<Card, "cardHash">) & Partial<CardFacts>)
  | KeyQueryResult
  | ReceiptResult
  | { tier: Tier; pending?: boolean; inviteExpiresAt?: string };

export function fixedResult(body: FixedBody): Sendable {
  return { type: "result", body: JSON.stringify(body) as SendableBody<"shape"> };
}
