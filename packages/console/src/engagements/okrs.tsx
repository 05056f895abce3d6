import { formatEnd } from "@skapi/client/words/format";
import { okrWorkText } from "@skapi/client/words/prices";
import type { OkrInfo } from "@skapi/protocol/control/trust";
import type { VNode } from "preact";
import { FinishOkr } from "../ui/access-acts.tsx";
import { control } from "../control.ts";
import { useQuery } from "../query.ts";
import { DialogButton } from "../ui/dialog.tsx";
import {
  Badge,
  Command,
  Empty,
  Facts,
  WhenLoaded,
  Section,
  Text,
  Warning,
  When,
} from "../ui/parts.tsx";
import { Snapshot } from "../ui/snapshot.tsx";
import { useMore } from "../ui/table.tsx";

const TONES = { open: "good", proposed: "warn", done: "plain" } as const;

function OkrFacts({ okr }: { okr: OkrInfo }): VNode {
  const { objective, keyResults, peers, deadline, finishedAt, dir } = okr;
  return (
    <Facts
      of={{
        Objective: objective && <Text of={objective} />,
        "Key results": keyResults.length > 0 && <Text of={keyResults.join("\n")} />,
        Peers: <Text of={peers.map(({ name }) => name).join(", ") || "none"} />,
        Deadline: finishedAt === null && (deadline ? formatEnd(deadline) : "none"),
        Finished: finishedAt && <When time={finishedAt} />,
        Work: okrWorkText(okr),
        Folder: dir && <code>{dir}</code>,
      }}
    />
  );
}

/** One OKR as it is when a dialog opens, with what can be done to it if it is still in that state. */
export function OkrSnapshot(
  props: Pick<OkrInfo, "name" | "createdAt" | "state"> & { children: (okr: OkrInfo) => VNode },
): VNode {
  return (
    <Snapshot load={() => control("okr/list", {})}>
      {({ okrs }) => {
        const okr = okrs.find(
          ({ name, createdAt }) => name === props.name && createdAt === props.createdAt,
        );
        return (
          <>
            {okr && <OkrFacts okr={okr} />}
            {okr?.state === props.state ? (
              props.children(okr)
            ) : (
              <Warning>This OKR is {okr?.state ?? "gone"} now.</Warning>
            )}
          </>
        );
      }}
    </Snapshot>
  );
}

function OkrCard({ okr }: { okr: OkrInfo }): VNode {
  const finish = (
    <OkrSnapshot name={okr.name} createdAt={okr.createdAt} state="open">
      {(latest) => <FinishOkr okr={latest} />}
    </OkrSnapshot>
  );
  return (
    <li class="panel card">
      <div class="row spread">
        <h3>
          <Text of={okr.name} />
        </h3>
        <Badge tone={TONES[okr.state]}>{okr.state}</Badge>
      </div>
      <OkrFacts okr={okr} />
      <div class="row buttons">
        {okr.state === "open" && (
          <DialogButton title={`Finish ${okr.name}`} body={finish}>
            Finish…
          </DialogButton>
        )}
        {okr.state === "proposed" && <a href="#overview">Answer it in the overview</a>}
      </div>
    </li>
  );
}

export function OkrsPage(): VNode {
  const query = useQuery((signal) => control("okr/list", {}, signal));
  const newestFirst = query.data?.okrs.toReversed() ?? [];
  const [okrs, more] = useMore(
    Object.keys(TONES).flatMap((state) => newestFirst.filter((okr) => okr.state === state)),
    9,
  );
  return (
    <Section title="OKRs">
      <WhenLoaded query={query}>
        {() =>
          okrs.length === 0 ? (
            <Empty title="No OKRs">
              An OKR is a collaboration whose access ends with it. Open one with{" "}
              <Command>skapi okr open q3-audit --deadline 14d</Command>
            </Empty>
          ) : (
            <ul class="cards">
              {okrs.map((okr) => (
                <OkrCard key={`${okr.name}/${okr.createdAt}`} okr={okr} />
              ))}
            </ul>
          )
        }
      </WhenLoaded>
      {more}
    </Section>
  );
}
