// A copy of the caller's files as they were when it called.

import { realpathSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { isWithin } from "@skapi/host/paths";
import type { LeftOut, FilesPreview, WorkspaceRequest } from "@skapi/protocol/control/workspaces";
import { SkapiError } from "@skapi/protocol/errors";
import type { Unsent } from "@skapi/protocol/wire/files";
import { commitIn, commitOf, keepBase, type OwnFolders, type Today } from "./base.ts";
import { type Choice, chooseFiles, unsendable } from "./choose.ts";
import type { CommitSpan } from "./commits.ts";
import { pour } from "./content.ts";
import { reasonOf, unsentOf } from "./held-back.ts";
import { keepHistory } from "./history.ts";
import { areMany, type CopyStore, Keeper, type Readings } from "./keeper.ts";
import { checkLimits } from "./limits.ts";
import { type Entry, inOrder, type Manifest, NO_FILES } from "./manifest.ts";
import { pace } from "@skapi/host/pace";
import { type Whereabouts, whereaboutsOf } from "./whereabouts.ts";

export interface Gathered {
  place: Whereabouts | undefined;
  sent: Manifest;
  base: Manifest | undefined;
  /** With a base. The commits themselves are read only for a skill that takes them. */
  span?: CommitSpan | undefined;
  leftOut: LeftOut[];
  /** What the owner is told of the files that are held back. */
  unsent?: Unsent | undefined;
  readings: Readings;
}

export interface Copying extends OwnFolders {
  blobs: CopyStore;
  /** Those of the last snapshot. */
  readings?: Readings | undefined;
  /** Many files or bytes are about to be copied. */
  onMany?: (() => void) | undefined;
}

async function keepFiles(keeper: Keeper, choice: Choice, named: string[]): Promise<Manifest> {
  const ahead = await keeper.readAhead(choice.files.values());
  const files = new Map<string, Entry>();
  for (const [path, chosen] of choice.files) {
    await pace();
    const { source, stamp, executable, wanted } = chosen;
    const version = { key: source, stamp, wanted };
    const { content, secret } =
      ahead.get(chosen) ?? keeper.recall(version) ?? (await keeper.read(version, source));
    if (secret === undefined) files.set(path, { ...content, executable });
    else if (!named.includes(source)) choice.heldBack.push({ path, finding: secret });
    else throw unsendable(source, reasonOf({ path, finding: secret }));
  }
  // They may have grown since they were chosen.
  checkLimits("The workspace", files);
  return inOrder(files);
}

async function baseAndSpan(
  dir: string,
  given: string,
  today: Today,
  keeping: OwnFolders & { keeper: Keeper },
): Promise<Pick<Gathered, "base" | "span">> {
  const commit = await commitOf(dir, given);
  const unsent = [...today.leftOut, ...today.heldBack].map(({ path }) => path);
  const [base, head = commit] = await Promise.all([
    keepBase(dir, commit, { today, unsent, ...keeping }),
    commitIn(dir, "HEAD"),
  ]);
  return { base, span: { dir, base: commit, head, ref: given.replace(/\.\.\.$/, ""), unsent } };
}

/** Chooses the files, and keeps a copy of each. Throws before any copy if they are past a limit. */
export async function takeSnapshot(
  request: WorkspaceRequest,
  { blobs, readings: earlier, onMany, ...own }: Copying,
): Promise<Gathered> {
  const { place, named = [] } = whereaboutsOf(request) ?? {};
  const keeper = new Keeper(blobs, earlier);
  const { readings } = keeper;
  if (request.base !== undefined && request.dir === undefined)
    throw new SkapiError(
      "USAGE",
      "--base sends a commit's version of a folder, so it needs --dir.",
    );
  if (place === undefined) return { place, sent: NO_FILES, base: undefined, leftOut: [], readings };

  const choice = await chooseFiles(place, { named, typed: request.files ?? [] }, own.home);
  const { leftOut, heldBack, links } = choice;
  if (areMany([...choice.files.values()])) onMany?.();
  const sent = await keepFiles(keeper, choice, named);
  const paths = heldBack.map(({ path }) => path);
  const { base, span } = request.base
    ? await baseAndSpan(place.root, request.base, { sent, leftOut, heldBack }, { keeper, ...own })
    : {};
  return {
    place: { ...place, links, heldBack: paths },
    sent,
    base,
    span,
    leftOut: [...heldBack.map((one) => ({ path: one.path, reason: reasonOf(one) })), ...leftOut],
    unsent: unsentOf(heldBack),
    readings,
  };
}

/** What a snapshot would hold. It is made the same way, and keeps nothing. */
export async function preview(
  request: WorkspaceRequest,
  home: string,
  more?: (gathered: Gathered) => Promise<Partial<FilesPreview>>,
  scratch?: string,
): Promise<FilesPreview> {
  const blobs = { has: () => false, add: pour };
  const gathered = await takeSnapshot(request, { home, scratch, blobs });
  const { sent, base, span, leftOut } = gathered;
  const history = base && span && (await keepHistory(span, { sent, base, home, scratch, blobs }));
  const listed = (files: Manifest): FilesPreview["files"] =>
    [...files].map(([path, { size }]) => ({ path, bytes: size }));
  return {
    files: listed(sent),
    ...(base && { base: listed(base) }),
    ...(history?.listed && { history: history.listed }),
    leftOut: [...leftOut, ...(history?.leftOut ?? [])],
    ...(await more?.(gathered)),
  };
}

/** The bytes of a file that is to be an input's text. They are chosen as any file's are. */
export async function readToSend(file: string, root: string, home: string): Promise<Buffer> {
  let parts: Buffer[] = [];
  const blobs: CopyStore = {
    has: () => false,
    add: (chunks) => pour((parts = Array.from(chunks, (chunk) => Buffer.from(chunk)))),
  };
  const real = realpathSync(file);
  const request = { files: [resolve(file)], root: isWithin(root, real) ? root : dirname(real) };
  await takeSnapshot(request, { home, blobs });
  return Buffer.concat(parts);
}
