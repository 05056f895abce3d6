// A job's answer and changes. Whatever a peer wrote is plain text, data or bytes, and never a URL.

import { isUtf8 } from "node:buffer";
import { mkdtempDisposable, readFile, stat } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Artifact, type Part } from "@a2a-js/sdk";
import { applyJob } from "@skapi/client/changes";
import type { Control } from "@skapi/protocol/control-api";
import type { Job, Outcome } from "@skapi/protocol/control/calls";
import type { Change } from "@skapi/protocol/control/workspaces";
import { errorInfo } from "@skapi/protocol/errors";
import { KIB, MIB } from "@skapi/protocol/units";
import { fromPeer } from "./task-status.ts";

/** A task is one JSON text, which both sides hold whole. */
const MOST_FILE_BYTES = 32 * MIB;
/** The SDK's client refuses an event of over 4 MiB, and JSON may spell a character in six bytes. */
const CHUNK = 512 * KIB;

function artifactOf(job: Job, id: string, name: string, part: object, more = {}): Artifact {
  const metadata = { ...fromPeer(job), ...more };
  return Artifact.fromJSON({ artifactId: id, name, parts: [part], metadata });
}

function answerOf(job: Job, { output, question, unanswered }: Outcome): Artifact[] {
  if (question !== undefined || unanswered) return [];
  const { result: text, ...rest } = output;
  const part =
    typeof text === "string" && Object.keys(rest).length === 0
      ? { text, mediaType: "text/plain" }
      : { data: output, mediaType: "application/json" };
  return [artifactOf(job, "result", "result", part)];
}

/** The daemon writes them to a private folder that is gone at once, so none takes effect. */
async function filesOf(control: Control, job: Job, changes: Change[]): Promise<Artifact[]> {
  await using out = await mkdtempDisposable(join(tmpdir(), "skapi-a2a-"));
  if (changes.some(({ change }) => change !== "deleted"))
    await applyJob(control, { job: job.job, out: out.path, yes: true }).catch((error: unknown) => {
      // The answer and the diff are paid for, whatever keeps these files from being written.
      if (errorInfo(error).code === "DAEMON_DOWN") throw error;
    });
  const artifacts: Artifact[] = [];
  let room = MOST_FILE_BYTES;
  for (const { path, change, caution } of changes) {
    const file = join(out.path, path);
    const { size = Infinity } = (await stat(file).catch(() => undefined)) ?? {};
    let part: object = { data: { path, change } };
    const more = { change, ...(caution && { caution }) };
    if (change !== "deleted" && size <= room) {
      room -= size;
      const bytes = await readFile(file);
      const isText = isUtf8(bytes) && !bytes.includes(0);
      const mediaType = isText ? "text/plain" : "application/octet-stream";
      part = { raw: bytes.toString("base64"), filename: path, mediaType };
    } else if (change !== "deleted") {
      part = { data: { path, change, saveWith: `skapi jobs apply ${job.job} --out DIR` } };
    }
    artifacts.push(artifactOf(job, `file:${path}`, path, part, more));
  }
  return artifacts;
}

export async function artifactsOf(control: Control, job: Job): Promise<Artifact[]> {
  if (job.state !== "done") return [];
  const outcome = await control("jobs/wait", { job: job.job });
  if (!outcome.changes?.length) return answerOf(job, outcome);
  const { changes } = await control("jobs/diff", { job: job.job });
  const text = changes.map(({ patch }) => patch).join("");
  return [
    ...answerOf(job, outcome),
    artifactOf(job, "diff", "changes.diff", { text, mediaType: "text/x-diff" }),
    ...(await filesOf(control, job, outcome.changes)),
  ];
}

/** An artifact's one part in pieces, to be joined in order. Data cannot be cut. */
export function* streamedPieces(part: Part): Generator<Part> {
  const { content } = part;
  if ((content?.$case !== "text" && content?.$case !== "raw") || content.value.length <= CHUNK)
    return yield part;
  for (let [from, to] = [0, CHUNK]; from < content.value.length; [from, to] = [to, to + CHUNK]) {
    if (content.$case === "raw") {
      yield { ...part, content: { $case: "raw", value: content.value.subarray(from, to) } };
    } else {
      // Not between the halves of a character.
      if ((content.value.codePointAt(to - 1) ?? 0) > 0xffff) to++;
      yield { ...part, content: { $case: "text", value: content.value.slice(from, to) } };
    }
  }
}
