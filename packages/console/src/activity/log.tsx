import { count, formatDuration, formatTime } from "@skapi/client/words/format";
import type { LogEntry, Status } from "@skapi/protocol/control/records";
import type { VNode } from "preact";
import { useMemo, useState } from "preact/hooks";
import { control } from "../control.ts";
import { useQuery } from "../query.ts";
import { DialogButton } from "../ui/dialog.tsx";
import { Badge, Command, Empty, Loaded, Section, Text } from "../ui/parts.tsx";
import { Table } from "../ui/table.tsx";
import { Trace } from "../ui/trace.tsx";

const LATEST = 200;

/** Gives the latest entries, newest first. It reads them again only when there is a new one. */
function logReader(peer: string, skill: string): (signal: AbortSignal) => Promise<LogEntry[]> {
  const filter = { peer: peer || undefined, skill: skill || undefined };
  let held: { entries: LogEntry[]; cursor: number } | undefined;
  return async (signal) => {
    const news =
      held && (await control("logs", { ...filter, after: held.cursor, limit: 1 }, signal));
    if (held === undefined || news?.entries.length !== 0) {
      held = await control("logs", { ...filter, limit: LATEST }, signal);
    }
    return held.entries.toReversed();
  };
}

function Detail({ entry: { skill, reason, trace = [] } }: { entry: LogEntry }): VNode {
  return (
    <div class="detail">
      <Text of={reason} />
      {trace.length > 0 && (
        <DialogButton title={`Trace of ${skill}`} body={<Trace effects={trace} />}>
          {count(trace.length, "effect")}
        </DialogButton>
      )}
    </div>
  );
}

function Filter(props: { what: string; options: string[][]; set: (value: string) => void }): VNode {
  return (
    <select aria-label={props.what} onChange={(event) => props.set(event.currentTarget.value)}>
      <option value="">All {props.what.toLowerCase()}s</option>
      {props.options.map(([value, label = value]) => (
        <option key={value} value={value}>
          {label}
        </option>
      ))}
    </select>
  );
}

export function Log({ status }: { status: Status }): VNode {
  const [peer, setPeer] = useState("");
  const [skill, setSkill] = useState("");
  const read = useMemo(() => logReader(peer, skill), [peer, skill]);
  const query = useQuery(read, `${peer}/${skill}`);
  const peers = useQuery((signal) => control("peers/list", {}, signal)).data?.peers ?? [];
  const tools = (
    <>
      <Filter what="Peer" options={peers.map(({ id, name }) => [id, name])} set={setPeer} />
      <Filter what="Skill" options={status.skills.map(({ name }) => [name])} set={setSkill} />
    </>
  );
  return (
    <Section title="What happened" tools={tools}>
      <Loaded query={query}>
        {(entries) =>
          entries.length === 0 ? (
            <Empty title="Nothing has happened yet">
              Each call, refusal and change of access is recorded here, with the reason that the
              peer never gets.
            </Empty>
          ) : (
            <>
              <Table
                label="Log"
                rows={entries}
                columns={{
                  Time: ({ time }) => <time>{formatTime(time)}</time>,
                  Event: ({ event }) => event,
                  Peer: (entry) => (
                    <Text of={entry.peer?.replace(/^(\w{12})\w{52}$/, "$1…") ?? ""} />
                  ),
                  Skill: (entry) => <Text of={entry.skill} />,
                  Outcome: ({ outcome }) =>
                    outcome && <Badge tone={outcome === "OK" ? "good" : "bad"}>{outcome}</Badge>,
                  Took: ({ ms }) => ms !== undefined && formatDuration(ms),
                  Detail: (entry) => <Detail entry={entry} />,
                }}
              />
              {entries.length === LATEST && (
                <p class="muted">
                  These are the latest {LATEST}. For more, use <Command>skapi logs</Command>
                </p>
              )}
            </>
          )
        }
      </Loaded>
    </Section>
  );
}
