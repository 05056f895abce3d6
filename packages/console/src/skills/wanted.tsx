import { readinessSentences } from "@skapi/client/words/readiness";
import type { Status } from "@skapi/protocol/control/records";
import type { VNode } from "preact";
import { useMemo } from "preact/hooks";
import { logReader } from "../activity/log-reader.ts";
import { useQuery } from "../query.ts";
import { Command, Section, Text, When } from "../ui/parts.tsx";
import { useMore } from "../ui/table.tsx";
import { openWants, type OpenWant } from "./open-wants.ts";

function WantCard({ skill, why, lines, job }: OpenWant): VNode {
  return (
    <li class="panel card">
      <div class="row spread">
        <h3>
          <Text of={skill} />
        </h3>
        {job && (
          <span class="muted">
            for <Text of={job.client} />, <When time={job.time} />
          </span>
        )}
      </div>
      <p class="muted">
        <Text of={why} />
      </p>
      {lines.map((line) => (
        <Command key={line}>
          <Text of={line} />
        </Command>
      ))}
    </li>
  );
}

export function WantedList({ status: { skills } }: { status: Status }): VNode | null {
  const { data: entries = [] } = useQuery(useMemo(() => logReader({ wanted: true }), []));
  const needs = skills.flatMap(({ name, readiness }): OpenWant[] => {
    const why = [...readinessSentences(readiness), "To allow that, run:"].join(" ");
    return readiness.command === null ? [] : [{ skill: name, why, lines: [readiness.command] }];
  });
  const [wants, more] = useMore([...needs, ...openWants(entries, skills, Date.now())], 4);
  if (wants.length === 0) return null;
  return (
    <Section title="What a skill wanted and was not allowed">
      <ul class="cards">
        {wants.map((want) => (
          <WantCard key={`${want.job?.time}/${want.lines.join()}`} {...want} />
        ))}
      </ul>
      {more}
    </Section>
  );
}
