// What the guard's tests share.

import type { JsonObject } from "@skapi/protocol/json";
import type { SkillView } from "@skapi/protocol/view";
import { prose, secretIdeographs, secretWords } from "@skapi/testkit/prose";
import { CallGuard } from "./call-guard.ts";
import type { Guarded, PrivateText } from "./guarded.ts";
import { memoryRecords } from "./records.ts";

export const WORDS = secretWords(1000, 1);
export const IDEOGRAPHS = secretIdeographs(2000, 2);

export function passage(from: number, words: number): string {
  return WORDS.slice(from, from + words).join(" ");
}

interface Details extends Partial<Guarded["marks"]>, Partial<SkillView> {
  files?: [source: string, kind: PrivateText["kind"], text: string][];
}

export function skillOf(prompt: string, details: Details = {}): Guarded {
  const {
    files = [],
    private: kept = [],
    quotable = [],
    privateCode = false,
    quotableScriptStrings = false,
    ...view
  } = details;
  return {
    view: { name: "s", outputSchema: { properties: { result: {} } }, ...view } as SkillView,
    configured: {},
    permitted: { share: [] },
    files: new Map(),
    privateTexts: [["prompt", "prose", prompt] as const, ...files].map(([source, kind, text]) => ({
      source,
      kind,
      text,
    })),
    marks: { private: kept, quotable, privateCode, quotableScriptStrings },
  };
}

export const english = skillOf(prose(WORDS));
export const chinese = skillOf(IDEOGRAPHS.map((one, at) => (at % 17 ? one : `${one}，`)).join(""));

/** One peer, which is sent one reply a call. */
export function peer(records = memoryRecords()) {
  async function send(
    called: Guarded,
    reply: string | JsonObject,
    input: JsonObject = {},
    fits: (output: JsonObject) => boolean = () => true,
  ) {
    const guard = new CallGuard(called, records);
    guard.addCallerText(input);
    const sent = await guard.clear({
      output: typeof reply === "string" ? { result: reply } : reply,
      fits,
    });
    if (!sent.ok)
      return { verdict: sent.error.recital ? "recital" : "failed", evidence: sent.error.evidence };
    const { output, withheld } = sent.value;
    return {
      verdict: withheld ? "withheld" : "passed",
      evidence: guard.withheld.join(),
      output,
      text: output.result,
    };
  }
  return Object.assign(send, { records });
}
