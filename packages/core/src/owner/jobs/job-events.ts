// Reads a journal's entries, which are differences between states, as what happened in its job.

import { partsOf } from "@skapi/agent/loop/messages";
import { isSummary } from "@skapi/agent/loop/summary";
import { restoreMarkers } from "@skapi/agent/markers";
import type { ProviderMessage } from "@skapi/agent/provider/types";
import type { JobEvent } from "@skapi/protocol/control/steps";
import type { RunChange } from "@skapi/tools/journal/entry";
import { iso } from "../../shared/iso.ts";
import type { JournalLine } from "./journals.ts";

type InRun = Pick<
  Extract<JobEvent, { type: "prompt" }>,
  "time" | "call" | "run" | "depth" | "subagent"
>;

function textOf(message: ProviderMessage | undefined, type: "text" | "reasoning" = "text"): string {
  const parts = message ? partsOf(message) : [];
  return parts.flatMap((part) => (part.type === type ? part.text : [])).join("\n");
}

function eventsOfMessage(message: ProviderMessage, where: InRun, isFirst: boolean): JobEvent[] {
  const [parts, text] = [partsOf(message), textOf(message)];
  if (message.role === "assistant") {
    const tools = parts.flatMap((part) =>
      part.type === "tool-call"
        ? { id: part.toolCallId, name: part.toolName, input: part.input }
        : [],
    );
    return [{ type: "step", ...where, text, reasoning: textOf(message, "reasoning"), tools }];
  }
  const given = parts.flatMap((part): JobEvent | [] => {
    if (part.type === "file" && part.data.type === "data") {
      const bytes = Buffer.byteLength(part.data.data, "base64");
      return { type: "image", ...where, mediaType: part.mediaType, bytes };
    }
    if (part.type !== "tool-result" || !("value" in part.output)) return [];
    const { toolCallId: id, toolName: name, output } = part;
    const isError = output.type === "error-text";
    return { type: "result", ...where, id, name, text: output.value as string, isError };
  });
  const type = isFirst && isSummary(text) ? "summary" : "prompt";
  return text ? [{ type, ...where, text }, ...given] : given;
}

/** Where the messages that are news begin, once `change` has been made to those `before`. */
function firstNews(before: readonly ProviderMessage[], { fields, kept, added }: RunChange): number {
  if (kept > 0) return before.length;
  const first = textOf(added[0]);
  // An image that the server refuses is taken out of a message, and all after it are stored again.
  const isSameStart = before.length > 0 && first.startsWith(textOf(before[0]));
  if (isSameStart && added.length > before.length && fields.tools === undefined)
    return before.length;
  // A new run starts with the earlier turns of its session.
  return added.length > 0 && isSummary(first) ? 0 : (fields.openingAt ?? 0);
}

export function eventsOf(lines: readonly JournalLine[]): JobEvent[] {
  const names: string[] = [];
  const runs = new Map<string, { messages: ProviderMessage[]; moves: number; label?: string }>();
  return lines.flatMap((line): JobEvent[] => {
    if (line.kind === "request") names[line.call] = line.content.name;
    const when = { time: iso(line.time), call: names[line.call] ?? "" };
    if (line.kind === "ending") return [{ type: "ending", ...when, ...line.content }];
    if (line.kind === "request") {
      const { version, input, isResumed } = line.content;
      return [{ type: "request", ...when, version, input, isResumed }];
    }
    const events: JobEvent[] = line.content.isMerged ? [{ type: "merged", ...when }] : [];
    for (const [run, change] of Object.entries(line.content.entry.runs)) {
      if (change === null) {
        runs.delete(run);
        continue;
      }
      const before = runs.get(run) ?? { messages: [], moves: 0 };
      const { messages, moves, label } = { ...before, ...change.fields };
      // A resumed run may go back to where it waited for its subagents.
      const from = moves < before.moves ? Infinity : firstNews(messages, change);
      messages.splice(change.kept, Infinity, ...change.added);
      runs.set(run, { messages, moves, ...(label && { label }) });
      const depth = run.split("/").length - 1;
      const where = { ...when, run, depth, ...(label && { subagent: label }) };
      for (const [at, message] of messages.slice(from).entries())
        events.push(...restoreMarkers(eventsOfMessage(message, where, from + at === 0)));
    }
    return events;
  });
}
