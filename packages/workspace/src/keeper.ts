// The one way for a caller's file to become a copy that can be sent.

import { lstatSync } from "node:fs";
import { errnoOf } from "@skapi/host/files";
import { SkapiError } from "@skapi/protocol/errors";
import type { Content } from "@skapi/protocol/wire/files";
import { isAtRest, readChunks, stampOf } from "./content.ts";
import { SecretScreen } from "./secrets/screen.ts";
import { unreadable } from "./whereabouts.ts";

export type Kept =
  | { content: Content; secret?: undefined }
  | { content?: undefined; secret: string };

interface Reading {
  stamp: string | undefined;
  /** Undefined if it was held back. */
  content: Content | undefined;
  secret: string | undefined;
}

/** What each file held when it was last read. The next snapshot reads only what has changed. */
export type Readings = Map<string, Reading>;

/** The bytes of one file, at one time. */
export interface Version {
  key: string;
  /** Undefined if nothing would show that it has changed. */
  stamp: string | undefined;
  /** A `!` rule in `.skapiignore` asks for it, whatever it holds. */
  wanted: boolean;
}

export interface CopyStore {
  has(content: Content): boolean;
  add(chunks: Iterable<Buffer>): Promise<Content>;
}

class SecretFound extends Error {}

export class Keeper {
  readonly readings: Readings = new Map();
  readonly #blobs: CopyStore;
  readonly #earlier: Readings | undefined;

  constructor(blobs: CopyStore, earlier: Readings | undefined) {
    this.#blobs = blobs;
    this.#earlier = earlier;
  }

  /** Undefined if it has to be read. */
  recall({ key, stamp, wanted }: Version): Kept | undefined {
    const known = this.#earlier?.get(key);
    if (stamp === undefined || known?.stamp !== stamp) return undefined;
    const { content, secret } = known;
    this.readings.set(key, known);
    if (secret !== undefined && !wanted) return { secret };
    return content && this.#blobs.has(content) ? { content } : undefined;
  }

  /** `convert` gives what to keep in place of the file's own bytes. */
  async read(
    { key, stamp, wanted }: Version,
    source: string,
    convert = (chunks: Iterable<Buffer>): Iterable<Buffer> => chunks,
  ): Promise<Kept> {
    let screen: SecretScreen | undefined;
    function* screened(chunks: Iterable<Buffer>, size: number): Generator<Buffer> {
      for (const chunk of (screen = new SecretScreen(size)).watch(chunks)) {
        if (screen.finding !== undefined && !wanted) throw new SecretFound();
        yield chunk;
      }
    }
    try {
      const stats = lstatSync(source);
      if (!stats.isFile())
        throw new SkapiError("BAD_FILE", `${source} changed while it was read. Try again.`);
      if (key === source && !(isAtRest(stats) && stampOf(stats) === stamp)) stamp = undefined;
      const content = await this.#blobs.add(
        convert(screened(readChunks(source, stats), stats.size)),
      );
      this.readings.set(key, { stamp, content, secret: screen?.finding });
      return { content };
    } catch (error) {
      const secret = screen?.finding;
      if (error instanceof SecretFound && secret !== undefined) {
        this.readings.set(key, { stamp, content: undefined, secret });
        return { secret };
      }
      const ofSource = errnoOf(error) !== undefined && (error as { path?: string }).path === source;
      throw ofSource ? unreadable(source, error) : error;
    }
  }
}
