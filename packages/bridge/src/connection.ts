import type { Mark } from "@skapi/protocol/bridge-api";
import type { NetworkFault } from "./faults.ts";

/** All that the running bridge asks of XMTP. Only the files under `xmtp/` know the SDK. */
export interface Connection {
  /**
   * Resolves once the node holds the message, to how many writes it has refused of late. After a
   * rejection the message may still go out.
   */
  send(peer: string, text: string, attaches: boolean): Promise<number>;
  /** Fetches what the node holds for us. False when it had nothing new. */
  sync(): Promise<boolean>;
  /**
   * Fetched messages that were stored since `since` and that `isKnown` denies. Unless `thorough`,
   * it passes over a conversation whose newest few are all known.
   */
  unknownMessages(
    since: number,
    isKnown: (id: string) => boolean,
    thorough: boolean,
  ): AsyncIterable<XmtpMessage>;
  /**
   * Lets the SDK's copies go of what the inbox has now, and of all that was stored by `scannedAt`.
   * The stream cannot bring a message whose copy has gone.
   */
  forgetDelivered(scannedAt: number): void;
  lookup(peer: string): Promise<string | null>;
  /** Whether the node still knows this installation, and how many the inbox has. */
  standing(): Promise<{ registered: boolean; installations: number }>;
  /** Writes a message to no one and reads it back. Resolves to the node's time for it. */
  echo(): Promise<number>;
  /** Does nothing if the node has it. */
  leaveMark(mark: Mark): Promise<void>;
  close(): Promise<void>;
}

/** Text from the other member of a two-member conversation. */
export interface XmtpMessage {
  id: string;
  from: string;
  text: string;
}

export interface Listener {
  onMessage: (message: XmtpMessage) => void;
  /** First with those that the node has, before any message, and then with each new one. */
  onMarks: (marks: Mark[]) => void;
  /** The live stream is over, and will not come back by itself. */
  onEnd: (cause: unknown) => void;
  /** A public relay has refused a request, and says why. The connection stays open. */
  onRefused: (fault: NetworkFault) => void;
  /** More of a large request or reply has crossed the link. */
  onProgress: () => void;
  /** Again and again while a large message is slow to arrive. */
  onArriving: () => void;
}

/** `afterGap` unless it only renews a connection that was well. */
export type OpenConnection = (listener: Listener, afterGap: boolean) => Promise<Connection>;

/** How the SDK reaches a node. */
export interface NodeAccess {
  url: string;
  /** What each of its calls must give as its app's version. */
  pass?: string;
  /** Aborts, with the cause, once it can carry no more. */
  broken: AbortSignal;
  close(): void;
}
