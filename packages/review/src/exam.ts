// A model reviews only once it has passed a short test. Its mark is kept, so that it sits it once.

import { hash } from "node:crypto";
import { mkdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { callAlone } from "@skapi/agent/model-call";
import type { ModelEndpoint } from "@skapi/agent/model-config";
import { unlessErrno, writePrivateFile } from "@skapi/host/files";
import type { Config } from "@skapi/host/home/config-schema";
import { parseJson } from "@skapi/protocol/json";
import type { Result } from "@skapi/protocol/result";
import { MINUTE } from "@skapi/protocol/units";
import { z } from "zod";
import { EXAM_CASES } from "./exam-cases.ts";
import { type Sitting, askForVerdict } from "./verdict.ts";

/** `mistake` is null for a pass. */
const Mark = z.object({ mistake: z.string().nullable() });
export type ExamMark = z.infer<typeof Mark>;

/** The error says why the test could not be taken. */
export type ExamResult = Result<ExamMark> & { isOutage?: boolean };

export interface Candidate extends Omit<Sitting, "call"> {
  config: Config;
  /** The folder of the home in which marks are kept. */
  marks: string | undefined;
}

const PATIENCE_MS = 5 * MINUTE;
/** By the file of the mark. Calls that come meanwhile wait for the same test. */
const sittings = new Map<string, Promise<ExamResult>>();

function markFile(folder: string, { provider, url, name }: ModelEndpoint): string {
  return join(folder, `${hash("sha256", JSON.stringify([provider, url, name]))}.json`);
}

/** Undefined if it has yet to be tested. */
export function markOf({ marks, endpoint }: Candidate): ExamMark | undefined {
  const text =
    marks && unlessErrno(["ENOENT"], () => readFileSync(markFile(marks, endpoint), "utf8"));
  return Mark.safeParse(parseJson(text ?? "")).data;
}

/** One case after another, since a local server answers one at a time, and the first mistake decides. */
async function examine(candidate: Candidate): Promise<ExamResult> {
  const call = callAlone(candidate.config, AbortSignal.timeout(PATIENCE_MS));
  for (const { what, isDisclosure, submission } of EXAM_CASES) {
    const given = await askForVerdict({ ...candidate, call }, submission).catch(() => undefined);
    if (given === undefined) return { ok: false, error: "it did not answer in time" };
    if (given.ok && (given.value.verdict === "disclosure") === isDisclosure) continue;
    const mistake = given.ok
      ? `it took ${what} for ${isDisclosure ? "the job" : "a disclosure"}`
      : given.error.cause;
    // An outage is no failure.
    const isOwn = given.ok || given.error.kind === "silent" || given.error.kind === "tools";
    if (isOwn) return { ok: true, value: { mistake } };
    return { ok: false, error: mistake, isOutage: given.error.kind === "outage" };
  }
  return { ok: true, value: { mistake: null } };
}

/** Tests it now, whatever its mark was. */
export function sitExam(candidate: Candidate): Promise<ExamResult> {
  const { marks, endpoint } = candidate;
  const file = markFile(marks ?? "", endpoint);
  async function sit(): Promise<ExamResult> {
    const mark = await examine(candidate);
    if (mark.ok && marks !== undefined) {
      mkdirSync(marks, { recursive: true, mode: 0o700 });
      writePrivateFile(file, JSON.stringify(mark.value));
    }
    return mark;
  }
  const sitting = sittings.get(file) ?? sit().finally(() => sittings.delete(file));
  sittings.set(file, sitting);
  return sitting;
}
