import type { Status } from "@skapi/protocol/control/records";
import type { VNode } from "preact";
import { Command } from "./ui/parts.tsx";

export function NetworkStates({ status }: { status: Status }): VNode {
  // A bridge that is restarting lists none.
  const networks = status.networks.length > 0 ? status.networks : [status];
  return (
    <span class="networks">
      {networks.map(({ network, connected, problem }) => (
        <span key={network} class={`network ${connected && problem === null ? "good" : "bad"}`}>
          {connected ? "Network" : "Not connected"}: {network}
        </span>
      ))}
    </span>
  );
}

/** What is wrong with the home or with each network, and its fix. */
export function NetworkNotices({ status }: { status: Status }): VNode {
  const { networks, halted } = status;
  if (halted !== null) {
    return (
      <p class="notice bad" role="alert">
        {halted.problem}
      </p>
    );
  }
  const failing = (networks.length > 0 ? networks : [status]).filter(
    ({ connected, problem }) => !connected || problem !== null,
  );
  return (
    <>
      {failing.map(({ network, problem }) => (
        <p key={network} class="notice bad" role="alert">
          Peers cannot reach this agent{networks.length > 1 && ` on ${network}`}.{" "}
          {problem ?? (
            <>
              See why with <Command>skapi doctor</Command>
            </>
          )}
        </p>
      ))}
      {networks.map(
        ({ network, warning }) =>
          warning !== null && (
            <p key={network} class="notice warn">
              {network}: {warning}
            </p>
          ),
      )}
    </>
  );
}
