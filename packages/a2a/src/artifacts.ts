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
import { KIB, MIB, MINUTE } from "@skapi/protocol/units";
import { fromPeer } from "./task-status.ts";

/** A task is one JSON text, which both sides hold whole. */
const MOST_FILE_BYTES = 32 * MIB;
/** The SDK's client refuses an event of over 4 MiB, and JSON may spell a character in six bytes. */
const CHUNK = 512 * KIB;

/** By path. */
type FileParts = Map<string, object>;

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
async function filesOf(control: Control, job: string, changes: Change[]): Promise<FileParts> {
  const files: FileParts = new Map();
  const written = changes.filter(({ change }) => change !== "deleted");
  if (written.length === 0) return files;
  await using out = await mkdtempDisposable(join(tmpdir(), "skapi-a2a-"));
  await applyJob(control, { job, out: out.path, yes: true }).catch((error: unknown) => {
    // The answer and the diff are paid for, whatever keeps these files from being written.
    if (errorInfo(error).code === "DAEMON_DOWN") throw error;
  });
  let room = MOST_FILE_BYTES;
  for (const { path } of written) {
    const file = join(out.path, path);
    const { size = Infinity } = (await stat(file).catch(() => undefined)) ?? {};
    if (size > room) continue;
    room -= size;
    const bytes = await readFile(file);
    const isText = isUtf8(bytes) && !bytes.includes(0);
    const mediaType = isText ? "text/plain" : "application/octet-stream";
    files.set(path, { raw: bytes.toString("base64"), filename: path, mediaType });
  }
  return files;
}

export class Artifacts {
  readonly #control: Control;
  /** Kept a while, since a client may ask for its task again. A finished job's never change. */
  #last: { job: string; files: FileParts } | undefined;
  readonly #forget = setTimeout(() => (this.#last = undefined), MINUTE).unref();

  constructor(control: Control) {
    this.#control = control;
  }

  async of(job: Job): Promise<Artifact[]> {
    if (job.state !== "done") return [];
    const [control, id] = [this.#control, job.job];
    const outcome = await control("jobs/wait", { job: id });
    if (!outcome.changes?.length) return answerOf(job, outcome);
    const { changes } = await control("jobs/diff", { job: id });
    const text = changes.map(({ patch }) => patch).join("");
    const files = this.#last?.job === id ? this.#last.files : await filesOf(control, id, changes);
    // With none, their writing may have failed, and is tried again.
    if (files.size > 0) this.#last = { job: id, files };
    this.#forget.refresh();
    return [
      ...answerOf(job, outcome),
      artifactOf(job, "diff", "changes.diff", { text, mediaType: "text/x-diff" }),
      ...outcome.changes.map(({ path, change, caution }) => {
        const saving = change !== "deleted" && { saveWith: `skapi jobs apply ${id} --out DIR` };
        const part = files.get(path) ?? { data: { path, change, ...saving } };
        return artifactOf(job, `file:${path}`, path, part, { change, ...(caution && { caution }) });
      }),
    ];
  }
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
