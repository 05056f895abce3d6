import { type ErrorInfo, errorInfo } from "@skapi/protocol/errors";
import type { ComponentChildren, VNode } from "preact";
import { useState } from "preact/hooks";
import { isSilence } from "../control.ts";
import { refresh } from "../query.ts";
import { useDialogs } from "./dialog.tsx";
import { ProblemNote, Text } from "./parts.tsx";
import { LookAgain } from "./snapshot.tsx";

function problemText(problem: ErrorInfo, ifLost = "This may still take effect."): string {
  return isSilence(problem) ? `${problem.message} ${ifLost}` : problem.message;
}

/** A form whose button changes something. A refusal shows in place, and what was typed stays. */
export function Action(props: {
  label: string;
  /** Resolves with what was done, which closes the dialog, or with nothing to leave it open. */
  run: (form: FormData) => Promise<string | undefined>;
  look?: "primary" | "danger" | undefined;
  /** What the button does, shown beside it. */
  hint?: string | undefined;
  /** Another button for the same row. */
  beside?: ComponentChildren;
  /** What an answer that was lost means, if not that it may have taken effect. */
  ifLost?: string;
  children?: ComponentChildren;
}): VNode {
  const { finish } = useDialogs();
  const [busy, setBusy] = useState(false);
  const [problem, setProblem] = useState<ErrorInfo>();

  async function submit(form: HTMLFormElement): Promise<void> {
    setBusy(true);
    setProblem(undefined);
    try {
      const done = await props.run(new FormData(form));
      if (done !== undefined) finish(done, form);
    } catch (error) {
      setProblem(errorInfo(error));
    }
    setBusy(false);
    refresh();
  }

  return (
    <form
      class="action"
      noValidate
      onSubmit={(event) => {
        event.preventDefault();
        if (!busy) void submit(event.currentTarget);
      }}
    >
      {props.children}
      {problem && <ProblemNote>{problemText(problem, props.ifLost)}</ProblemNote>}
      {(problem?.code === "CONFLICT" || problem?.code === "NOT_FOUND") && <LookAgain />}
      <div class="submit">
        <button class={props.look} aria-disabled={busy}>
          <Text of={props.label} />
        </button>
        {props.beside}
        {props.hint && <span class="muted">{props.hint}</span>}
      </div>
    </form>
  );
}
