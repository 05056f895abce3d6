// A trial's workspace: chosen, copied and compared as for a peer's call, but in one process.

import { mkdtempSync, realpathSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import type { ChangedFile } from "@skapi/guard/files/file-text";
import type { Home } from "@skapi/host/home/home";
import type { FileDiff, LeftOut, WorkspaceRequest } from "@skapi/protocol/control/workspaces";
import type { CallersFiles } from "@skapi/tools/binding";
import { applyChanges } from "@skapi/workspace/apply";
import { BlobStore } from "@skapi/workspace/blobs";
import { changesFrom } from "@skapi/workspace/changes";
import { readChunks } from "@skapi/workspace/content";
import { diffChanges, writeDiff } from "@skapi/workspace/diff";
import { changesOf, layOut, removeFolder, scratchFinder, survey } from "@skapi/workspace/folder";
import { keepHistory } from "@skapi/workspace/history";
import { outFolder } from "@skapi/workspace/landing";
import { NO_FILES } from "@skapi/workspace/manifest";
import { receiveHistory } from "@skapi/workspace/received-history";
import { takeSnapshot } from "@skapi/workspace/snapshot";
import { confirm } from "./confirm.ts";
import { askConsent, type TakeFlags } from "./take-changes.ts";
import { realHome } from "./workspace-flags.ts";

export interface TrialFiles extends AsyncDisposable {
  workspace: CallersFiles;
  leftOut: LeftOut[];
  /** For the guard: where the untouched copies are, and what has been added or modified. */
  sent: string[];
  written(): Promise<ChangedFile[]>;
  /** What the skill changed in its copy. With `out`, the new versions are written there. */
  changes(flags: TakeFlags): Promise<FileDiff[]>;
}

export async function layOutTrial(
  ownHome: Home,
  request: WorkspaceRequest,
  hasShell: boolean,
): Promise<TrialFiles> {
  await using held = new AsyncDisposableStack();
  const scratch = held.adopt(realpathSync(mkdtempSync(join(tmpdir(), "skapi-try-"))), removeFolder);
  const home = realHome(ownHome);
  const blobs = (await BlobStore.open(join(scratch, "stored"))).lease();
  const { place, sent, base, span, leftOut, unsent } = await takeSnapshot(request, { home, blobs });

  const nothing = { files: NO_FILES, strays: [] };
  const dir = join(scratch, "workspace");
  await layOut(dir, nothing, sent, blobs);
  const atBase = { base: join(scratch, "base"), baseDiff: join(scratch, "base.diff") };
  if (base !== undefined) {
    await layOut(atBase.base, nothing, base, blobs);
    await writeDiff(atBase.baseDiff, base, sent, blobs);
  }
  const kept = hasShell && base && span && (await keepHistory(span, { sent, base, home, blobs }));
  const { files: versions, branches, leftOut: ofHistory = [] } = kept || {};
  const history = base &&
    versions && {
      ...(await receiveHistory(versions, { sent, base, branches }, blobs)),
      dir: join(scratch, "history"),
    };

  const find = async (): Promise<ReturnType<typeof changesFrom>> =>
    changesFrom(sent, await changesOf(await survey(dir, sent), sent));
  const written = async (): Promise<ChangedFile[]> =>
    (await find()).flatMap(({ path, before, after }) =>
      after
        ? { path, file: join(dir, path), before: before ? blobs.pathOf(before.digest) : undefined }
        : [],
    );

  async function changes({ out, yes }: TakeFlags): Promise<FileDiff[]> {
    const found = await find();
    for (const { path, after } of found) if (after) await blobs.add(readChunks(join(dir, path)));
    const journal = join(scratch, "applying.json");
    const destination = out === undefined ? place : outFolder(resolve(out));
    const diffs = await diffChanges(found, destination, blobs);
    if (out === undefined || destination === undefined) return diffs;
    const consent = yes ?? (process.stdin.isTTY && (await askConsent(diffs, confirm)));
    const applying = { blobs, home, journal, umask: process.umask() };
    await applyChanges(found, { ...applying, place: destination, yes: consent });
    return diffs;
  }
  const copies = [sent, base, versions].flatMap((files = NO_FILES) =>
    Array.from(files.values(), ({ digest }) => blobs.pathOf(digest)),
  );
  const owned = held.move();
  const workspace = {
    dir,
    unsent,
    history,
    leftOutOf: scratchFinder(dir, sent),
    ...(base && atBase),
  };
  return {
    workspace,
    leftOut: [...leftOut, ...ofHistory],
    sent: copies,
    written,
    changes,
    [Symbol.asyncDispose]: () => owned.disposeAsync(),
  };
}
