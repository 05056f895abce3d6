// What a finished job's owner was shown, for checking a review of it.

import type { ReviewedFiles } from "@skapi/protocol/control/workspaces";
import { SkapiError } from "@skapi/protocol/errors";
import { commitOf } from "@skapi/workspace/base";
import { readChunks } from "@skapi/workspace/content";
import { changedAndKeptBack } from "@skapi/workspace/kept-back";
import { type Manifest, NO_FILES } from "@skapi/workspace/manifest";
import type { Stores } from "../../shared/files/stores.ts";
import type { JobChanges, JobRef } from "./job-changes.ts";

const NEWLINE = 10;

function countLines(file: string): number {
  let [lines, last] = [0, NEWLINE];
  for (const chunk of readChunks(file)) {
    for (let at = chunk.indexOf(NEWLINE); at !== -1; at = chunk.indexOf(NEWLINE, at + 1)) lines++;
    last = chunk.at(-1) ?? last;
  }
  return lines + Number(last !== NEWLINE);
}

export async function reviewedFiles(
  { stores, changes }: { stores: Stores; changes: JobChanges },
  job: JobRef,
  { paths, base: ref }: { paths: string[]; base?: string | undefined },
): Promise<ReviewedFiles> {
  const { origin, base: baseList, place, unsent } = changes.read(job) ?? {};
  using blobs = await stores.sentTo(job.peer, [origin ?? [], baseList ?? []].flat());
  async function read(digest: string | undefined): Promise<Manifest> {
    const list = digest === undefined ? NO_FILES : await blobs.readList(digest);
    if (list !== undefined) return list as Manifest;
    throw new SkapiError("NOT_FOUND", `The files of job ${job.id} are no longer kept.`);
  }
  const [sent, base] = [await read(origin), await read(baseList)];
  const files = [...new Set(paths)].flatMap((path) => {
    const entry = sent.get(path);
    if (entry) return { path, lines: countLines(blobs.pathOf(entry.digest)) };
    return base.has(path) ? { path, lines: 0 } : [];
  });
  if (ref === undefined || place === undefined) return { files, keptBack: [] };
  const shown = { sent, base, secretAtBase: unsent?.base ?? [] };
  const commit = await commitOf(place.root, ref);
  return { files, keptBack: await changedAndKeptBack(place.root, commit, shown) };
}
