// The URLs that a job has been given. A model could put anything in a URL of its own making, so
// `WebFetch` takes only these.

import { hash } from "node:crypto";
import { setImmediate } from "node:timers/promises";
import { newTextOf } from "@skapi/guard/files/file-text";
import { newRoom } from "@skapi/guard/files/unpack";
import { type Json, textsIn } from "@skapi/protocol/json";
import type { Skill } from "@skapi/skill/skill";
import type { LinkNote } from "../journal/entry.ts";
import { MAX_URL_LENGTH, rootPathsIn, urlsIn, urlsMeantIn } from "./urls-in.ts";

export const MAX_FETCHES = 50;
/** It bounds what a job keeps in memory and in its journal. */
const MAX_LINKS = 65_536;
/** They are found without a pause, so a request that is all URLs must not hold up the core. */
const MOST_IN_REQUEST = 5000;
/** What any site may have, with no link to it. */
export const USUAL_PATHS = ["/", "/robots.txt", "/sitemap.xml", "/llms.txt"];

type Kind = LinkNote[0];

interface Sources {
  /** The skills that have run so far. */
  ran: ReadonlySet<Skill>;
  /** Where the caller's files are, as it sent them. */
  sent: readonly string[];
  signal: AbortSignal;
}

const inSkills = new WeakMap<Skill, { urls: Set<string>; paths: Set<string> }>();

function digestOf(value: string): string {
  return hash("sha256", value, "base64url").slice(0, 22);
}

/** A site is the same by either scheme, and with or without `www.`. */
function siteOf({ host }: URL): string {
  return host.replace(/^www\./, "");
}

function namedBy(skill: Skill): { urls: Set<string>; paths: Set<string> } {
  let named = inSkills.get(skill);
  if (named === undefined) {
    const texts = [skill.source, ...skill.privateTexts.map(({ text }) => text)];
    const urls = new Set(texts.flatMap((text) => urlsIn(text)).map(({ href }) => href));
    inSkills.set(skill, (named = { urls, paths: new Set(texts.flatMap(rootPathsIn)) }));
  }
  return named;
}

/** In pieces that end between words. What cannot be read has no URL. */
async function* piecesOfFiles(files: readonly string[]): AsyncGenerator<string> {
  const room = newRoom();
  for (const file of new Set(files)) {
    let rest = "";
    try {
      for await (const chunk of newTextOf({ path: "", file, before: undefined }, room, "all")) {
        const text = rest + chunk;
        const end = Math.max(
          text.length - MAX_URL_LENGTH,
          ...[" ", "\n", '"'].map((mark) => text.lastIndexOf(mark) + 1),
        );
        yield text.slice(0, end);
        rest = text.slice(end);
      }
    } catch {
      continue;
    }
  }
}

export class JobLinks {
  readonly #sources: Sources;
  readonly #known: Record<Kind, Set<string>> = {
    link: new Set(),
    site: new Set(),
    composed: new Set(),
    fetch: new Set(),
  };
  #notes: LinkNote[] = [];
  #inFiles: Promise<Set<string>> | undefined;

  constructor(sources: Sources) {
    this.#sources = sources;
  }

  /** What the caller wrote. A nested skill's input is not that. */
  addRequest(said: Json): void {
    for (const url of urlsMeantIn(textsIn(said).join("\n"), MOST_IN_REQUEST)) {
      this.#add("link", url.href);
      this.#add("site", siteOf(url));
    }
  }

  /** What a model is shown of a page. */
  addPage(text: string, url: URL): void {
    const usual = USUAL_PATHS.map((path) => new URL(path, url));
    for (const { href } of [url, ...usual, ...urlsIn(text, url)]) this.#add("link", href);
  }

  /** What a model is about to give a tool whose results are a source. */
  addArguments(given: unknown): void {
    // As JSON too, for the keys.
    const written = [...textsIn(given), JSON.stringify(given)].join("\n");
    for (const { href } of urlsMeantIn(written)) this.#add("composed", href);
  }

  /** A search repeats its query, and a notebook gives back a note. That makes no URL a given one. */
  addResult(text: string): void {
    const { composed } = this.#known;
    // Past this, what the model has written is no longer all known.
    if (composed.size >= MAX_LINKS) return;
    for (const { href } of urlsIn(text)) if (!this.#has("composed", href)) this.#add("link", href);
  }

  async includes(url: URL): Promise<boolean> {
    const { href, origin } = url;
    if (this.#has("link", href)) return true;
    const named = Array.from(this.#sources.ran, namedBy);
    if (named.some(({ urls }) => urls.has(href))) return true;
    const path = href.slice(origin.length);
    const isNamedPath = USUAL_PATHS.includes(path) || named.some(({ paths }) => paths.has(path));
    if (isNamedPath && this.#has("site", siteOf(url))) return true;
    return (await (this.#inFiles ??= this.#readFiles())).has(digestOf(href));
  }

  /** False once the job has had all its fetches. A `use` that is taken up again counts once. */
  countFetch(use: string): boolean {
    if (this.#known.fetch.size < MAX_FETCHES) this.#add("fetch", use);
    return this.#has("fetch", use);
  }

  /** What it has learnt since it was last asked. */
  takeNotes(): LinkNote[] {
    return this.#notes.splice(0);
  }

  replay(notes: readonly LinkNote[]): void {
    for (const [kind, value] of notes) this.#known[kind].add(value);
  }

  #has(kind: Kind, value: string): boolean {
    return this.#known[kind].has(digestOf(value));
  }

  #add(kind: Kind, value: string): void {
    const [known, digest] = [this.#known[kind], digestOf(value)];
    if (known.has(digest) || known.size >= MAX_LINKS) return;
    known.add(digest);
    this.#notes.push([kind, digest]);
  }

  async #readFiles(): Promise<Set<string>> {
    const { sent, signal } = this.#sources;
    const digests = new Set<string>();
    for await (const text of piecesOfFiles(sent)) {
      for (const { href } of urlsIn(text)) digests.add(digestOf(href));
      if (signal.aborted || digests.size >= MAX_LINKS) break;
      await setImmediate();
    }
    return digests;
  }
}
