import type { Writable } from "node:stream";
import { MLS_API } from "./mls-api.ts";

/** The streaming calls, by gRPC path, and the log that each reads. */
export const SUBSCRIPTIONS: ReadonlyMap<string, "group" | "welcome"> = new Map([
  [`${MLS_API}/SubscribeGroupMessages`, "group"],
  [`${MLS_API}/SubscribeWelcomeMessages`, "welcome"],
] as const);

export interface Subscriber {
  /** Takes one encoded message at each write. The subscription lasts until it closes. */
  messages: Writable;
  /** The client does not take its stream as open until it has the headers. */
  onOpen: () => void;
}

/** An XMTP node, as the door uses one. A failure that the client may see is a `GrpcFailure`. */
export interface XmtpNode {
  answer(path: string, request: Buffer): Buffer | Promise<Buffer>;
  /** Fails by throwing, or by destroying `messages`. */
  subscribe(path: string, request: Buffer, subscriber: Subscriber): void;
  isHealthy(): boolean | Promise<boolean>;
  close(): void;
}
