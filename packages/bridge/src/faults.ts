import { relayDir } from "@skapi/host/processes/local-relay";
import { relayLogPath } from "@skapi/host/processes/relay-folder";
import { messageOf, SkapiError } from "@skapi/protocol/errors";
import { isHosted, type NetworkFaultKind } from "@skapi/protocol/network";

const REINSTALL =
  "Register a fresh installation with: skapi stop && skapi identity reinstall && skapi serve --detach";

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
  const fix =
    network === "local"
      ? "skapi replaces an embedded relay that has ended or is stuck. If this lasts over two minutes, run: skapi stop && skapi serve --detach"
      : "Check this machine's connection and that the node is up, then try again.";
  return new NetworkFault(
    "down",
    `Cannot reach the XMTP network (${network}): ${messageOf(cause)}. ${fix}`,
    cause,
  );
}

export function writesRefused(network: string): NetworkFault {
  const fix =
    network === "local"
      ? `Its disk may be full or read-only. The cause is in ${relayLogPath(relayDir())}.`
      : "Tell its operator, whose disk may be full.";
  return new NetworkFault(
    "down",
    `The XMTP network (${network}) answers, but takes no messages. ${fix} skapi keeps trying, so then see: skapi status`,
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
    `The network no longer knows this installation: it was revoked, or the node lost its data. ${REINSTALL}`,
  );
}

export function noAgent(homeDir: string): SkapiError {
  return new SkapiError(
    "NOT_FOUND",
    `There is no agent in ${homeDir}. Start one with: skapi serve`,
  );
}
