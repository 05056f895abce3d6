import { priceText } from "@skapi/client/words/prices";
import type { SetPrice } from "@skapi/protocol/control/billing";
import type { PeerName } from "@skapi/protocol/control/shapes";
import { AMOUNT, CURRENCY, type Money, parseMoney } from "@skapi/protocol/money";
import type { VNode } from "preact";
import { control } from "../control.ts";
import { Action } from "../ui/action.tsx";
import { DialogButton } from "../ui/dialog.tsx";
import { TextField, textIn } from "../ui/fields.tsx";
import { Facts, type Parent } from "../ui/parts.tsx";
import { Snapshot } from "../ui/snapshot.tsx";

/** A null peer stands for all who have no price of their own. */
export interface PriceTarget {
  skill: string;
  peer: PeerName | null;
}

export function findPrice(prices: SetPrice[], { skill, peer }: PriceTarget): SetPrice | undefined {
  return prices.find((price) => price.skill === skill && price.peer?.id === peer?.id);
}

function priceIn(form: FormData): Money {
  const [text = "", code] = [textIn(form, "amount"), textIn(form, "currency")?.toUpperCase()];
  const money = parseMoney(text);
  if (money === undefined)
    throw new Error(`"${text}" is not an amount. Write it as 2.50, with at most 6 decimals.`);
  const { amount, currency = code ?? "" } = money;
  if (!CURRENCY.test(currency))
    throw new Error("Give the currency as a code of 3 to 5 letters, such as USD.");
  if (code !== undefined && code !== currency)
    throw new Error(`The amount is in ${currency}, and the currency is ${code}.`);
  return { amount, currency };
}

function rateIn(form: FormData, { currency }: Money): string | undefined {
  const text = textIn(form, "rate");
  if (text === undefined || currency === "USD") return undefined;
  if (AMOUNT.test(text)) return text;
  throw new Error(`"${text}" is not a rate. Write what 1 ${currency} is worth in USD, as 1.08.`);
}

function PriceForm({ prices, ...target }: PriceTarget & { prices: SetPrice[] }): VNode {
  const { skill, peer } = target;
  const own = findPrice(prices, target);
  const usual = peer === null ? undefined : findPrice(prices, { skill, peer: null });
  async function set(price: Money | null, usd?: string): Promise<string> {
    const seen = own ? { amount: own.amount, currency: own.currency } : null;
    const after = await control("prices/set", { skill, peer: peer?.id, price, seen });
    if (price && usd) await control("prices/rate", { currency: price.currency, usd });
    const now = priceText(findPrice(after.prices, target) ?? usual);
    return `${skill} is ${now}${peer ? ` for ${peer.name}` : ""}.`;
  }
  const { currency } = own ?? usual ?? prices[0] ?? {};
  return (
    <>
      <Facts of={{ Now: priceText(own ?? usual), Others: peer && priceText(usual) }} />
      <Action
        look="primary"
        label="Set price"
        hint="A client that has not accepted this much is refused until it does."
        run={async (form) => set(priceIn(form), rateIn(form, priceIn(form)))}
      >
        <div class="fields">
          <TextField label="Amount for each job" name="amount" blank="" initial={own?.amount} />
          <TextField label="Currency" name="currency" blank="Such as USD" initial={currency} />
          <TextField label="USD for one unit" name="rate" blank="If not in USD" />
        </div>
      </Action>
      {own && (
        <Action
          label="Take the price away"
          hint={peer ? "It then pays what others do." : "Clients with their own price keep it."}
          run={() => set(null)}
        />
      )}
    </>
  );
}

function PriceDialog(target: PriceTarget): VNode {
  return (
    <Snapshot load={() => control("prices/list", {})}>
      {({ prices }) => <PriceForm {...target} prices={prices} />}
    </Snapshot>
  );
}

export function PriceButton({ skill, peer, children }: PriceTarget & Parent): VNode {
  const title = `Price of ${skill} for ${peer?.name ?? "all clients"}`;
  return (
    <DialogButton title={title} body={<PriceDialog skill={skill} peer={peer} />}>
      {children}
    </DialogButton>
  );
}
