import { messageOf, SkapiError } from "@skapi/protocol/errors";
import { isQuotaSpent } from "./quota.ts";

const REINSTALL = "Register a fresh installation with: skapi identity reinstall";

/** `network` is as the user gave it: `local`, `dev`, `production` or a URL. */
export function networkDown(network: string, cause: unknown): SkapiError {
  return new SkapiError(
    "NETWORK_DOWN",
    `Cannot reach the XMTP network (${network}): ${messageOf(cause)}. ` +
      "Check this machine's connection and that the node is up, then try again.",
    { cause },
  );
}

export function lostDatabase(path: string, state: string): SkapiError {
  const message = `The XMTP database ${path} ${state}. Your identity, peers and records are safe.`;
  return new SkapiError("IDENTITY", `${message} ${REINSTALL}`);
}

export function notRegistered(): SkapiError {
  return new SkapiError(
    "IDENTITY",
    "The network no longer knows this installation: it was revoked, or the node lost its data. " +
      `Stop skapi. ${REINSTALL}`,
  );
}

export function noAgent(homeDir: string): SkapiError {
  return new SkapiError(
    "NOT_FOUND",
    `There is no agent in ${homeDir}. Start one with: skapi serve`,
  );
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
  if (/image is malformed|not a database/i.test(text)) return lostDatabase("xmtp.db", "is damaged");
  if (text.includes("inbox log is full")) {
    return new SkapiError(
      "IDENTITY",
      "This inbox has used all of the 256 changes that XMTP allows it. Start anew in another home.",
    );
  }
  if (isQuotaSpent(error)) {
    return new SkapiError(
      "NETWORK_DOWN",
      `The XMTP network (${network}) is refusing this machine's requests, as it does once its ` +
        "quota is spent. That returns after a minute of silence: try again in two minutes.",
      { cause: error },
    );
  }
  return networkDown(network, error);
}
