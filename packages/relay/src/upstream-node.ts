import { Client, credentials, type ServiceError } from "@grpc/grpc-js";
import { MIB, SECOND } from "@skapi/protocol/units";
import { IDENTITY_API } from "./identity-api.ts";
import { MLS_API, SAFE_PAGE_ITEMS } from "./mls-api.ts";
import type { Subscriber, XmtpNode } from "./node.ts";
import { asIs, decode, GrpcFailure, encode, GRPC, type NodeQuery } from "./wire.ts";

const CALL_TIMEOUT = 60 * SECOND;
const HEALTH_TIMEOUT = 3 * SECOND;
const HEALTH_QUERY = encode("AddressQueries", { items: [{ address: `0x${"0".repeat(40)}` }] });

/** gRPC's own words for a lost connection name the node's address, which is not for clients. */
function failureOf({ code, details }: ServiceError): GrpcFailure {
  const isLost = Number(code) === GRPC.UNAVAILABLE && !details.includes("XMTP");
  return new GrpcFailure(code, isLost ? "the node behind the relay is unavailable" : details);
}

/** Another XMTP node, such as xmtp-node-go, reached over gRPC. */
export class UpstreamNode implements XmtpNode {
  readonly #client: Client;

  constructor(url: string) {
    const { hostname, port, protocol } = new URL(url);
    const isTls = protocol === "https:";
    this.#client = new Client(
      `${hostname}:${port || (isTls ? 443 : 80)}`,
      isTls ? credentials.createSsl() : credentials.createInsecure(),
      {
        "grpc.max_receive_message_length": 25 * MIB,
        "grpc.max_reconnect_backoff_ms": SECOND,
        "grpc.enable_channelz": 0,
        "grpc.enable_http_proxy": 0,
        "grpc.enable_retries": 0,
        "grpc-node.flow_control_window": 4 * MIB,
      },
    );
  }

  /** xmtp-node-go does not cut a page to fit, so a reader would never get past a large backlog. */
  answer(path: string, request: Buffer): Promise<Buffer> {
    return this.#ask(path, request, CALL_TIMEOUT).catch((failure: GrpcFailure) => {
      const isPage = path === `${MLS_API}/QueryGroupMessages`;
      if (!isPage || !failure.message.includes("larger than max")) throw failure;
      const { topic, paging } = decode("Query", request) as NodeQuery;
      const shorter = encode("Query", { topic, paging: { ...paging, limit: SAFE_PAGE_ITEMS } });
      return this.#ask(path, shorter, CALL_TIMEOUT);
    });
  }

  #ask(path: string, request: Buffer, timeoutMs: number): Promise<Buffer> {
    const options = { deadline: Date.now() + timeoutMs };
    return new Promise((resolve, reject) => {
      this.#client.makeUnaryRequest(path, asIs, asIs, request, options, (error, reply) =>
        error ? reject(failureOf(error)) : resolve(reply as Buffer),
      );
    });
  }

  subscribe(path: string, request: Buffer, { messages, onOpen }: Subscriber): void {
    const call = this.#client.makeServerStreamRequest(path, asIs, asIs, request);
    call.once("metadata", onOpen);
    call.on("error", (error: ServiceError) => messages.destroy(failureOf(error)));
    messages.once("close", () => call.cancel());
    call.pipe(messages);
  }

  isHealthy(): Promise<boolean> {
    return this.#ask(`${IDENTITY_API}/GetInboxIds`, HEALTH_QUERY, HEALTH_TIMEOUT).then(
      () => true,
      () => false,
    );
  }

  close(): void {
    this.#client.close();
  }
}
