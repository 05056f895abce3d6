import { SECOND } from "@skapi/protocol/units";
import { within } from "../deadline.ts";
import { isCutover } from "./errors.ts";
import type { NodeCalls } from "./node-calls.ts";
import { protoMessage } from "./proto.ts";

const TIMEOUT = 2 * SECOND;

/**
 * The node's refusal, if it has closed. The SDK drops the reason for which a stream or a write was
 * refused, so this asks the node itself, with a write of no messages.
 */
export function cutoverRefusal(node: NodeCalls): Promise<unknown> {
  return within(TIMEOUT, node.call("SendGroupMessages", protoMessage())).catch((error: unknown) =>
    isCutover(error) ? error : undefined,
  );
}
