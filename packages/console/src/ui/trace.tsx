import type { Effect } from "@skapi/protocol/authority";
import type { VNode } from "preact";
import { Badge, Text } from "./parts.tsx";
import { useMore } from "./table.tsx";

const TONES = { allow: "plain", widen: "warn", halt: "bad" } as const;

function Effects({ label, effects }: { label: string; effects: Effect[] }): VNode {
  return (
    <ol class="trace" aria-label={label}>
      {effects.map(({ verdict, operation, target, skill, depth, reason }, index) => (
        <li key={index}>
          <Badge tone={TONES[verdict]}>{verdict}</Badge>
          <span>
            <code>
              {operation} <Text of={target} />
            </code>
            {depth > 0 && <span class="muted">{` in ${skill}, depth ${depth}`}</span>}
            {reason && (
              <span class="muted">
                <Text of={` (${reason})`} />
              </span>
            )}
          </span>
        </li>
      ))}
    </ol>
  );
}

export function Trace({ effects }: { effects: Effect[] }): VNode | null {
  const [first, more] = useMore(effects, 12);
  // A halt comes last, and is what the owner is looking for.
  const halts = effects.slice(first.length).filter(({ verdict }) => verdict === "halt");
  if (effects.length === 0) return null;
  return (
    <div>
      <Effects label="Trace" effects={first} />
      {more}
      {halts.length > 0 && <Effects label="Its halt" effects={halts} />}
    </div>
  );
}
