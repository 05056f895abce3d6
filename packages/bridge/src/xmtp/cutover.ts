import { once } from "node:events";
import { connect, type IncomingHttpHeaders } from "node:http2";
import { SECOND } from "@skapi/protocol/units";
import type { NodeAccess } from "../connection.ts";
import { isCutover } from "./errors.ts";

const TIMEOUT = 2 * SECOND;
/** A gRPC request of no bytes, which is a write of no messages. */
const NOTHING = Buffer.alloc(5);

/**
 * The node's refusal, if it has closed. The SDK drops the reason for which a stream or a write was
 * refused, so this asks the node itself.
 */
export async function cutoverRefusal({ url, pass }: NodeAccess): Promise<Error | undefined> {
  const session = connect(url).on("error", () => {});
  try {
    const call = session.request({
      ":method": "POST",
      ":path": "/xmtp.mls.api.v1.MlsApi/SendGroupMessages",
      "content-type": "application/grpc",
      te: "trailers",
      "x-app-version": pass,
    });
    call.on("error", () => {}).end(NOTHING);
    const signal = AbortSignal.timeout(TIMEOUT);
    const [headers] = (await once(call, "response", { signal })) as [IncomingHttpHeaders];
    const refusal = new Error(decodeURIComponent(String(headers["grpc-message"])));
    return isCutover(refusal) ? refusal : undefined;
  } catch {
    return undefined;
  } finally {
    session.destroy();
  }
}
