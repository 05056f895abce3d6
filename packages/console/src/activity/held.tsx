import { count } from "@skapi/client/words/format";
import type { HeldInFull } from "@skapi/protocol/control/held";
import { formatMoney } from "@skapi/protocol/money";
import type { VNode } from "preact";
import { control } from "../control.ts";
import { Action } from "../ui/action.tsx";
import { DialogButton } from "../ui/dialog.tsx";
import { Command, Facts, Text, Warning, When } from "../ui/parts.tsx";
import { Snapshot } from "../ui/snapshot.tsx";

/** A page would crawl under more. */
const MOST_SHOWN = 200_000;

function Block({ title, text }: { title: string; text: string }): VNode | null {
  if (text === "") return null;
  return (
    <>
      <h3>{title}</h3>
      <pre class="panel verbatim" role="region" aria-label={title} tabIndex={0}>
        <Text of={text.slice(0, MOST_SHOWN)} />
      </pre>
      {text.length > MOST_SHOWN && (
        <Warning>
          This is only its beginning. See all of it with <Command>skapi held show</Command>
        </Warning>
      )}
    </>
  );
}

function outputText({ output }: HeldInFull): string {
  const [only, ...others] = Object.values(output);
  return typeof only === "string" && others.length === 0 ? only : JSON.stringify(output, null, 2);
}

function Decisions({ held }: { held: HeldInFull }): VNode {
  const { id: job, peer, price, passages, obstacle } = held;
  const release = (quote: boolean) => async (): Promise<string> => {
    const { quoted } = await control("held/release", { job, quote });
    return `Released to ${peer}${quote ? `, and made ${count(quoted, "passage")} quotable` : ""}.`;
  };
  async function discard(): Promise<string> {
    await control("held/discard", { job });
    return `Discarded. ${peer} pays nothing.`;
  }
  return (
    <>
      {obstacle && <Warning>It cannot be released now, since {obstacle}.</Warning>}
      {!obstacle && (
        <Action
          look="primary"
          label="Release"
          hint={`Its client gets all of it${price ? `, for ${formatMoney(price)}` : ""}.`}
          run={release(false)}
        />
      )}
      {!obstacle && passages.length > 0 && (
        <Action
          label="Release and make quotable"
          hint="Every client may then have what it repeats."
          run={release(true)}
        />
      )}
      <Action
        look="danger"
        label="Discard"
        hint="Its client gets none of it, and pays nothing."
        run={discard}
      />
    </>
  );
}

function HeldReview({ id }: { id: string }): VNode {
  return (
    <Snapshot load={() => control("held/show", { job: id })}>
      {({ held: [held] }) => (
        <>
          <Facts
            of={{
              Why: <Text of={held.reason} />,
              Job: <Text of={held.job} />,
              Deleted: <When time={held.keptUntil} />,
            }}
          />
          <Block title="The request" text={held.request} />
          <Block title={held.isQuestion ? "Its question" : "Its output"} text={outputText(held)} />
          <Block
            title="Its changes to files"
            text={held.changes.map(({ patch }) => patch).join("")}
          />
          <Block
            title="The text of its documents"
            text={held.documents.map(({ path, text }) => `${path}:\n${text}`).join("\n\n")}
          />
          <Block
            title="What it repeats of your skill"
            text={held.passages.map(({ source, text }) => `${source}: ${text}`).join("\n\n")}
          />
          <Decisions held={held} />
        </>
      )}
    </Snapshot>
  );
}

export function HeldButton(props: { id: string; skill: string; client: string }): VNode {
  const title = `Held: ${props.skill} for ${props.client}`;
  return (
    <DialogButton primary title={title} body={<HeldReview id={props.id} />}>
      Review…
    </DialogButton>
  );
}
