// Which changes the owner's command is told of, and when.

import type { OwnerNews } from "@skapi/host/processes/tell-owner";
import type { HealthFault } from "@skapi/protocol/control/faults";
import type { Waiting } from "@skapi/protocol/control/records";
import { MINUTE } from "@skapi/protocol/units";

/** So that no flood of strangers or flapping network floods the owner. Later news waits. */
const SPACING = MINUTE;

export interface HealthState {
  faults: HealthFault[];
  waiting: Waiting[];
}

type Item = OwnerNews & { id: string };

function itemsOf({ faults, waiting }: HealthState): Item[] {
  return [
    ...faults.map(({ level: event, code, subject }) => ({ event, code, id: `${code} ${subject}` })),
    ...waiting.map(({ kind: code, peer, skill, path, okr, held }) => {
      const id = JSON.stringify([code, peer?.id, skill, path, okr, held]);
      return { event: "waiting" as const, code, id };
    }),
  ];
}

export class NewsDesk {
  readonly #tell: (news: OwnerNews) => Promise<boolean>;
  readonly #told = new Map<string, Item>();
  readonly #triedAt = new Map<string, number>();
  #lastSeen = new Set<string>();

  /** `tell` gives whether the owner has been told. If not, it is tried again. */
  constructor(tell: (news: OwnerNews) => Promise<boolean>) {
    this.#tell = tell;
  }

  async #try({ event, code }: OwnerNews): Promise<boolean> {
    const key = `${event} ${code}`;
    if (performance.now() - (this.#triedAt.get(key) ?? -Infinity) < SPACING) return false;
    this.#triedAt.set(key, performance.now());
    return this.#tell({ event, code });
  }

  /** What lasts from one look to the next is news, so a reconnection is none. */
  async look(state: HealthState): Promise<void> {
    const items = itemsOf(state);
    const [before, now] = [this.#lastSeen, new Set(items.map(({ id }) => id))];
    this.#lastSeen = now;
    const fresh = items.filter(({ id }) => before.has(id) && !this.#told.has(id));
    for (const same of Map.groupBy(fresh, ({ code }) => code).values())
      if (await this.#try(same[0]!)) for (const item of same) this.#told.set(item.id, item);

    for (const { id, event, code } of this.#told.values()) {
      if (now.has(id) || before.has(id)) continue;
      const isLast = ![...this.#told.values()].some((one) => one.code === code && one.id !== id);
      if (event === "fault" && isLast && !(await this.#try({ event: "mended", code }))) continue;
      this.#told.delete(id);
    }
  }
}
