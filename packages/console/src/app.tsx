import type { Status } from "@skapi/protocol/control/records";
import type { ErrorInfo } from "@skapi/protocol/errors";
import type { VNode } from "preact";
import { useEffect, useState } from "preact/hooks";
import { AccessPage } from "./access/access.tsx";
import { EndingList } from "./access/ending.tsx";
import { Live } from "./activity/live.tsx";
import { LogPage } from "./activity/log.tsx";
import { SessionsPage } from "./activity/sessions.tsx";
import { control } from "./control.ts";
import { InvitesPage } from "./engagements/invites.tsx";
import { OkrsPage } from "./engagements/okrs.tsx";
import { FaultNotices, NetworkStates } from "./networks.tsx";
import { Earnings } from "./money/earnings.tsx";
import { Prices } from "./money/prices.tsx";
import { useQuery } from "./query.ts";
import { WantedList } from "./skills/wanted.tsx";
import { StatusContext } from "./status.ts";
import { OverviewTop } from "./overview-top.tsx";
import { DialogHost } from "./ui/dialog.tsx";
import { Badge, Command, Warning } from "./ui/parts.tsx";
import { UsagePage } from "./usage/usage.tsx";
import { WaitingList } from "./waiting/waiting.tsx";

const VIEWS = [
  {
    hash: "#overview",
    title: "Overview",
    sections: [OverviewTop, WaitingList, WantedList, EndingList, AccessPage],
  },
  { hash: "#activity", title: "Jobs", sections: [Live, SessionsPage, LogPage] },
  { hash: "#engagements", title: "Invites", sections: [InvitesPage, OkrsPage] },
  { hash: "#usage", title: "Usage", sections: [UsagePage] },
  { hash: "#money", title: "Money", sections: [Earnings, Prices] },
] as const;

/** One failed request may be a blip. After this many the page shows nothing that could be stale. */
const FAILURES_TO_CLOSE = 2;

function useView(): (typeof VIEWS)[number] {
  const [hash, setHash] = useState(location.hash);
  useEffect(() => {
    const follow = (): void => setHash(location.hash);
    addEventListener("hashchange", follow);
    return () => removeEventListener("hashchange", follow);
  }, []);
  return VIEWS.find((view) => view.hash === hash) ?? VIEWS[0];
}

function Console({ status, doubt }: { status: Status; doubt: VNode | false }): VNode {
  const view = useView();
  const waiting = status.waiting.length;
  useEffect(() => {
    document.title = `${waiting > 0 ? `(${waiting}) ` : ""}${status.name} · skapi`;
  }, [waiting, status.name]);
  return (
    <>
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
        {!doubt && <NetworkStates status={status} />}
      </header>
      <main key={view.hash}>
        {doubt}
        <FaultNotices status={status} />
        {view.sections.map((Section, index) => (
          <Section key={index} status={status} />
        ))}
      </main>
    </>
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
      {error.code === "NO_ANSWER" && (
        <p>
          This page goes on asking. To restart it, begin with <Command>skapi stop</Command>
        </p>
      )}
      {!refused && (
        <p>
          If it has stopped, first start it with <Command>skapi serve --detach</Command>
        </p>
      )}
    </main>
  );
}

export function App(): VNode | null {
  const { data: status, error, failures = 0 } = useQuery((signal) => control("status", {}, signal));
  if (status === undefined) return error ? <Closed error={error} /> : null;
  const closed = error && (failures >= FAILURES_TO_CLOSE || error.code === "UNAUTHORIZED");
  const doubt = error !== undefined && (
    <Warning>skapi did not answer the latest request, so this may be out of date.</Warning>
  );
  // A dialog outlives the page behind it, since it may hold an invite that is shown only once.
  return (
    <StatusContext.Provider value={status}>
      <DialogHost notice={doubt}>
        {closed ? <Closed error={error} /> : <Console status={status} doubt={doubt} />}
      </DialogHost>
    </StatusContext.Provider>
  );
}
