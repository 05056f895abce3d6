// A copy of the caller's files as they were when it called.

import { lstatSync } from "node:fs";
import { errnoOf } from "@skapi/host/files";
import type { LeftOut, Preview, WorkspaceRequest } from "@skapi/protocol/control/workspaces";
import { SkapiError } from "@skapi/protocol/errors";
import type { Content } from "@skapi/protocol/wire/files";
import { chooseBase, type Committed } from "./base.ts";
import type { Blobs } from "./blobs.ts";
import { checkLimits, type Choice, chooseFiles, type Chosen } from "./choose.ts";
import { type Chunks, pour, readChunks, stampOf, type Stamps } from "./content.ts";
import { GitObjects } from "./git.ts";
import { IGNORE_FILE } from "./ignore-rules.ts";
import { type Entry, inOrder, type Manifest, NO_FILES } from "./manifest.ts";
import { pace } from "./pace.ts";
import { type Whereabouts, whereaboutsOf, unreadable } from "./whereabouts.ts";
import { holdsPrivateKey } from "./secrets.ts";

const HOLDS_KEY = "it holds a private key";

export interface Gathered {
  place: Whereabouts | undefined;
  sent: Manifest;
  base: Manifest | undefined;
  leftOut: LeftOut[];
  /** For the next snapshot, which then reads only what has changed. */
  stamps: Stamps;
}

export interface Destination {
  /** The real path of skapi's own folder, which is never sent. */
  home: string;
  blobs: Pick<Blobs, "has" | "add">;
  stamps?: Stamps | undefined;
}

class PrivateKey extends Error {}

function* screened(chunks: Iterable<Buffer>): Generator<Buffer> {
  for (const chunk of chunks) {
    if (holdsPrivateKey(chunk)) throw new PrivateKey();
    yield chunk;
  }
}

/** Undefined if it holds a private key. */
async function keepFile({ blobs }: Destination, chosen: Chosen): Promise<Content | undefined> {
  const { source, wanted } = chosen;
  try {
    const stats = lstatSync(source);
    if (!stats.isFile())
      throw new SkapiError("BAD_FILE", `${source} changed while it was read. Try again.`);
    if (stampOf(stats) !== chosen.stamp) chosen.stamp = undefined;
    const chunks = readChunks(source, stats);
    return await blobs.add(wanted ? chunks : screened(chunks));
  } catch (error) {
    if (error instanceof PrivateKey) return undefined;
    const ofSource = errnoOf(error) !== undefined && (error as { path?: string }).path === source;
    throw ofSource ? unreadable(source, error) : error;
  }
}

async function keepFiles(keeper: Destination, choice: Choice, stamps: Stamps): Promise<Manifest> {
  const files = new Map<string, Entry>();
  for (const [path, chosen] of choice.files) {
    await pace();
    const { source, executable, wanted } = chosen;
    let known = keeper.stamps?.get(source);
    if (known === undefined || known.stamp !== chosen.stamp || !keeper.blobs.has(known.entry)) {
      const content = await keepFile(keeper, chosen);
      known = content && { stamp: chosen.stamp ?? "", entry: { ...content, executable } };
    }
    if (known === undefined) {
      choice.leftOut.push({ path, reason: HOLDS_KEY });
      continue;
    }
    files.set(path, known.entry);
    // One that was not screened must be, if its rule is taken out.
    if (!wanted) stamps.set(source, known);
  }
  // They may have grown since they were chosen.
  checkLimits("The workspace", files);
  return inOrder(files);
}

async function keepBase(
  keeper: Destination,
  dir: string,
  committed: Map<string, Committed>,
  stamps: Stamps,
): Promise<Manifest> {
  const files = new Map<string, Entry>();
  const unread: [string, Committed][] = [];
  for (const [path, file] of committed) {
    const known = keeper.stamps?.get(file.id);
    if (known === undefined || !keeper.blobs.has(known.entry)) unread.push([path, file]);
    else {
      files.set(path, { ...known.entry, executable: file.executable });
      stamps.set(file.id, known);
    }
  }
  using objects = new GitObjects(
    dir,
    unread.map(([, { id }]) => id),
  );
  for (const [path, { id, size, executable, wanted }] of unread) {
    let holdsKey = false;
    async function* watched(): AsyncGenerator<Buffer> {
      let last: Buffer = Buffer.alloc(0);
      for await (const chunk of objects.next(size)) {
        // A pipe cuts where it likes, so the end of each chunk is read again with the next.
        last = Buffer.concat([last.subarray(-512), chunk]);
        holdsKey ||= holdsPrivateKey(last);
        yield chunk;
      }
    }
    const entry = { ...(await keeper.blobs.add(watched())), executable };
    if (wanted || !holdsKey) files.set(path, entry);
    if (!holdsKey) stamps.set(id, { stamp: id, entry });
  }
  return inOrder(files);
}

/** Chooses the files, and keeps a copy of each. Throws before any copy if they are past a limit. */
export async function takeSnapshot(
  request: WorkspaceRequest,
  keeper: Destination,
): Promise<Gathered> {
  const { place, named = [] } = whereaboutsOf(request) ?? {};
  const stamps: Stamps = new Map();
  if (request.base !== undefined && request.dir === undefined)
    throw new SkapiError(
      "USAGE",
      "--base sends a commit's version of a folder, so it needs --dir.",
    );
  if (place === undefined) return { place, sent: NO_FILES, base: undefined, leftOut: [], stamps };

  const choice = await chooseFiles(place, named, keeper.home);
  const sent = await keepFiles(keeper, choice, stamps);
  const keyFile = choice.leftOut.find(({ path }) =>
    named.includes(choice.files.get(path)?.source ?? ""),
  );
  if (keyFile !== undefined) {
    const advice = `To send it, add !${keyFile.path} to ${IGNORE_FILE}`;
    throw new SkapiError("BAD_FILE", `${keyFile.path} cannot be sent: ${HOLDS_KEY}. ${advice}.`);
  }
  const committed =
    request.base && (await chooseBase(place.root, request.base, choice, keeper.home));
  const base = committed ? await keepBase(keeper, place.root, committed, stamps) : undefined;
  return { place, sent, base, leftOut: choice.leftOut, stamps };
}

/** What a snapshot would hold. It is made the same way, and keeps nothing. */
export async function preview(request: WorkspaceRequest, home: string): Promise<Preview> {
  const blobs = { has: () => false, add: (chunks: Chunks) => pour(chunks) };
  const { sent, base, leftOut } = await takeSnapshot(request, { home, blobs });
  const listed = (files: Manifest): Preview["files"] =>
    [...files].map(([path, { size }]) => ({ path, bytes: size }));
  return { files: listed(sent), ...(base && { base: listed(base) }), leftOut };
}
