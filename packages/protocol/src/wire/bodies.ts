import { z } from "zod";
import { parseJson } from "../json.ts";
import { Payload } from "../json-shape.ts";
import { TIERS } from "../tier.ts";
import { KIB } from "../units.ts";
import { VIEW_LIMITS } from "../view.ts";
import { JobKey } from "./charges.ts";
import { SkillFacts } from "./facts.ts";

const MAX_SMALL_BODY = 64 * KIB;
const MAX_CARD_SKILLS = 10_000;
const LAST_DATE = 253_402_300_799_000;

const Tier = z.enum(TIERS);

export const DiscoverRequest = z.object({
  cardHash: z.string().max(64).optional(),
  /** Only a caller that sends one, even an empty one, is told the facts. */
  factsHash: z.string().max(64).optional(),
});

/** In a `ping`. An owner that knows no keys answers as to any other. */
export const KeyQuery = z.object({ key: JobKey, skill: z.string() });
export const KeyQueryResult = z.object({ isTaken: z.boolean() });
export type KeyQueryResult = z.infer<typeof KeyQueryResult>;

export const TrustRequest = z.object({
  /** An invite's secret. */
  invite: z.string().max(64).optional(),
  name: z.string().max(256).optional(),
  tier: Tier.optional(),
  reason: z.string().max(500).optional(),
});
export type TrustRequest = z.infer<typeof TrustRequest>;

export const CollabRequest = z.object({
  name: z.string().min(1).max(128),
  objective: z.string().max(2000).optional(),
  keyResults: z.array(z.string().max(500)).max(20).optional(),
  deadline: z.int().min(0).max(LAST_DATE).optional(),
});
export type CollabRequest = z.infer<typeof CollabRequest>;

/** Answers `trust_request` and `okr_done`. */
export const TierResult = z.object({
  tier: Tier,
  pending: z.boolean().default(false),
  /** Set when a team's invite, which CI redeems on every run, expires soon. */
  inviteExpiresAt: z.iso.datetime().max(32).optional(),
});
export type TierResult = z.infer<typeof TierResult>;

/** With no `skills`, the card that the caller named is still right. */
export const CardResult = z.object({
  cardHash: z.string().regex(/^[0-9a-f]{32}$/),
  skills: z.array(Payload).max(MAX_CARD_SKILLS).optional(),
  factsHash: z.string().max(64).optional(),
  facts: z.array(SkillFacts).max(MAX_CARD_SKILLS).optional(),
});

export const WireView = z.object({
  name: z.string().min(1).max(VIEW_LIMITS.name),
  description: z.string().max(VIEW_LIMITS.description),
  whenToUse: z.string().max(VIEW_LIMITS.whenToUse),
  version: z.string().max(VIEW_LIMITS.version),
  inputSchema: Payload,
  outputSchema: Payload,
  minTier: Tier,
  hash: z.string().regex(/^[0-9a-f]{32}$/),
});

/** For every body but a call's input and output, and a card. No body reads as `{}`. */
export function parseBody<Shape>(shape: z.ZodType<Shape>, body: string): Shape | undefined {
  if (body.length > MAX_SMALL_BODY) return undefined;
  return shape.safeParse(body === "" ? {} : parseJson(body)).data;
}
