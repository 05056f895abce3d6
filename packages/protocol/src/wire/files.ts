// How a call's files, and the changes to them, are named and asked for.

import { z } from "zod";
import { parseJson } from "../json.ts";
import { MIB } from "../units.ts";

/** Each way. */
export const WORKSPACE_LIMITS = { files: 50_000, bytes: 256 * MIB, listBytes: 16 * MIB } as const;
export const MAX_WANTED_BLOCKS = 4096;

export const DIGEST = /^[0-9a-f]{64}$/;
const Digest = z.string().regex(DIGEST);
const Count = z.int().min(0);

/** Bytes, named by their SHA-256. */
export const Content = z.object({ digest: Digest, size: Count });
export type Content = z.infer<typeof Content>;

/** A list of files that its sender will hand over when asked, with what its files add up to. */
export const Listed = z.object({
  list: Content,
  files: Count,
  bytes: Count,
  /** A shorter list, which turns the list with the digest `from` into this one. */
  difference: z.object({ from: Digest, list: Content }).optional(),
});
export type Listed = z.infer<typeof Listed>;

/** The paths that were held back as secrets, today and at the base, and how many more there are. */
export const Unsent = z.object({
  files: z.array(z.string()),
  base: z.array(z.string()),
  more: Count,
});
export type Unsent = z.infer<typeof Unsent>;

/** Fewer than git takes. None is an option, a path upwards or one of git's own names. */
export const BRANCH_NAME =
  /^(?=.{1,100}$)(?!.*(?:\.\.|\.(?:lock)?(?:\/|$)|(?:^|[/_])head(?:\/|$)))\w[\w.+-]*(?:\/\w[\w.+-]*)*$/i;
const BranchName = z.string().regex(BRANCH_NAME).optional();

/** Beside a history and not in it, so that two clones of the same commits make the same call. */
export const Branches = z.object({ head: BranchName, base: BranchName });
export type Branches = z.infer<typeof Branches>;

/** In a call's header. With no field, the caller sends no files and can take changes. */
export const WorkspaceOffer = z.object({
  sent: Listed.optional(),
  base: Listed.optional(),
  unsent: Unsent.optional(),
  history: Listed.optional(),
  branches: Branches.optional(),
  /** It would offer a history, but its card says that the skill takes none. */
  hasHistory: z.boolean().optional(),
});
export type WorkspaceOffer = z.infer<typeof WorkspaceOffer>;

const Blocks = z.object({
  list: Digest,
  of: z.enum(["list", "files"]),
  blocks: z.array(Count).min(1).max(MAX_WANTED_BLOCKS),
});

/** `done` and `total` are bytes, for the other side to show. With `attach`, a piece's `data` may be attached. */
export const Want = Blocks.extend({ done: Count, total: Count, attach: z.boolean().optional() });
export type Want = z.infer<typeof Want>;

/** The first of the wanted blocks, as one Zstandard frame in base64. With no `data`, they are lost. */
const Piece = Blocks.extend({ data: z.string().optional() });
export type Piece = z.infer<typeof Piece>;

/** Data that came as an attachment follows the body, after a tab. */
export function parsePiece(body: string): Piece | undefined {
  const [fields = "", attached] = body.split("\t", 2);
  const piece = Piece.safeParse(parseJson(fields)).data;
  return piece && { ...piece, data: attached ?? piece.data };
}

export function isPastLimits({ list, files, bytes, difference }: Listed): boolean {
  return (
    files > WORKSPACE_LIMITS.files ||
    bytes > WORKSPACE_LIMITS.bytes ||
    Math.max(list.size, difference?.list.size ?? 0) > WORKSPACE_LIMITS.listBytes
  );
}
