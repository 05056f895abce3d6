import { formatTime } from "@skapi/client/words/format";
import { JOB_STATES, type ToldEvent, toldEvents } from "@skapi/client/words/steps";
import type { JobSteps } from "@skapi/protocol/control/steps";
import type { VNode } from "preact";
import { control } from "../control.ts";
import { DialogButton } from "../ui/dialog.tsx";
import { Facts, Text } from "../ui/parts.tsx";
import { LookAgain, Snapshot } from "../ui/snapshot.tsx";
import { useMore } from "../ui/table.tsx";

/** Of each end of a long text. Its end is where a program says what went wrong. */
const END_LENGTH = 4000;

function shortened(text: string): string {
  const more = text.length - 2 * END_LENGTH;
  if (more <= 0) return text.trimEnd();
  return `${text.slice(0, END_LENGTH)}\n… ${more} more characters\n${text.slice(-END_LENGTH)}`;
}

function Event({ time, depth, goesOn, subagent, parts }: ToldEvent): VNode {
  return (
    <li class={goesOn ? undefined : "begins"} style={{ marginLeft: `${depth}rem` }}>
      {subagent && (
        <h3>
          <Text of={subagent} />
        </h3>
      )}
      {parts.map(({ look, lead, texts }, at) => (
        <div key={at}>
          {look === "heading" ? (
            <div class="row spread">
              <h3>
                <Text of={lead} />
              </h3>
              <time class="muted">{formatTime(time)}</time>
            </div>
          ) : (
            <p class={look === "error" ? "failed" : "muted"}>
              <Text of={lead} />
            </p>
          )}
          {texts.length > 0 && (
            <pre class="verbatim" tabIndex={0}>
              <Text of={texts.map(shortened).join("\n")} />
            </pre>
          )}
        </div>
      ))}
    </li>
  );
}

function Steps({ job, version, state, events }: JobSteps): VNode {
  const [told, more] = useMore(toldEvents(events), 100);
  return (
    <>
      <Facts
        of={{ Job: <Text of={job} />, Version: <Text of={version} />, Now: JOB_STATES[state] }}
      />
      <ol class="steps" aria-label="Steps">
        {told.map((event, at) => (
          <Event key={at} {...event} />
        ))}
      </ol>
      {more}
      {state !== "ended" && <LookAgain />}
    </>
  );
}

export function StepsButton(props: { job: string; skill: string; client: string }): VNode {
  const steps = (
    <Snapshot load={() => control("logs/steps", { job: props.job })}>
      {(loaded) => <Steps {...loaded} />}
    </Snapshot>
  );
  return (
    <DialogButton title={`Steps of ${props.skill} for ${props.client}`} body={steps}>
      Steps…
    </DialogButton>
  );
}
