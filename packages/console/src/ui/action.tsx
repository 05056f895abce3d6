import { errorInfo } from "@skapi/protocol/errors";
import type { ComponentChildren, VNode } from "preact";
import { useState } from "preact/hooks";
import { refresh } from "../query.ts";
import { useDialogs } from "./dialog.tsx";
import { Problem } from "./parts.tsx";

/** A form whose button changes something. A refusal shows in place, and what was typed stays. */
export function Action(props: {
  label: string;
  /** Resolves with what was done, which closes the dialog, or with nothing to leave it open. */
  run: (form: FormData) => Promise<string | undefined>;
  look?: "primary" | "danger";
  /** What the button does, shown beside it. */
  hint?: string;
  children?: ComponentChildren;
}): VNode {
  const { finish } = useDialogs();
  const [busy, setBusy] = useState(false);
  const [problem, setProblem] = useState<string>();

  async function submit(form: HTMLFormElement): Promise<void> {
    setBusy(true);
    setProblem(undefined);
    try {
      const done = await props.run(new FormData(form));
      if (done !== undefined) finish(done, form);
    } catch (error) {
      const { code, message } = errorInfo(error);
      setProblem(code === "NO_ANSWER" ? `${message} This may still take effect.` : message);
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
      {problem && <Problem>{problem}</Problem>}
      <div class="submit">
        <button class={props.look} aria-disabled={busy}>
          {props.label}
        </button>
        {props.hint && <span class="muted">{props.hint}</span>}
      </div>
    </form>
  );
}
