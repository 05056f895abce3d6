import type { Config } from "@skapi/host/home/config-schema";
import type { BridgeLink } from "./shared/link/bridge-link.ts";
import { Hosting, type HostingParts } from "./owner/files/hosting.ts";
import { JobChanges } from "./caller/files/job-changes.ts";
import { Packer } from "./caller/files/packing.ts";
import { Stores } from "./shared/files/stores.ts";
import { Transfers } from "./shared/files/transfers.ts";

interface WorkspacesParts extends Pick<HostingParts, "storedChanges"> {
  home: string;
  config: Pick<Config, "limits" | "retention">;
  link: Pick<BridgeLink, "send" | "carry" | "mayBeArriving">;
  hasJob: (id: string) => boolean;
  onManyFiles?: (() => void) | undefined;
}

/** All that a core does with files: `hosting` as an owner, `packer` and `changes` as a caller. */
export class Workspaces {
  readonly stores: Stores;
  readonly transfers: Transfers;
  readonly hosting: Hosting;
  readonly packer: Packer;
  readonly changes: JobChanges;
  readonly #hasJob: WorkspacesParts["hasJob"];
  #pruning: Promise<void> | undefined;

  constructor({ home, config, link, storedChanges, hasJob, onManyFiles }: WorkspacesParts) {
    const stores = (this.stores = new Stores(home, config));
    const transfers = (this.transfers = new Transfers(link));
    this.hosting = new Hosting({ config, stores, transfers, storedChanges });
    this.changes = new JobChanges(stores);
    this.packer = new Packer(stores, this.changes, onManyFiles);
    this.#hasJob = hasJob;
  }

  prune(now: number, settled: number): void {
    this.hosting.prune(now);
    this.packer.prune(now);
    // The stores come last, so that at a start the unfinished jobs have taken hold of their files.
    this.#pruning ??= this.changes
      .prune(this.#hasJob)
      .then(() => this.stores.prune(now, settled))
      .catch(console.error)
      .finally(() => (this.#pruning = undefined));
  }

  purge(peer: string): Promise<void> {
    this.hosting.forget(peer);
    return this.stores.purge(peer);
  }

  async close(): Promise<void> {
    this.transfers.close();
    this.hosting.prune(Infinity);
    await this.#pruning;
  }
}
