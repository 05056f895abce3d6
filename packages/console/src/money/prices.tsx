import { unrated, unratedNote } from "@skapi/client/words/costs";
import { payerLabels, priceText } from "@skapi/client/words/prices";
import type { SetPrice } from "@skapi/protocol/control/billing";
import type { Status } from "@skapi/protocol/control/records";
import type { VNode } from "preact";
import { control } from "../control.ts";
import { useQuery } from "../query.ts";
import { Empty, WhenLoaded, Section, Text, Warnings } from "../ui/parts.tsx";
import { Table } from "../ui/table.tsx";
import { findPrice, PriceButton, type PriceTarget } from "./price-form.tsx";

/** Each skill for all peers, then its own prices. A price outlasts a skill that is removed. */
function targetsOf({ skills }: Status, prices: SetPrice[]): PriceTarget[] {
  const names = new Set([...skills.map(({ name }) => name), ...prices.map(({ skill }) => skill)]);
  return [...names]
    .toSorted((a, b) => a.localeCompare(b))
    .flatMap((skill) => [
      { skill, peer: null },
      ...prices.filter((price) => price.skill === skill && price.peer !== null),
    ]);
}

function PriceTable({ status, prices }: { status: Status; prices: SetPrice[] }): VNode {
  const targets = targetsOf(status, prices);
  const payer = payerLabels(prices);
  if (targets.length === 0)
    return <Empty title="No skills are served">Serve a skill, and give it a price here.</Empty>;
  return (
    <>
      <Table
        label="Prices"
        rows={targets}
        keyOf={({ skill, peer }) => `${skill}/${peer?.id}`}
        columns={{
          Skill: ({ skill }) => <Text of={skill} />,
          For: (target) => <Text of={payer(target)} />,
          Price: (target) => priceText(findPrice(prices, target)),
          Action: (target) => <PriceButton {...target}>Change…</PriceButton>,
        }}
      />
      <p class="muted">
        To give one client its own price, choose its cell in the <a href="#overview">overview</a>.
      </p>
    </>
  );
}

export function Prices({ status }: { status: Status }): VNode {
  const query = useQuery((signal) => control("prices/list", {}, signal));
  return (
    <Section title="Prices">
      <WhenLoaded query={query}>
        {({ prices, rates }) => (
          <>
            <PriceTable status={status} prices={prices} />
            <Warnings of={status.model === null ? [] : unrated(prices, rates).map(unratedNote)} />
          </>
        )}
      </WhenLoaded>
    </Section>
  );
}
