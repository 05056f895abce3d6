import type { IncomingMessage } from "node:http";
import { errnoOf } from "@skapi/host/files";
import { DOOR_HEADERS, DoorRefusal } from "@skapi/protocol/door";
import { messageOf } from "@skapi/protocol/errors";
import { isOwnerKey } from "@skapi/protocol/network";
import { NetworkFault } from "../faults.ts";

// Whatever answers at a relay's address chooses its own words, so none of them is repeated here.

const CERTIFICATE_CODES = /CERT|^UNABLE_TO_(VERIFY|GET_ISSUER)|^INVALID_(CA|PURPOSE)|^HOSTNAME/;
const NO_WEBSOCKET =
  "Its proxy must pass on the Upgrade and Connection headers, as config/nginx.conf shows.";

function keyFault(network: string, key: string, what: string): NetworkFault {
  const fix = isOwnerKey(key)
    ? "Ask its operator for a new link, then: skapi network add <link>"
    : "An invite's key ends when the invite is revoked or expires unused, or its client is removed. " +
      "Ask for a new invite, then: skapi connect <invite>";
  return new NetworkFault("key", `The relay ${network} ${what}. ${fix}`);
}

export function refusalFault(network: string, key: string, refusal: DoorRefusal): NetworkFault {
  const quota = (what: string, fix: string): NetworkFault =>
    new NetworkFault(
      "quota",
      `This key's quota of ${what} on the relay ${network} is spent. ${fix}`,
    );
  switch (refusal) {
    case "unknown-key":
      return keyFault(
        network,
        key,
        "does not know this key: it is wrong, for another relay, or newer than a backup that was restored",
      );
    case "revoked-key":
      return keyFault(network, key, "says that this key was revoked");
    case "other-url":
      return new NetworkFault(
        "proxy",
        `The relay at ${network} was started with another --url, or its proxy drops the ` +
          `${DOOR_HEADERS.wallet} header. Use the address that its links have.`,
      );
    case "not-websocket":
      return new NetworkFault(
        "proxy",
        `A proxy before ${network} refuses WebSocket. ${NO_WEBSOCKET}`,
      );
    case "connections":
      return quota("connections", "Stop other agents that use it, or ask for --guest-connections.");
    case "rate":
      return quota("requests", "It returns within seconds. Its operator sets --guest-rate.");
    case "storage":
      return quota(
        "storage",
        "It returns as old messages expire. Its operator sets --guest-storage.",
      );
    case "disk":
      return new NetworkFault(
        "quota",
        `The disk of the relay ${network} is full. Tell its operator.`,
      );
  }
}

export function relayDown(network: string, cause: string): NetworkFault {
  return new NetworkFault(
    "down",
    `The relay ${network} is down, or cannot be reached: ${cause}. ` +
      "Check this machine's connection, and that the relay runs.",
  );
}

/** For any answer to the opening request but a WebSocket. */
export function answerFault(network: string, key: string, answer: IncomingMessage): NetworkFault {
  const refusal = DoorRefusal.safeParse(answer.headers[DOOR_HEADERS.refusal]).data;
  if (refusal !== undefined) return refusalFault(network, key, refusal);
  const { statusCode = 0 } = answer;
  if (statusCode >= 502) return relayDown(network, `its proxy answers ${statusCode}`);
  return new NetworkFault(
    "proxy",
    `${network} answers ${statusCode} instead of opening a WebSocket: a proxy refuses WebSocket, ` +
      `or no relay is at that address. ${NO_WEBSOCKET}`,
  );
}

/** For a failure before any answer. `proxy` is the host in `HTTPS_PROXY`, where that applies. */
export function connectFault(network: string, error: unknown, proxy?: string): NetworkFault {
  const code = errnoOf(error) ?? "";
  if (CERTIFICATE_CODES.test(code)) {
    return new NetworkFault(
      "certificate",
      `The certificate of ${network} is not trusted (${code}), so no key was sent. If a private ` +
        "authority issued it, name that one's file in NODE_EXTRA_CA_CERTS, and start skapi again.",
    );
  }
  if (code === "EPROTO" || code.startsWith("ERR_SSL")) {
    return new NetworkFault(
      "certificate",
      `${network} does not speak TLS (${code}). Its relay needs an HTTPS proxy, or --tls-cert.`,
    );
  }
  const { statusCode = 0, syscall } = error as { statusCode?: number; syscall?: string };
  const isUnreached = syscall === "connect" || syscall === "getaddrinfo";
  if (proxy === undefined || !(code === "ERR_PROXY_TUNNEL" || isUnreached)) {
    return relayDown(network, code || messageOf(error));
  }
  if (statusCode >= 500) return relayDown(network, `the proxy ${proxy} answers ${statusCode}`);
  const what = statusCode > 0 ? `refuses it with ${statusCode}` : `gave ${code}`;
  const fix = statusCode === 407 ? "Put your user and password in it" : "Check it, and NO_PROXY";
  return new NetworkFault(
    "proxy",
    `Cannot connect to ${network}: the proxy in HTTPS_PROXY (${proxy}) ${what}. ${fix}, and start skapi again.`,
  );
}
