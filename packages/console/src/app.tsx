import type { Status } from "@skapi/protocol/control/records";
import type { ErrorInfo } from "@skapi/protocol/errors";
import type { VNode } from "preact";
import { useEffect, useState } from "preact/hooks";
import { Access } from "./access/access.tsx";
import { Live } from "./activity/live.tsx";
import { Log } from "./activity/log.tsx";
import { control } from "./control.ts";
import { Invites } from "./engagements/invites.tsx";
import { Okrs } from "./engagements/okrs.tsx";
import { useQuery } from "./query.ts";
import { DialogHost } from "./ui/dialog.tsx";
import { Badge, Command } from "./ui/parts.tsx";
import { Usage } from "./usage/usage.tsx";
import { WaitingList } from "./waiting/waiting.tsx";

const VIEWS = [
  { hash: "#overview", title: "Overview", sections: [WaitingList, Access] },
  { hash: "#engagements", title: "OKRs and invites", sections: [Okrs, Invites] },
  { hash: "#activity", title: "Activity", sections: [Live, Log] },
  { hash: "#usage", title: "Usage", sections: [Usage] },
] as const;

function useView(): (typeof VIEWS)[number] {
  const [hash, setHash] = useState(location.hash);
  useEffect(() => {
    const follow = (): void => setHash(location.hash);
    addEventListener("hashchange", follow);
    return () => removeEventListener("hashchange", follow);
  }, []);
  return VIEWS.find((view) => view.hash === hash) ?? VIEWS[0];
}

function Console({ status }: { status: Status }): VNode {
  const view = useView();
  const waiting = status.waiting.length;
  useEffect(() => {
    document.title = `${waiting > 0 ? `(${waiting}) ` : ""}${status.name} · skapi`;
  }, [waiting, status.name]);
  return (
    <DialogHost>
      <header class="top">
        <h1>
          <img src="/icon.svg" alt="skapi" width="24" height="24" />
          <bdi>{status.name}</bdi>
        </h1>
        <nav aria-label="Views">
          {VIEWS.map((each) => (
            <a key={each.hash} href={each.hash} aria-current={each === view ? "page" : undefined}>
              {each.title}
              {each === VIEWS[0] && waiting > 0 && <Badge tone="warn">{waiting}</Badge>}
            </a>
          ))}
        </nav>
        <span class={`network ${status.connected ? "good" : "bad"}`}>
          {status.connected ? "Network" : "Not connected"}: {status.network}
        </span>
      </header>
      <main key={view.hash}>
        {(!status.connected || status.problem !== null) && (
          <p class="notice bad" role="alert">
            Peers cannot reach this agent.{" "}
            {status.problem ?? (
              <>
                See why with <Command>skapi doctor</Command>
              </>
            )}
          </p>
        )}
        {view.sections.map((Section, index) => (
          <Section key={index} status={status} />
        ))}
      </main>
    </DialogHost>
  );
}

function Closed({ error }: { error: ErrorInfo }): VNode {
  const refused = error.code === "UNAUTHORIZED";
  return (
    <main class="closed-page" aria-live="assertive">
      <img src="/icon.svg" alt="" width="40" height="40" />
      <h1>{refused ? "This link is used or expired" : error.message}</h1>
      <p>
        {refused ? "Each link opens the console once, in one tab. " : ""}
        Get a new link with <Command>skapi console</Command>
      </p>
      {!refused && (
        <p>
          If it has stopped, first start it with <Command>skapi serve --detach</Command>
        </p>
      )}
    </main>
  );
}

export function App(): VNode | null {
  const { data: status, error } = useQuery((signal) => control("status", {}, signal));
  // Stale access is worse than none: the owner might believe it.
  if (error) return <Closed error={error} />;
  return status ? <Console status={status} /> : null;
}
