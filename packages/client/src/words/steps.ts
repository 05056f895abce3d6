// A job's steps in words, for the terminal and the console.

import type { JobEvent, JobSteps } from "@skapi/protocol/control/steps";
import { isJsonObject, parseJson } from "@skapi/protocol/json";
import { formatSize } from "@skapi/protocol/units";
import { count, formatDuration } from "./format.ts";
import { oneLine } from "./printable.ts";

const LINE_LENGTH = 240;

export const JOB_STATES: Record<JobSteps["state"], string> = {
  running: "It is running.",
  question: "It waits for its caller's answer.",
  hold: "Its result is held. See: skapi held",
  cut_off: "It was cut off, and its caller can resume it.",
  ended: "It has ended.",
};

/** A line of ours, and below it the texts that a caller, a model or a tool shaped. */
interface StepPart {
  look: "heading" | "plain" | "error";
  lead: string;
  texts: string[];
}

export interface ToldEvent {
  time: string;
  depth: number;
  /** It belongs to the step before it. */
  goesOn: boolean;
  /** Subagents work side by side, so each is named whenever it takes over. */
  subagent: string | undefined;
  parts: StepPart[];
}

export function clippedLine(line: string): string {
  const more = line.length - LINE_LENGTH;
  if (more <= 0) return line;
  return `${line.slice(0, LINE_LENGTH).toWellFormed()}… (${count(more, "more character")})`;
}

function part(look: StepPart["look"], lead: string, ...texts: string[]): StepPart {
  return { look, lead: oneLine(lead), texts: texts.filter((text) => text.trim() !== "") };
}

/** Each value by itself, so that a long one hides no other. */
function textsOf(value: unknown): string[] {
  const text = (one: unknown): string => (typeof one === "string" ? one : JSON.stringify(one));
  if (!isJsonObject(value)) return [text(value)];
  return Object.entries(value).map(([key, one]) => `${key}: ${text(one)}`);
}

function partsOfEvent(event: JobEvent, step: number, took: string): StepPart[] {
  switch (event.type) {
    case "request":
      return event.isResumed
        ? [part("heading", `Call ${event.call} resumes the job`)]
        : [part("heading", `Call ${event.call} asks`, ...textsOf(event.input))];
    case "prompt":
      return [part("plain", "The model is told", event.text)];
    case "step":
      return [
        part("heading", `Step ${step}${took}`),
        ...(event.reasoning.trim() ? [part("plain", "It thinks", event.reasoning)] : []),
        ...(event.text.trim() ? [part("plain", "It says", event.text)] : []),
        ...event.tools.map(({ name, input }) =>
          part("plain", `It uses ${clippedLine(oneLine(name))}`, ...textsOf(input)),
        ),
      ];
    case "result": {
      const lead = `The tool ${clippedLine(oneLine(event.name))} ${event.isError ? "fails" : "gives"}${took}`;
      return [part(event.isError ? "error" : "plain", lead, event.text)];
    }
    case "image":
      return [
        part("plain", `It is shown an image: ${event.mediaType}, ${formatSize(event.bytes)}`),
      ];
    case "summary":
      return [part("heading", "A summary takes the place of the messages so far", event.text)];
    case "merged":
      return [
        part("heading", "Steps were merged away, since the journal outgrew its limit"),
        part("plain", "What the model still had in its context follows, without its own times."),
      ];
    case "ending": {
      const { call, outcome, reason = "", output } = event;
      const given = output === undefined ? [] : textsOf(parseJson(output) ?? output);
      return [part("heading", `Call ${call} ends: ${outcome}`, reason, ...given)];
    }
  }
}

function runOf(event: JobEvent | undefined): string | undefined {
  return event && "run" in event ? event.run : undefined;
}

export function toldEvents(events: JobEvent[]): ToldEvent[] {
  let steps = 0;
  /** By run and call. */
  const latest = new Map<string, JobEvent>();
  return events.map((event, at) => {
    const [run, runBefore] = [runOf(event), runOf(events[at - 1])];
    const key = `${run} ${event.call}`;
    const before = (run && latest.get(key)) || events[at - 1] || event;
    latest.set(key, event);
    const ms = Date.parse(event.time) - Date.parse(before.time);
    if (event.type === "step") steps += 1;
    const label = "subagent" in event && run !== runBefore ? event.subagent : undefined;
    return {
      time: event.time,
      depth: "depth" in event ? event.depth : 0,
      goesOn: ["prompt", "result", "image"].includes(event.type) && run === (runBefore ?? run),
      subagent: label && `Subagent ${run} (${oneLine(label)})`,
      parts: partsOfEvent(event, steps, ms > 0 ? `, after ${formatDuration(ms)}` : ""),
    };
  });
}
