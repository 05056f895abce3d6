import { count, formatDuration, formatTime } from "@skapi/client/words/format";
import { peerLabels } from "@skapi/client/words/names";
import type { LogEntry, Status } from "@skapi/protocol/control/records";
import type { VNode } from "preact";
import { useMemo, useState } from "preact/hooks";
import { control } from "../control.ts";
import { useQuery } from "../query.ts";
import { useStatus } from "../status.ts";
import { DialogButton } from "../ui/dialog.tsx";
import { Badge, Command, Empty, Facts, WhenLoaded, Section, Text } from "../ui/parts.tsx";
import { Select } from "../ui/select.tsx";
import { useHeld } from "../ui/steady.ts";
import { Table } from "../ui/table.tsx";
import { Trace } from "../ui/trace.tsx";
import { LATEST_ENTRIES, logReader } from "./log-reader.ts";
import { StepsButton } from "./steps.tsx";

function CallRecord({ entry }: { entry: LogEntry }): VNode {
  const { peer, time, outcome, job, reason, trace = [] } = entry;
  return (
    <>
      <Facts
        of={{
          Client: <Text of={peer} />,
          Time: formatTime(time),
          Outcome: outcome,
          Reason: reason && <Text of={reason} />,
          Job: job && <code>{job}</code>,
        }}
      />
      <Trace effects={trace} />
    </>
  );
}

function Detail({ entry }: { entry: LogEntry }): VNode {
  const { event, peer, skill, job, reason, trace = [] } = entry;
  const isByModel = useStatus().skills.some(
    ({ name, kind }) => name === skill && kind === "prompt",
  );
  return (
    <div class="detail">
      <Text of={reason} />
      {trace.length > 0 && (
        <DialogButton title={`Trace of ${skill}`} body={<CallRecord entry={entry} />}>
          {count(trace.length, "effect")}
        </DialogButton>
      )}
      {event === "call" && job && isByModel && (
        <StepsButton job={job} skill={skill ?? ""} client={peer ?? ""} />
      )}
    </div>
  );
}

/** The rows stand still while the pointer is on them, or a new call would move them under it. */
function Entries({ entries }: { entries: LogEntry[] }): VNode {
  const [pointedAt, setPointedAt] = useState(false);
  const rows = useHeld(entries, pointedAt);
  return (
    <div
      class="stack"
      onPointerEnter={() => setPointedAt(true)}
      onPointerLeave={() => setPointedAt(false)}
    >
      <Table
        label="Log"
        rows={rows}
        keyOf={({ id }) => id}
        columns={{
          Time: ({ time }) => <time>{formatTime(time)}</time>,
          Event: ({ event }) => event,
          Client: ({ peer }) => <Text of={peer?.replace(/^(\w{12})\w{52}$/, "$1…") ?? ""} />,
          Skill: ({ skill }) => <Text of={skill} />,
          Outcome: ({ outcome }) =>
            outcome && (
              <Badge tone={outcome === "OK" ? "good" : outcome === "HELD" ? "warn" : "bad"}>
                {outcome}
              </Badge>
            ),
          Took: ({ ms }) => ms !== undefined && formatDuration(ms),
          Detail: (entry) => <Detail entry={entry} />,
        }}
      />
      {rows.length === LATEST_ENTRIES && (
        <p class="muted">
          These are the latest {LATEST_ENTRIES}. For more, use <Command>skapi logs</Command>
        </p>
      )}
      {rows[0]?.id !== entries[0]?.id && (
        <p class="notice plain held">New entries show when the pointer leaves the table.</p>
      )}
    </div>
  );
}

export function LogPage({ status }: { status: Status }): VNode {
  const [peer, setPeer] = useState("");
  const [skill, setSkill] = useState("");
  const read = useMemo(
    () => logReader({ peer: peer || undefined, skill: skill || undefined }),
    [peer, skill],
  );
  const query = useQuery(
    async (signal) => ({ entries: await read(signal), filter: peer + skill }),
    `${peer}/${skill}`,
  );
  const peers = useQuery((signal) => control("peers/names", {}, signal)).data?.peers ?? [];
  const label = peerLabels(peers.map(({ id, name }) => ({ peerId: id, peer: name })));
  const options = peers.map(
    ({ id, name, removed }) =>
      [id, label({ peerId: id, peer: name }) + (removed ? ", removed" : "")] as const,
  );
  const skills = [...new Set(status.skills.map(({ name }) => name))];
  const tools = (
    <>
      <Select aria-label="Client" none="All clients" options={options} set={setPeer} />
      <Select aria-label="Skill" none="All skills" options={skills} set={setSkill} />
    </>
  );
  return (
    <Section title="What happened" tools={tools}>
      <WhenLoaded query={query}>
        {({ entries, filter }) => {
          if (entries.length > 0) return <Entries key={filter} entries={entries} />;
          return filter !== "" ? (
            <Empty title="Nothing matches this filter">Choose another client or skill.</Empty>
          ) : (
            <Empty title="Nothing has happened yet">
              Each job, refusal and change of access is recorded here, with the reason that the
              client never gets.
            </Empty>
          );
        }}
      </WhenLoaded>
    </Section>
  );
}
