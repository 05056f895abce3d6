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
  /** A `code` file is a script if `quotableScriptStrings` is set, and else a handler's. */
  files?: [source: string, kind: PrivateText["kind"], text: string][];
}

export function skillOf(prompt: string, details: Details = {}): Guarded {
  const {
    files = [],
    private: kept = [],
    quotable = [],
    quotableCode = false,
    quotableScriptStrings = false,
    ...view
  } = details;
  const code = files.filter(([, kind]) => kind === "code").map(([source]) => source);
  return {
    view: { name: "s", outputSchema: { properties: { result: {} } }, ...view } as SkillView,
    configured: {},
    permitted: { share: [] },
    runner: { type: code.length === 0 || quotableScriptStrings ? "prompt" : "sandboxed" },
    scripts: new Set(quotableScriptStrings ? code : []),
    files: new Map(files.map(([source]) => [source, ""])),
    privateTexts: [["prompt", "prose", prompt] as const, ...files].map(([source, kind, text]) => ({
      source,
      kind,
      text,
    })),
    marks: { private: kept, quotable, quotableCode, quotableScriptStrings },
  };
}

export const english = skillOf(prose(WORDS));
export const chinese = skillOf(IDEOGRAPHS.map((one, at) => (at % 17 ? one : `${one}，`)).join(""));

/** A peer that has been shown all that it may be, from the last 400 words. */
export async function spentPeer(skill = english): Promise<ReturnType<typeof peer>> {
  const send = peer();
  for (let at = 600; at < 990; at += 5) await send(skill, passage(at, 5));
  return send;
}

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
    const { output, withheld, hold } = sent.value;
    return {
      verdict: hold ? "held" : withheld ? "withheld" : "passed",
      evidence: hold?.reason ?? guard.remarks,
      output,
      text: output.result,
    };
  }
  return Object.assign(send, { records });
}
