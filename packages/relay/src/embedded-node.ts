import { join } from "node:path";
import { storageError } from "@skapi/host/home/database";
import { SettledTime } from "@skapi/host/home/settled-time";
import { HOUR } from "@skapi/protocol/units";
import { IDENTITY_API, identityCalls } from "./identity-api.ts";
import { MLS_API, mlsCalls } from "./mls-api.ts";
import { type Subscriber, SUBSCRIPTIONS, type XmtpNode } from "./node.ts";
import { RelayStore } from "./store.ts";
import { subscribe } from "./subscription.ts";
import { GrpcFailure, GRPC, type UnaryCalls } from "./wire.ts";

/** How often what is past its retention is looked for. */
export function expiryPeriod(retentionMs: number): number {
  return Math.min(HOUR, Math.ceil(retentionMs / 4));
}

/** The node that keeps its messages in `relay.db`. */
export class EmbeddedNode implements XmtpNode {
  readonly #path: string;
  readonly #store: RelayStore;
  readonly #calls = new Map<string, UnaryCalls[string]>();
  readonly #expiry: NodeJS.Timeout;

  constructor(dataDir: string, retentionMs: number) {
    this.#path = join(dataDir, "relay.db");
    const store = (this.#store = new RelayStore(this.#path));
    const services = { [IDENTITY_API]: identityCalls(store), [MLS_API]: mlsCalls(store) };
    for (const [service, calls] of Object.entries(services)) {
      for (const [name, call] of Object.entries(calls)) this.#calls.set(`${service}/${name}`, call);
    }

    const clock = new SettledTime(join(dataDir, "clock.json"));
    function expire(): void {
      const settled = clock.now();
      clock.save();
      try {
        store.forgetMessagesBefore(settled - retentionMs);
      } catch (error) {
        console.error("relay: cannot delete old messages:", error);
      }
    }
    this.#expiry = setInterval(expire, expiryPeriod(retentionMs));
    expire();
  }

  get unaryPaths(): Iterable<string> {
    return this.#calls.keys();
  }

  #explaining<Value>(work: () => Value): Value {
    try {
      return work();
    } catch (error) {
      if (error instanceof GrpcFailure) throw error;
      console.error(`relay: ${String(storageError(this.#path, error))}`);
      throw new GrpcFailure(GRPC.UNAVAILABLE, "the relay cannot use its database");
    }
  }

  answer(path: string, request: Buffer): Buffer {
    const call = this.#calls.get(path);
    if (call === undefined) throw new GrpcFailure(GRPC.UNIMPLEMENTED, "there is no such call");
    return this.#explaining(() => call(request));
  }

  subscribe(path: string, request: Buffer, subscriber: Subscriber): void {
    const log = SUBSCRIPTIONS.get(path);
    if (log === undefined) throw new GrpcFailure(GRPC.UNIMPLEMENTED, "there is no such call");
    this.#explaining(() => subscribe(this.#store, log, request, subscriber));
  }

  isHealthy(): boolean {
    try {
      this.#store.inboxOf("");
      return true;
    } catch {
      return false;
    }
  }

  close(): void {
    clearInterval(this.#expiry);
    this.#store.close();
  }
}
