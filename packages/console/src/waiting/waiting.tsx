import { headline } from "@skapi/client/words/waiting";
import type { Status, Waiting } from "@skapi/protocol/control/records";
import type { VNode } from "preact";
import { Badge, Section, Text, type Tone, When } from "../ui/parts.tsx";
import { useMoving } from "../ui/steady.ts";
import { useMore } from "../ui/table.tsx";
import { Trace } from "../ui/trace.tsx";
import { Answers } from "./answers.tsx";

/** The gravest first, so that strangers' requests cannot bury a quarantine. */
const KINDS: Record<Waiting["kind"], { label: string; tone: Tone; means?: string }> = {
  quarantine: {
    label: "Quarantine",
    tone: "bad",
    means: "The skill tried something that it may not, and is closed to this client.",
  },
  leak: { label: "Leak guard", tone: "bad", means: "It keeps your skill's text out of replies." },
  collusion: {
    label: "Leak guard",
    tone: "bad",
    means: "It keeps your skill's text out of replies.",
  },
  approval: { label: "Approval", tone: "warn" },
  held: { label: "Held result", tone: "warn", means: "It may give away too much of your skill." },
  proposal: {
    label: "OKR proposal",
    tone: "plain",
    means: "An OKR is a project whose access ends with it.",
  },
  trust_request: {
    label: "Trust request",
    tone: "plain",
    means: "A tier opens all the skills at its level.",
  },
};

function Item({ item, place }: { item: Waiting; place: number }): VNode {
  const moving = useMoving(place);
  const { label, tone, means } = KINDS[item.kind];
  // A stranger has no name here but its id.
  const peer = item.peer && {
    ...item.peer,
    name: item.peer.name === item.peer.id ? `Stranger ${item.peer.id.slice(0, 8)}` : item.peer.name,
  };
  const halted = item.trace.filter(({ verdict }) => verdict === "halt");
  return (
    <li class={`panel card ${moving}`}>
      <div class="row spread">
        <Badge tone={tone}>{label}</Badge>
        <span class="muted">{item.time && <When time={item.time} />}</span>
      </div>
      <h3>
        <Text of={headline({ ...item, peer })} />
      </h3>
      {means && <p>{means}</p>}
      {halted.length > 0 ? (
        <Trace effects={halted} />
      ) : (
        <p class="evidence">
          <Text of={item.evidence} />
        </p>
      )}
      <div class="row buttons">
        <Answers item={{ ...item, peer }} />
      </div>
    </li>
  );
}

export function WaitingList({ status }: { status: Status }): VNode {
  const sorted = Object.keys(KINDS).flatMap((kind) =>
    status.waiting.filter((item) => item.kind === kind),
  );
  const [items, more] = useMore(sorted, 6);
  // One that only lacks a permission is listed with the line that gives it.
  const troubled = status.skills.filter(
    ({ state, edit, readiness }) =>
      (!readiness.ready && readiness.command === null && state !== "unapproved") ||
      edit?.state === "broken",
  );
  return (
    <Section title="Waiting for you">
      {troubled.length > 0 && (
        <p class="notice warn">
          Not ready: <Text of={troubled.map(({ name }) => name).join(", ")} />. Choose a skill's
          name in the grid to see why.
        </p>
      )}
      {items.length + troubled.length === 0 && <p class="muted">Nothing waits for you.</p>}
      {items.length > 0 && (
        <ul class="cards">
          {items.map((item, place) => (
            <Item
              key={[item.kind, item.peer?.id, item.skill, item.path, item.okr, item.held].join("/")}
              item={item}
              place={place}
            />
          ))}
        </ul>
      )}
      {more}
    </Section>
  );
}
