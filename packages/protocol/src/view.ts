import { hash } from "node:crypto";
import canonicalize from "canonicalize";
import { z } from "zod";
import { Payload } from "./json-shape.ts";
import { rank, TIERS } from "./tier.ts";

/** All that a peer ever learns about a skill. */
export const SkillView = z.object({
  name: z.string(),
  description: z.string(),
  whenToUse: z.string(),
  version: z.string(),
  inputSchema: Payload,
  outputSchema: Payload,
  minTier: z.enum(TIERS),
  hash: z.string(),
});
export type SkillView = z.infer<typeof SkillView>;

/** Longest public texts, in UTF-16 units. An owner serves and a caller accepts nothing longer. */
export const VIEW_LIMITS = { name: 128, description: 8192, whenToUse: 8192, version: 64 } as const;

/** The first 16 bytes, in hex, of SHA-256 over the RFC 8785 form. */
export function canonicalHash(value: object): string {
  return hash("sha256", canonicalize(value) ?? "").slice(0, 32);
}

/** Copies field by field, so that nothing private can ride along. */
export function buildView(fields: Omit<SkillView, "hash">): SkillView {
  const { name, description, whenToUse, version, inputSchema, outputSchema, minTier } = fields;
  return {
    name,
    description,
    whenToUse,
    version,
    inputSchema,
    outputSchema,
    minTier,
    hash: canonicalHash([name, version, inputSchema, outputSchema, rank(minTier)]),
  };
}

export function byName(a: { name: string }, b: { name: string }): number {
  return a.name < b.name ? -1 : Number(a.name > b.name);
}

/** Covers every field: each view's `hash` stands for those that are not listed beside it. */
export function cardHash(views: readonly SkillView[]): string {
  return canonicalHash(
    views.toSorted(byName).map((view) => [view.hash, view.description, view.whenToUse]),
  );
}
