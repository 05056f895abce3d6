import { formatTime, fromNow } from "@skapi/client/words/format";
import { printable } from "@skapi/client/words/printable";
import type { ComponentChildren, VNode } from "preact";
import { useId } from "preact/hooks";
import { isSilence } from "../control.ts";
import type { Query } from "../query.ts";

export type Tone = "plain" | "good" | "warn" | "bad";

export interface Parent {
  children: ComponentChildren;
}

export function Badge({ tone = "plain", children }: Parent & { tone?: Tone }): VNode {
  return <span class={`badge ${tone}`}>{children}</span>;
}

export function Command({ children }: Parent): VNode {
  return <code class="command">{children}</code>;
}

/** Text that a peer or a skill may have written. It cannot reorder itself or what is around it. */
export function Text({ of }: { of: string | null }): VNode {
  return <bdi>{printable(of ?? "")}</bdi>;
}

export function When({ time }: { time: string }): VNode {
  return (
    <time dateTime={time} title={formatTime(time)}>
      {fromNow(time)}
    </time>
  );
}

export function Section(props: Parent & { title: string; tools?: ComponentChildren }): VNode {
  const id = useId();
  return (
    <section aria-labelledby={id}>
      <div class="section-head">
        <h2 id={id} tabIndex={-1}>
          {props.title}
        </h2>
        <div class="row">{props.tools}</div>
      </div>
      {props.children}
    </section>
  );
}

export function Empty({ title, children }: Parent & { title: string }): VNode {
  return (
    <div class="empty">
      <strong>{title}</strong>
      <p>{children}</p>
    </div>
  );
}

export function ProblemNote({ children }: Parent): VNode {
  return (
    <p class="notice bad" role="alert">
      {children}
    </p>
  );
}

export function Warning({ children }: Parent): VNode {
  return <p class="notice warn">{children}</p>;
}

export function Warnings({ of }: { of: string[] }): VNode[] {
  return of.map((text) => (
    <Warning key={text}>
      <Text of={text} />
    </Warning>
  ));
}

export function WhenLoaded<Data>(props: {
  query: Query<Data>;
  children: (data: Data) => ComponentChildren;
}): VNode {
  const { data, error } = props.query;
  // The page as a whole reports a silent daemon, and a form must not lose what was typed.
  if (error && !(data !== undefined && isSilence(error)))
    return <ProblemNote>{error.message}</ProblemNote>;
  return data === undefined ? <p class="muted">Loading…</p> : <>{props.children(data)}</>;
}

/** Terms and their values. One without a value is left out. */
export function Facts({ of }: { of: Record<string, ComponentChildren> }): VNode {
  return (
    <dl class="facts">
      {Object.entries(of)
        .filter(([, value]) => value)
        .map(([term, value]) => (
          <div key={term}>
            <dt>{term}</dt>
            <dd>{value}</dd>
          </div>
        ))}
    </dl>
  );
}
