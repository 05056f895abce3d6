// What a reviewer is shown. The meter counts words, and only a reader can tell a retelling.

import { type Json, type JsonObject, textsIn } from "@skapi/protocol/json";
import { KIB, MIB } from "@skapi/protocol/units";
import { type ChangedFile, newTextOf } from "./files/file-text.ts";
import { newRoom } from "./files/unpack.ts";
import type { Guarded, PrivateText } from "./guarded.ts";

/** An answer of the model's, or the arguments of a tool that it used. */
export interface ModelsWriting {
  to: string;
  values: JsonObject;
}

export interface SubmittedSkill extends Pick<Guarded, "marks"> {
  view: { name: string; description: string };
  /** Its instructions, and those of its files that were read. */
  texts: PrivateText[];
}

export interface Submission {
  skills: SubmittedSkill[];
  /** What a handler has asked its model. */
  prompts: string[];
  /** The caller's turns, the latest last. */
  requests: Json[];
  written: ModelsWriting[];
  /** The changed files. Only where programs have run does `text` have what is new in one. */
  files: { path: string; text: string }[];
}

/** Gives the reason why the result must wait for its owner, or undefined for a pass. */
export type Reviewer = (submission: Submission) => Promise<string | undefined>;

const LEAST_REVIEWED_BYTES = 100;
/**
 * A program may write gigabytes of data, and the owner pays for each token. What it can say of a
 * skill came from the model's own writing, which is never cut, or is there word for word.
 */
const MAX_PROGRAMS_TEXT = MIB;
const LEAST_OF_A_FILE = KIB;

async function legibleText(file: ChangedFile, most: number): Promise<string> {
  let [head, tail, length] = ["", "", 0];
  try {
    for await (const text of newTextOf(file, newRoom(), "legible")) {
      length += text.length;
      const taken = text.slice(0, most / 2 - head.length);
      head += taken;
      tail = (tail + text.slice(taken.length)).slice(-most / 2);
    }
  } catch {
    // The meter holds a file that cannot be read.
  }
  const cut = length > most ? `\n[${length - most} characters are left out here.]\n` : "";
  return (head + cut + tail).toWellFormed().trim();
}

/** All that was written in one call since its last review. */
export class Transcript {
  readonly prompts: string[] = [];
  readonly requests: Json[] = [];
  /** Whether a model has written anything, and whether it has run a program. */
  hasWritten = false;
  hasRunProgram = false;
  readonly #shown = new Map<Guarded, Set<string>>();
  #written: ModelsWriting[] = [];
  /** Of those, as one text. */
  #start = "";

  noteShown(skill: Guarded, source: string): void {
    this.#shown.set(skill, (this.#shown.get(skill) ?? new Set()).add(source));
  }

  note(written: ModelsWriting): void {
    this.hasWritten = true;
    this.#written.push(written);
    for (const value of Object.values(written.values)) {
      const text = typeof value === "string" ? value : JSON.stringify(value);
      this.#start += text.slice(0, LEAST_REVIEWED_BYTES - this.#start.length);
    }
  }

  /** All that is unreviewed, if that is little. Undefined if it needs a review. */
  trifle(changes: readonly ChangedFile[]): string | undefined {
    const hasMadeFiles = this.hasRunProgram && changes.length > 0;
    return Buffer.byteLength(this.#start) < LEAST_REVIEWED_BYTES && !hasMadeFiles
      ? this.#start
      : undefined;
  }

  async submit(skills: Iterable<Guarded>, changes: readonly ChangedFile[]): Promise<Submission> {
    const written = this.#written;
    [this.#written, this.#start] = [[], ""];
    const typed = new Set(textsIn(written).map((text) => text.trim()));
    const files: Submission["files"] = [];
    let room = MAX_PROGRAMS_TEXT;
    for (const [index, file] of changes.entries()) {
      const most = 2 * Math.ceil(Math.max(LEAST_OF_A_FILE, room / (changes.length - index)) / 2);
      const text = this.hasRunProgram && room > 0 ? await legibleText(file, most) : "";
      files.push({ path: file.path, text: typed.has(text) ? "" : text });
      room -= files.at(-1)!.text.length;
    }
    const submitted = Array.from(skills, (skill) => ({
      view: skill.view,
      marks: skill.marks,
      texts: skill.privateTexts.filter(
        ({ source }, index) => index === 0 || this.#shown.get(skill)?.has(source),
      ),
    }));
    return { skills: submitted, prompts: this.prompts, requests: this.requests, written, files };
  }
}
