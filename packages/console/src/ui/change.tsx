import { previewChange, type Previewed } from "@skapi/client/previews";
import { previewSentences } from "@skapi/client/words/preview";
import type { ChangeAnswer, ChangeName, ChangeRequest } from "@skapi/protocol/control/changes";
import type { ComponentChildren, VNode } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { control } from "../control.ts";
import { Action } from "./action.tsx";
import { Text, Warnings } from "./parts.tsx";

interface ChangeProps<Name extends ChangeName> {
  route: Name;
  label: string;
  /** What to ask for. It throws if the form leaves that open. */
  request: (form: FormData) => ChangeRequest<Name>;
  /** Says what was done, which closes the dialog, or nothing to leave it open. */
  done: (answer: ChangeAnswer<Name>) => string | undefined;
  look?: "primary" | "danger" | undefined;
  hint?: string;
  children?: ComponentChildren;
}

function Review<Name extends ChangeName>(
  props: ChangeProps<Name> & { shown: Previewed<ChangeAnswer<Name>>; back: () => void },
): VNode {
  const { preview, commit } = props.shown;
  const heading = useRef<HTMLHeadingElement>(null);
  // Not the button, or an Enter that is held down would confirm what nobody has read.
  useLayoutEffect(() => heading.current?.focus(), []);
  return (
    <div class="stack review" role="group" aria-label="Preview">
      <h3 ref={heading} tabIndex={-1}>
        <Text of={`${props.label}: nothing has changed yet. If you confirm:`} />
      </h3>
      <ul>
        {previewSentences(preview).map((sentence, at) => (
          <li key={at}>
            <Text of={sentence} />
          </li>
        ))}
      </ul>
      <Warnings of={preview.warnings} />
      <Action
        look={props.look ?? "primary"}
        label="Confirm"
        ifLost="This may have taken effect. Confirm again to find out: it is never done twice."
        run={async () => props.done(await commit())}
        beside={
          <button type="button" onClick={props.back}>
            Back
          </button>
        }
      />
    </div>
  );
}

/** A form that changes access: the daemon says what it will do, and the owner confirms that. */
export function ChangeForm<Name extends ChangeName>(props: ChangeProps<Name>): VNode {
  const { route, request, label, look, hint, children } = props;
  const [shown, setShown] = useState<Previewed<ChangeAnswer<Name>>>();
  async function show(form: FormData): Promise<undefined> {
    setShown(await previewChange(control, route, request(form)));
  }
  return (
    <div class="change">
      <div hidden={shown !== undefined}>
        <Action
          label={`${label}…`}
          look={look}
          hint={hint}
          run={show}
          ifLost="Nothing has changed."
        >
          {children}
        </Action>
      </div>
      {shown && <Review {...props} shown={shown} back={() => setShown(undefined)} />}
    </div>
  );
}
