import type { Effect } from "@skapi/protocol/authority";
import type { VNode } from "preact";
import { Badge, Text } from "./parts.tsx";
import { useMore } from "./table.tsx";

const TONES = { allow: "plain", widen: "warn", halt: "bad" } as const;

export function Trace({ effects }: { effects: Effect[] }): VNode | null {
  const [shown, more] = useMore(effects, 12);
  if (effects.length === 0) return null;
  return (
    <div>
      <ol class="trace" aria-label="Trace">
        {shown.map(({ verdict, operation, target, skill, depth, reason }, index) => (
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
      {more}
    </div>
  );
}
