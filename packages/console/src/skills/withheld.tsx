import { count } from "@skapi/client/words/format";
import { formatShare } from "@skapi/client/words/quotable";
import type { QuotingChange, Withheld } from "@skapi/protocol/control/quoting";
import type { VNode } from "preact";
import { control } from "../control.ts";
import { useQuery } from "../query.ts";
import { Action } from "../ui/action.tsx";
import { DialogButton } from "../ui/dialog.tsx";
import { Empty, WhenLoaded, type Parent, Text } from "../ui/parts.tsx";
import { useMoving } from "../ui/steady.ts";
import { useMore } from "../ui/table.tsx";

function Passage({ text, place, children }: Parent & { text: string; place: number }): VNode {
  return (
    <li class={`panel card ${useMoving(place)}`}>
      <p class="prose">
        <Text of={text} />
      </p>
      {children}
    </li>
  );
}

function Passages({ skill, withheld }: { skill: string; withheld: Withheld }): VNode {
  const { quoted, code, quotable } = withheld;
  const [passages, more] = useMore(withheld.passages, 10);
  const change = (what: Partial<QuotingChange>) => async (): Promise<undefined> => {
    await control("skills/quote", { ...what, skill });
  };
  return (
    <>
      <p>
        Replies may quote {formatShare(quotable)}. A passage that you let them quote is open to
        every caller.
      </p>
      {passages.length === 0 && (
        <Empty title="Nothing private has been past the limit">
          When the leak guard refuses, withholds or holds a passage, it shows here.
        </Empty>
      )}
      <ul class="stack" aria-label="Withheld">
        {passages.map(({ id, text, source, count: calls }, place) => (
          <Passage key={id} text={text} place={place}>
            <Action
              label="Let replies quote this"
              hint={`From ${source}. Past the limit in ${count(calls, "call")}.`}
              run={change({ add: [id] })}
            />
          </Passage>
        ))}
      </ul>
      {more}
      {quoted.length > 0 && <h3>Quotable, by your choice</h3>}
      <ul class="stack" aria-label="Quotable">
        {quoted.map(({ id, text }, place) => (
          <Passage key={id} text={text} place={place}>
            <Action label="Make private again" run={change({ remove: [id] })} />
          </Passage>
        ))}
      </ul>
      <Action
        label={code ? "Make its code private" : "Let replies quote its code"}
        hint={`Its fenced and inline code is ${code ? "quotable" : "private"}.`}
        run={change({ code: !code })}
      />
    </>
  );
}

function WithheldDialog({ skill }: { skill: string }): VNode {
  const query = useQuery((signal) => control("skills/withheld", { skill }, signal));
  return (
    <WhenLoaded query={query}>
      {(withheld) => <Passages skill={skill} withheld={withheld} />}
    </WhenLoaded>
  );
}

export function WithheldButton({ skill }: { skill: string }): VNode {
  return (
    <DialogButton title={`Withheld from ${skill}`} body={<WithheldDialog skill={skill} />}>
      Withheld passages…
    </DialogButton>
  );
}
