import type { RunPlan } from "@skapi/at-caller/run-plan";
import type { LogEntry } from "@skapi/protocol/control/records";
import type { LeftOut, SentHistory, Transfer } from "@skapi/protocol/control/workspaces";
import { isPastLimits, type Listed, type WorkspaceOffer } from "@skapi/protocol/wire/files";
import type { OwnFolders } from "@skapi/workspace/base";
import type { Blobs } from "@skapi/workspace/blobs";
import { changesFrom, withChanges } from "@skapi/workspace/changes";
import type { CommitSpan } from "@skapi/workspace/commits";
import { fetchFiles, fetchList, type PieceSource } from "@skapi/workspace/fetch";
import { keepHistory } from "@skapi/workspace/history";
import {
  BadFiles,
  checkPaths,
  differenceOf,
  type Manifest,
  NO_FILES,
  totalsOf,
  withDifference,
} from "@skapi/workspace/manifest";
import { Offer } from "@skapi/workspace/offer";
import type { Whereabouts } from "@skapi/workspace/whereabouts";
import type { KeptChanges } from "./job-changes.ts";
import { FilesLost } from "../../shared/files/transfers.ts";

/** What a restart needs to go on with a job's files. Stored as JSON. */
export interface FilesPlan {
  offer: WorkspaceOffer;
  place?: Whereabouts | undefined;
  /** The list that was read from the disk, if this job carries on from another's changes. */
  origin?: string | undefined;
  /** Where its history is read from, if the skill turns out to take one. */
  span?: CommitSpan | undefined;
  run?: RunPlan | undefined;
}

/** What is known only to the core that started the job. */
export interface Packed {
  lists: Map<string, Manifest>;
  leftOut: LeftOut[];
  logged: LogEntry["workspace"];
}

/** One job's files, from its start to its end. */
export class Parcel {
  readonly plan: FilesPlan;
  readonly packed: Packed | undefined;
  /** For the log, once it has been added. */
  history: SentHistory | undefined;
  onTransfer: (transfer: Transfer) => void = () => {};
  readonly #open: () => Promise<Blobs>;
  #blobs: Promise<Blobs> | undefined;
  #offer: Promise<Offer> | undefined;

  /** Most calls send no files and get none, and those never open a store. */
  constructor(plan: FilesPlan, open: () => Promise<Blobs>, packed?: Packed) {
    this.plan = plan;
    this.packed = packed;
    this.#open = open;
    if (this.hasFiles) this.blobs.catch(() => {});
  }

  get hasFiles(): boolean {
    return this.plan.offer.sent !== undefined;
  }

  get blobs(): Promise<Blobs> {
    return (this.#blobs ??= this.#open());
  }

  get sent(): Promise<Manifest> {
    return this.#manifest(this.plan.offer.sent?.list.digest);
  }

  get offer(): Promise<Offer> {
    const { sent, base, history } = this.plan.offer;
    const listed = [sent, base, history].filter((one) => one !== undefined);
    return (this.#offer ??= this.blobs.then(
      (blobs) => new Offer(blobs, listed, this.packed?.lists),
    ));
  }

  get lacksHistory(): boolean {
    return this.plan.span !== undefined && this.plan.offer.history === undefined;
  }

  /** Reads the commits, and offers them. What it leaves out joins the files that were. */
  async addHistory({ home, scratch }: OwnFolders): Promise<void> {
    const { plan } = this;
    const { offer, span, origin = offer.sent?.list.digest } = plan;
    const blobs = await this.blobs;
    const [sent, base] = [
      await this.#manifest(origin),
      await this.#manifest(offer.base?.list.digest),
    ];
    const around = {
      sent,
      changed: await this.#manifest(offer.sent?.list.digest),
      base,
      home,
      scratch,
      blobs,
    };
    const { files, branches, listed, leftOut } = await keepHistory(span!, around);
    this.packed?.leftOut.push(...leftOut);
    if (files === undefined) plan.span = undefined;
    else offer.history = { list: await blobs.addList(files), ...totalsOf(files) };
    [offer.branches, this.history, this.#offer] = [branches, listed, undefined];
  }

  dropHistory(): void {
    const { offer } = this.plan;
    offer.history = offer.branches = this.history = this.#offer = undefined;
  }

  /** Fetches the owner's changes, once they are seen to be safe. */
  async collect(listed: Listed, source: PieceSource): Promise<KeptChanges> {
    const { place, offer, span, origin = offer.sent?.list.digest } = this.plan;
    if (isPastLimits(listed)) throw new BadFiles("changes that are past the limits");
    const blobs = await this.blobs;
    const sent = await this.#manifest(offer.sent?.list.digest);
    const difference = await fetchList(blobs, source, { ...listed, difference: undefined });
    const isNew = (path: string): boolean => !sent.has(path);
    if (difference.entries().some(([path, entry]) => entry === null && isNew(path)))
      throw new BadFiles("the deletion of a file that it was not sent");
    const result = withDifference(sent, difference);
    if (difference.keys().some(isNew)) await checkPaths(result);
    await fetchFiles(blobs, source, listed, difference);

    const onDisk = await this.#manifest(origin);
    const changes = changesFrom(onDisk, differenceOf(onDisk, result));
    return { place, origin, base: offer.base?.list.digest, span, unsent: offer.unsent, changes };
  }

  async withChanges({ origin, changes }: KeptChanges): Promise<Manifest> {
    return withChanges(await this.#manifest(origin), changes);
  }

  close(): void {
    void this.#blobs?.then(
      (blobs) => blobs.close(),
      () => {},
    );
  }

  async #manifest(digest: string | undefined): Promise<Manifest> {
    if (digest === undefined) return NO_FILES;
    const list = this.packed?.lists.get(digest) ?? (await (await this.blobs).readList(digest));
    if (list === undefined) throw new FilesLost();
    return list as Manifest;
  }
}
