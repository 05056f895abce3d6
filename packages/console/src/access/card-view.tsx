import { count } from "@skapi/client/words/format";
import { ownAccessText } from "@skapi/client/words/own-access";
import { priceText } from "@skapi/client/words/prices";
import { reachIn, reachWords } from "@skapi/protocol/reach";
import type { SkillFacts } from "@skapi/protocol/wire/facts";
import type { VNode } from "preact";
import { control } from "../control.ts";
import { useQuery } from "../query.ts";
import { Empty, Facts, WhenLoaded, Text } from "../ui/parts.tsx";

function priceAndLimits(facts: SkillFacts | undefined): Record<string, string> {
  const { skill = "", price, until = null, callsLeft = null } = facts ?? {};
  return {
    Reaches: reachWords(reachIn(facts)),
    Price: priceText(price),
    Access: ownAccessText({ skill, until, callsLeft, goneAt: null }),
  };
}

/** Exactly what the peer gets when it asks for this agent's card. */
export function CardView({ id, blocked }: { id: string; blocked: boolean }): VNode {
  const query = useQuery((signal) => control("trust/card", { peer: id }, signal));
  return (
    <WhenLoaded query={query}>
      {({ cardHash, skills, facts }) =>
        skills.length === 0 ? (
          <Empty title="It sees no skills">
            {blocked
              ? "It is blocked. Choose its name in the grid to unblock it."
              : "Promote it, or grant it a skill in the grid."}
          </Empty>
        ) : (
          <>
            <p class="muted">
              {count(skills.length, "skill")}, with the card hash <code>{cardHash}</code>
            </p>
            {skills.map((view) => (
              <article key={view.name} class="panel card">
                <h3>{view.name}</h3>
                <Facts
                  of={{
                    Description: <Text of={view.description} />,
                    "When to use": view.whenToUse && <Text of={view.whenToUse} />,
                    Version: view.version,
                    "Least tier": view.minTier,
                    ...priceAndLimits(facts.find(({ skill }) => skill === view.name)),
                  }}
                />
                <details>
                  <summary>As it is sent, with its schemas</summary>
                  <pre>
                    <Text of={JSON.stringify(view, null, 2)} />
                  </pre>
                </details>
              </article>
            ))}
          </>
        )
      }
    </WhenLoaded>
  );
}
