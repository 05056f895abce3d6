// A program that is ended, or gives up, often repeats its call. That must not buy a second job.

import { hash } from "node:crypto";
import type { Socket } from "node:net";
import { connectionsOfRequests } from "@skapi/host/loopback/server";
import type { Rejoin } from "@skapi/protocol/control/calls";
import { sortKeys } from "@skapi/protocol/json";
import { HOUR } from "@skapi/protocol/units";
import type { Tables } from "../../shared/store/store.ts";
import type { Parcel } from "../files/parcel.ts";

/** Digests of a call's words, and of its files' content. */
interface Likeness {
  words: string;
  files: string;
}

interface Alike {
  id: string;
  readAt: number | null;
  endedAt: number | null;
}

export class Rejoins {
  readonly #tables: Tables;
  /** The jobs whose starter has hung up on no request, with the connections that have asked after each. */
  readonly #attended = new Map<string, Set<Socket>>();

  constructor(tables: Tables) {
    this.#tables = tables;
  }

  /** The same for two calls with the same words, whose files have the same content. */
  likenessOf({ after }: Rejoin, words: unknown[], parcel?: Parcel): Likeness {
    const asked = "SELECT 1 FROM jobs WHERE id = ? AND remarks ->> 'question' IS NOT NULL";
    // A question is answered once. A second answer would be a new job, with its price.
    if (after !== undefined && this.#tables.get(asked, after))
      return { words: `answer to ${after}`, files: "" };
    const { sent, base } = parcel?.plan.offer ?? {};
    const files = [sent?.list.digest, base?.list.digest];
    const digest = (part: unknown): string => hash("sha256", JSON.stringify(part, sortKeys));
    return { words: digest([words, after]), files: digest(files) };
  }

  /** `isStalled` says of an open job that its starter has been told to come back later. */
  find(
    { words, files }: Likeness,
    { which, after, despiteFiles }: Rejoin,
    isStalled: (job: string) => boolean,
  ): string | undefined {
    const since = which === "recent" ? Date.now() - HOUR : Number.MAX_SAFE_INTEGER;
    // Nobody can follow up a turn that they have not read, so they are repeating it.
    const unread = this.#where("id = ? AND likeness IS NOT NULL AND read_at IS NULL", after ?? "");
    const same = this.#latest("likeness = ? AND files_likeness = ?", words, files);
    const alike = [...unread, ...same].filter(({ readAt }) => readAt === null || readAt > since);
    if (despiteFiles) {
      const others = this.#latest("likeness = ?", words);
      const isFresh = ({ endedAt }: Alike): boolean => (endedAt ?? Infinity) > Date.now() - HOUR;
      alike.unshift(...others.filter((job) => job.readAt === null && isFresh(job)));
    }
    const isLeft = (id: string): boolean => !this.#isAttended(id) || isStalled(id);
    const found = alike.find(({ id }) => which !== "abandoned" || isLeft(id))?.id;
    if (found !== undefined && which === "abandoned") this.#attended.set(found, new Set());
    return found;
  }

  add(job: string, { words, files }: Likeness, { which }: Rejoin): void {
    const sql = "UPDATE jobs SET likeness = ?, files_likeness = ? WHERE id = ?";
    this.#tables.run(sql, words, files, job);
    if (which === "abandoned") this.#attended.set(job, new Set());
  }

  /** `gone` aborts if a request about the job is closed before its answer. */
  watch(job: string, gone: AbortSignal): void {
    const connection = connectionsOfRequests.get(gone);
    if (connection) this.#attended.get(job)?.add(connection);
    if (gone.aborted) this.#attended.delete(job);
    else if (this.#attended.has(job))
      gone.addEventListener("abort", () => this.#attended.delete(job));
  }

  /** Gives a job's outcome to a request, and notes that it has been read. */
  async hand<Value>(job: string, outcome: Promise<Value>, gone: AbortSignal): Promise<Value> {
    const value = await outcome.finally(() => this.#attended.delete(job));
    const unread = "id = ? AND likeness IS NOT NULL AND read_at IS NULL";
    if (!gone.aborted)
      this.#tables.run(`UPDATE jobs SET read_at = ? WHERE ${unread}`, Date.now(), job);
    return value;
  }

  markUnread(job: string): void {
    this.#tables.run("UPDATE jobs SET read_at = NULL WHERE id = ?", job);
  }

  #isAttended(job: string): boolean {
    const connections = this.#attended.get(job);
    if (connections === undefined) return false;
    return connections.size === 0 || connections.values().some(({ destroyed }) => !destroyed);
  }

  /** A call whose question has been answered has come to the answer's job. */
  #latest(condition: string, ...values: string[]): Alike[] {
    return this.#where(condition, ...values).map(
      (job) => this.#latest("likeness = ?", `answer to ${job.id}`)[0] ?? job,
    );
  }

  #where(condition: string, ...values: string[]): Alike[] {
    return this.#tables.all<Alike>(
      `SELECT id, read_at AS readAt, finished_at AS endedAt FROM jobs
       WHERE ${condition} AND state NOT IN ('failed', 'cancelling') ORDER BY seq DESC`,
      ...values,
    );
  }
}
