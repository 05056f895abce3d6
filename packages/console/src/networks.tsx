import type { Status } from "@skapi/protocol/control/records";
import type { VNode } from "preact";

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

/** What is wrong, and its fix. */
export function FaultNotices({ status }: { status: Status }): VNode {
  const { networks, faults } = status;
  return (
    <>
      {[...Map.groupBy(faults, ({ message }) => message)].map(([message, same]) => {
        const isFault = same[0]?.level === "fault";
        const skills = same.filter(({ code }) => code.startsWith("skill_"));
        return (
          <p
            key={message}
            class={`notice ${isFault ? "bad" : "warn"}`}
            role={isFault ? "alert" : undefined}
          >
            {skills.length > 0 && `${skills.map(({ subject }) => subject).join(", ")}: `}
            {message}
          </p>
        );
      })}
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
