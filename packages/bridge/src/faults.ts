import { messageOf, SkapiError } from "@skapi/protocol/errors";
import { isHosted, type NetworkFaultKind } from "@skapi/protocol/network";

const REINSTALL = "Register a fresh installation with: skapi identity reinstall";

/** A network cannot be used, for a reason that lies outside this home. */
export class NetworkFault extends SkapiError {
  readonly kind: NetworkFaultKind;

  constructor(kind: NetworkFaultKind, message: string, cause?: unknown) {
    super("NETWORK_DOWN", message, { cause });
    this.kind = kind;
  }
}

export function faultKind(fault: unknown): NetworkFaultKind {
  if (fault instanceof NetworkFault) return fault.kind;
  return fault instanceof SkapiError && fault.code === "IDENTITY" ? "identity" : "storage";
}

export function networkDown(network: string, cause: unknown): NetworkFault {
  return new NetworkFault(
    "down",
    `Cannot reach the XMTP network (${network}): ${messageOf(cause)}. ` +
      "Check this machine's connection and that the node is up, then try again.",
    cause,
  );
}

export function networkClosed(network: string, cause: unknown): NetworkFault {
  return new NetworkFault(
    "closed",
    `The XMTP network ${network} has closed${isHosted(network) ? "" : " to this version of XMTP"}: ` +
      "it takes no more messages. Your identity, contacts and records are safe. Join a relay with " +
      `skapi network add <link>, send your clients new invites, then: skapi network remove ${network}`,
    cause,
  );
}

export function quotaSpent(network: string, cause: unknown): NetworkFault {
  return new NetworkFault(
    "quota",
    `The XMTP network (${network}) is refusing this machine's requests, as it does once its ` +
      "quota is spent. That returns after a minute of silence: try again in two minutes.",
    cause,
  );
}

export function notInstalled(network: string): SkapiError {
  return new SkapiError(
    "IDENTITY",
    `You are not registered on ${network}. Register with: skapi network add ${network}`,
  );
}

export function lostDatabase(path: string, state: string): SkapiError {
  const message = `The XMTP database ${path} ${state}. Your identity, contacts and records are safe.`;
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
