import { messageOf, SkapiError } from "@skapi/protocol/errors";
import { lostDatabase, networkClosed, networkDown, quotaSpent } from "../faults.ts";

/** Whether it is what xmtp-node-go answers to writes and to streams after its cutover. */
export function isCutover(error: unknown): boolean {
  return /XMTP V3 (streaming )?is no longer available/.test(messageOf(error));
}

/** The SDK's errors are only text. What is not about this machine is put down to the network. */
export function explainSdkError(network: string, error: unknown): SkapiError {
  if (error instanceof SkapiError) return error;
  const text = messageOf(error);
  if (/disk is full|disk I\/O error|No space left|readonly database/i.test(text)) {
    return new SkapiError(
      "STORAGE",
      "Cannot write the XMTP database. Check for a full disk; what was stored is kept.",
      { cause: error },
    );
  }
  if (/image is malformed|not a database/i.test(text)) {
    return lostDatabase(`for ${network}`, "is damaged");
  }
  if (text.includes("inbox log is full")) {
    return new SkapiError(
      "IDENTITY",
      "This inbox has used all of the 256 changes that XMTP allows it. Start anew in another home.",
    );
  }
  if (isCutover(error)) return networkClosed(network, error);
  if (text.includes("exceeds rate limit")) return quotaSpent(network, error);
  return networkDown(network, error);
}
