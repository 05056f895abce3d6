import { type ClientHttp2Session, type ClientHttp2Stream, connect } from "node:http2";
import type { NodeAccess } from "@skapi/bridge/connection";
import { openTunnel } from "@skapi/bridge/door/tunnel";
import type { Account } from "@skapi/bridge/identity-file";
import { newAccount } from "@skapi/bridge/xmtp/wallet";
import { guestRoot, guestSecret } from "@skapi/protocol/door";
import { joinedBy, type NetworkLink, parseKey, readLink } from "@skapi/protocol/network";
import { IDENTITY_API } from "@skapi/relay/identity-api";
import { MLS_API } from "@skapi/relay/mls-api";

const PREFIX_BYTES = 5;

export interface CallResult {
  /** The gRPC status, or undefined if the call was cut off. */
  status: number | undefined;
  message: string;
  reply: Buffer;
}

/** The key that the owner's invite of this number would carry. */
export function guestOf(ownerLink: string, number: number): NetworkLink {
  const { network, key = "" } = readLink(ownerLink);
  const { owner, secret = "" } = parseKey(key) ?? {};
  const guest = number.toString(16).padStart(12, "0");
  return { network, key: `${owner}.${guest}.${guestSecret(guestRoot(secret), guest)}` };
}

/** MLS framing around `bytes` of content, in the conversation `group`. */
export function groupMessage(group: Buffer, bytes: number = 16): Buffer {
  const content = Buffer.alloc(bytes, crypto.randomUUID());
  return Buffer.concat([
    Buffer.of(0, 1, 0, 2, group.length),
    group,
    Buffer.alloc(8),
    Buffer.of(1),
    content,
  ]);
}

/** Has a key to a public relay, and makes whatever gRPC call it is told to. */
export class DoorClient implements Disposable {
  readonly account: Account;
  readonly passage: NodeAccess;
  readonly #session: ClientHttp2Session;

  private constructor(account: Account, passage: NodeAccess) {
    this.account = account;
    this.passage = passage;
    this.#session = connect(passage.url).on("error", () => {});
  }

  static async open(link: NetworkLink, account: Account = newAccount()): Promise<DoorClient> {
    return new DoorClient(account, await openTunnel(joinedBy(link), account, () => {}));
  }

  /** Sends a request and leaves the answer to the caller, as for a subscription. */
  begin(name: string, request: Uint8Array): ClientHttp2Stream {
    const prefix = Buffer.alloc(PREFIX_BYTES);
    prefix.writeUInt32BE(request.length, 1);
    const stream = this.#session.request({
      ":method": "POST",
      ":path": `${/Identity|Inbox/.test(name) ? IDENTITY_API : MLS_API}/${name}`,
      "content-type": "application/grpc",
      "x-app-version": this.passage.pass,
    });
    return stream.on("error", () => {}).end(Buffer.concat([prefix, request]));
  }

  /** A subscription that is accepted is ended at once, and counts as a success. */
  call(name: string, request: Uint8Array): Promise<CallResult> {
    const stream = this.begin(name, request);
    const chunks: Buffer[] = [];
    let ending: Record<string, unknown> = {};
    stream.on("data", (chunk: Buffer) => chunks.push(chunk));
    stream.once("trailers", (trailers) => (ending = trailers));
    stream.once("response", (headers) => {
      ending = headers;
      if (!name.startsWith("Subscribe") || "grpc-status" in headers) return;
      ending = { "grpc-status": 0 };
      stream.destroy();
    });
    return new Promise((resolve) => {
      stream.once("close", () =>
        resolve({
          status: "grpc-status" in ending ? Number(ending["grpc-status"]) : undefined,
          message: decodeURI(`${ending["grpc-message"] as string}`),
          reply: Buffer.concat(chunks).subarray(PREFIX_BYTES),
        }),
      );
    });
  }

  [Symbol.dispose](): void {
    this.#session.destroy();
    this.passage.close();
  }
}
