// What a search looks through, and which of its files the globs and the type pick.

import { mkdirSync, mkdtempSync, writeFileSync } from "node:fs";
import { rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { pace } from "@skapi/host/pace";
import { globOption } from "./globs.ts";
import { pickedFiles, type Searching } from "./ripgrep.ts";

export interface SearchedTree {
  /** A real folder. */
  dir: string;
  /** The one file in it that was asked for. No glob applies to that. */
  only?: string | undefined;
  /** Given if some of it is closed. No other file is then opened. */
  mayRead?: ((name: string) => boolean) | undefined;
  /** A file's name as the model is to write it. */
  shown: (name: string) => string;
}

export interface FileChoice {
  globs: string[];
  type?: string | undefined;
}

/** A folder for texts that are on no disk as the model is shown them. It is made on first use. */
export class Copies implements AsyncDisposable {
  readonly #parent: string;
  #dir: string | undefined;

  constructor(parent = tmpdir()) {
    this.#parent = parent;
  }

  pathOf(name: string): string {
    if (this.#dir === undefined) {
      mkdirSync(this.#parent, { recursive: true, mode: 0o700 });
      this.#dir = mkdtempSync(join(this.#parent, "skapi-search-"));
    }
    return join(this.#dir, name);
  }

  add(name: string, content: string | Uint8Array): string {
    const path = this.pathOf(name);
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, content);
    return path;
  }

  async [Symbol.asyncDispose](): Promise<void> {
    if (this.#dir !== undefined) await rm(this.#dir, { recursive: true, force: true });
  }
}

/** `sieve` has options that make ripgrep leave out files by what is in them. It may go unused. */
export async function filesOf(
  searching: Searching,
  { only, mayRead }: SearchedTree,
  { globs, type }: FileChoice,
  sieve?: readonly string[],
): Promise<string[]> {
  if (only !== undefined) return [only];
  const byType = type === undefined ? [] : [`--type=${type}`];
  // The last glob that matches wins, so those that leave files out go last.
  const byGlob = globs
    .toSorted((a, b) => Number(a.startsWith("!")) - Number(b.startsWith("!")))
    .map(globOption);
  const mode = sieve && !mayRead ? sieve : ["--files"];
  let names = await pickedFiles(searching, [...mode, ...byGlob, ...byType]);
  // To ripgrep, a file that a glob picks need not have the type.
  if (byType.length > 0 && byGlob.length > 0) {
    const typed = new Set(await pickedFiles(searching, ["--files", ...byType]));
    names = names.filter((name) => typed.has(name));
  }
  if (mayRead === undefined) return names;
  const open: string[] = [];
  for (const name of names) {
    searching.signal.throwIfAborted();
    if (mayRead(name)) open.push(name);
    await pace();
  }
  return open;
}
