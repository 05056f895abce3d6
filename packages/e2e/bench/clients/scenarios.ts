// The four jobs that each client must get through, and what the owner's model does in them.

import { setTimeout as sleep } from "node:timers/promises";
import { SECOND } from "@skapi/protocol/units";
import type { ModelScript } from "@skapi/testkit/stub-model";
import { write } from "../../src/play.ts";

export interface Scenario {
  name: string;
  answer: string;
  /** The skill asks before it works. */
  asks?: true;
  /** The job lasts this long, and the client waits `limitMs` for a tool, or else as it does by default. */
  lastsMs?: number;
  limitMs?: number;
  /** The model takes no notice of what its call printed, and makes it again. */
  retries?: true;
}

export const CHANGED_FILE = "fixed.txt";
export const USERS_REPLY = "customers";
const QUESTION = { question: "For whom?", options: ["staff", USERS_REPLY] };
/** One line, in which no piece is like another. */
const LONG_ANSWER = Array.from({ length: 12_500 }, (_, at) => `w${100_000 + at};`).join("");

export const SCENARIOS: Scenario[] = [
  { name: "question", answer: "Fixed for them.", asks: true },
  { name: "slow", answer: "Fixed at last.", lastsMs: 30 * SECOND, limitMs: 10 * SECOND },
  { name: "long-answer", answer: LONG_ANSWER },
  {
    name: "retry",
    answer: "Fixed once.",
    lastsMs: 15 * SECOND,
    limitMs: 5 * SECOND,
    retries: true,
  },
];

/** Run only by name, since it takes over five minutes. */
export const UNSHORTENED: Scenario = { name: "slower", answer: "Fixed.", lastsMs: 330 * SECOND };

export function changeOf({ name, asks }: Scenario): string {
  return `${name}, for ${asks ? USERS_REPLY : "anyone"}\n`;
}

export function ownersScript(scenario: Scenario, onStart: () => void): ModelScript {
  return async ({ toolResults: { length: steps }, body, signal }) => {
    if (steps === 0) onStart();
    if (scenario.asks && steps === 0)
      return { calls: [{ name: "AskUserQuestion", input: QUESTION }] };
    if (steps > (scenario.asks ? 1 : 0)) return scenario.answer;
    await sleep(scenario.lastsMs ?? 0, undefined, { signal }).catch(() => {});
    const isAnswered = !scenario.asks || JSON.stringify(body.messages.at(-1)).includes(USERS_REPLY);
    return { calls: [write(CHANGED_FILE, isAnswered ? changeOf(scenario) : "No answer came.\n")] };
  };
}
