import type { LogEntry } from "@skapi/protocol/control/records";
import type { LeftOut, Transfer } from "@skapi/protocol/control/workspaces";
import { isPastLimits, type Listed, type WorkspaceOffer } from "@skapi/protocol/wire/files";
import type { Blobs } from "@skapi/workspace/blobs";
import { changesFrom } from "@skapi/workspace/changes";
import { fetchFiles, fetchList, type PieceSource } from "@skapi/workspace/fetch";
import {
  BadFiles,
  checkPaths,
  differenceOf,
  type Manifest,
  NO_FILES,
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

  get offer(): Promise<Offer> {
    const listed = [this.plan.offer.sent, this.plan.offer.base].filter((one) => one !== undefined);
    return (this.#offer ??= this.blobs.then(
      (blobs) => new Offer(blobs, listed, this.packed?.lists),
    ));
  }

  /** Fetches the owner's changes, once they are seen to be safe. */
  async collect(listed: Listed, source: PieceSource): Promise<KeptChanges> {
    const { place, offer, origin = offer.sent?.list.digest } = this.plan;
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
    return { place, origin, base: offer.base?.list.digest, unsent: offer.unsent, changes };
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
