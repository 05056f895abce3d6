// What a reviewer is shown. The meter counts words, and only a reader can tell a retelling.

import { type Json, type JsonObject, textsIn } from "@skapi/protocol/json";
import { type ChangedFile, newTextOf } from "./files/file-text.ts";
import { newRoom } from "./files/unpack.ts";
import type { Guarded, PrivateText } from "./guarded.ts";
import { ShownTexts } from "./shown.ts";

/** An answer of the model's, or the arguments of a tool that it used. */
export interface ModelsWriting {
  to: string;
  values: JsonObject;
}

export interface SubmittedSkill extends Pick<Guarded, "marks"> {
  view: { name: string; description: string };
  /** Its instructions, and what of its files has reached a model. */
  texts: PrivateText[];
}

export interface Submission {
  skills: SubmittedSkill[];
  /** What a handler has asked its model, or a model its subagents. */
  prompts: string[];
  /** The caller's turns, the latest last. */
  requests: Json[];
  written: ModelsWriting[];
  /** The changed files. `text` has what is new in one, unless that can only be in `written`. */
  files: { path: string; text: string }[];
}

/** Gives the reason why the result must wait for its owner, or undefined for a pass. */
export type Reviewer = (submission: Submission) => Promise<string | undefined>;

const LEAST_REVIEWED_BYTES = 100;

/** It stops soon after `most` characters. */
async function legibleText(file: ChangedFile, most: number): Promise<string> {
  let all = "";
  try {
    for await (const text of newTextOf(file, newRoom(), "legible")) {
      all += text;
      if (all.length > most) return all;
    }
  } catch {
    // The meter holds a file that cannot be read.
  }
  return all.trim();
}

/** All that was written in one call since its last review. */
export class Transcript {
  readonly prompts: string[] = [];
  readonly requests: Json[] = [];
  /** Whether a model has written anything, and whether it has run a program. */
  hasWritten = false;
  hasRunProgram = false;
  /** Whether a model wrote in an earlier turn, so that all that a handler gives may be its words. */
  hasEarlierWords = false;
  readonly shown = new ShownTexts();
  #written: ModelsWriting[] = [];
  /** Of those, as one text. */
  #start = "";

  /** Whether the files may have words of a model's that are in none of these writings. */
  get #hasOtherWriter(): boolean {
    return this.hasRunProgram || this.hasEarlierWords;
  }

  note(written: ModelsWriting): void {
    this.hasWritten = true;
    this.#written.push(written);
    for (const value of Object.values(written.values)) {
      const text = typeof value === "string" ? value : JSON.stringify(value);
      this.#start += text.slice(0, LEAST_REVIEWED_BYTES - this.#start.length);
    }
  }

  /** Takes the first writings out, as a review does. */
  take(count = Infinity): ModelsWriting[] {
    const [taken, rest] = [this.#written.slice(0, count), this.#written.slice(count)];
    [this.#written, this.#start] = [[], ""];
    for (const written of rest) this.note(written);
    return taken;
  }

  /** All that is unreviewed, if that is little. Undefined if it needs a review. */
  trifle(changes: readonly ChangedFile[]): string | undefined {
    const hasMadeFiles = this.#hasOtherWriter && changes.length > 0;
    return Buffer.byteLength(this.#start) < LEAST_REVIEWED_BYTES && !hasMadeFiles
      ? this.#start
      : undefined;
  }

  /** Undefined if programs have written more than `room` characters, which nobody is to pay for. */
  async submit(
    skills: Iterable<Guarded>,
    changes: readonly ChangedFile[],
    room: number,
  ): Promise<Submission | undefined> {
    const written = this.take();
    const typed = new Set(textsIn(written).map((text) => text.trim()));
    const files: Submission["files"] = [];
    let left = room;
    for (const file of changes) {
      const text = this.#hasOtherWriter ? await legibleText(file, room) : "";
      files.push({ path: file.path, text: typed.has(text) ? "" : text });
      left -= files.at(-1)!.text.length;
      if (left < 0) return undefined;
    }
    const submitted = Array.from(skills, (skill) => ({
      view: skill.view,
      marks: skill.marks,
      texts: this.shown.of(skill),
    }));
    return { skills: submitted, prompts: this.prompts, requests: this.requests, written, files };
  }
}
