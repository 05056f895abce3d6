// A trial's workspace: chosen, copied and compared as for a peer's call, but in one process.

import { mkdtempSync, realpathSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import type { Home } from "@skapi/host/home/home";
import type { FileDiff, LeftOut, WorkspaceRequest } from "@skapi/protocol/control/workspaces";
import type { Workspace } from "@skapi/skills/binding";
import { writeChanges } from "@skapi/workspace/apply";
import { BlobStore } from "@skapi/workspace/blobs";
import { changesFrom } from "@skapi/workspace/changes";
import { readChunks } from "@skapi/workspace/content";
import { diffChanges, writeDiff } from "@skapi/workspace/diff";
import { changesOf, layOut, removeFolder, survey } from "@skapi/workspace/folder";
import { NO_FILES } from "@skapi/workspace/manifest";
import { takeSnapshot } from "@skapi/workspace/snapshot";
import { realHome } from "./workspace-flags.ts";

export interface TrialFiles extends AsyncDisposable {
  workspace: Workspace;
  leftOut: LeftOut[];
  /** What the skill changed in its copy. With `out`, the new versions are written there. */
  changes(out: string | undefined): Promise<FileDiff[]>;
}

export async function layOutTrial(ownHome: Home, request: WorkspaceRequest): Promise<TrialFiles> {
  await using held = new AsyncDisposableStack();
  const scratch = held.adopt(realpathSync(mkdtempSync(join(tmpdir(), "skapi-try-"))), removeFolder);
  const home = realHome(ownHome);
  const blobs = (await BlobStore.open(join(scratch, "stored"))).lease();
  const { sent, base, leftOut } = await takeSnapshot(request, { home, blobs });

  const nothing = { files: NO_FILES, strays: [] };
  const dir = join(scratch, "workspace");
  await layOut(dir, nothing, sent, blobs);
  const atBase = { base: join(scratch, "base"), baseDiff: join(scratch, "base.diff") };
  if (base !== undefined) {
    await layOut(atBase.base, nothing, base, blobs);
    await writeDiff(atBase.baseDiff, base, sent, blobs);
  }

  async function changes(out: string | undefined): Promise<FileDiff[]> {
    const found = changesFrom(sent, await changesOf(await survey(dir, sent), sent));
    for (const { path, after } of found) if (after) await blobs.add(readChunks(join(dir, path)));
    const journal = join(scratch, "applying.json");
    if (out !== undefined) await writeChanges(found, resolve(out), { blobs, home, journal });
    return diffChanges(found, blobs);
  }
  const owned = held.move();
  const workspace = { dir, ...(base && atBase) };
  return { workspace, leftOut, changes, [Symbol.asyncDispose]: () => owned.disposeAsync() };
}
