import { count, formatDuration, formatTime } from "@skapi/client/words/format";
import type { JobEvent, JobSteps } from "@skapi/protocol/control/steps";
import { isJsonObject, parseJson } from "@skapi/protocol/json";
import { formatSize } from "@skapi/protocol/units";
import { indent, type Line, oneLine, styled } from "../terminal.ts";

/** Of a long text. Its end is where a program says what went wrong. */
const SHOWN = { firstLines: 6, lastLines: 4, lineLength: 240 };

const STATES: Record<JobSteps["state"], string> = {
  running: "It is running.",
  question: "It waits for its caller's answer.",
  hold: "Its result is held. See: skapi held",
  cut_off: "It was cut off, and its caller can resume it.",
  ended: "It has ended.",
};

function clipped(line: string): string {
  const more = line.length - SHOWN.lineLength;
  if (more <= 0) return line;
  return `${line.slice(0, SHOWN.lineLength).toWellFormed()}… (${count(more, "more character")})`;
}

/** A caller or a model shaped this text, so none of its lines may pose as one of ours. */
function quoted(text: string): string[] {
  if (text.trim() === "") return [];
  const lines = text.trimEnd().split(/\r?\n/);
  const more = lines.length - SHOWN.firstLines - SHOWN.lastLines;
  const barred = (some: string[]): string[] => some.map((line) => `  | ${clipped(line)}`);
  if (more <= 1) return barred(lines);
  return [
    ...barred(lines.slice(0, SHOWN.firstLines)),
    `  … ${more} more lines`,
    ...barred(lines.slice(-SHOWN.lastLines)),
  ];
}

/** Each value is shortened by itself, so that a long one hides no other. */
function quotedValue(value: unknown): string[] {
  if (!isJsonObject(value))
    return quoted(typeof value === "string" ? value : JSON.stringify(value));
  return Object.entries(value).flatMap(([key, one]) =>
    quoted(`${key}: ${typeof one === "string" ? one : JSON.stringify(one)}`),
  );
}

function linesOf(event: JobEvent, step: number, took: string): Line[] {
  const heading = (text: string): Line =>
    styled("bold", `${formatTime(event.time)}  ${oneLine(text)}`);
  switch (event.type) {
    case "request":
      return event.isResumed
        ? [heading(`Call ${event.call} resumes the job`)]
        : [heading(`Call ${event.call} asks`), ...quotedValue(event.input)];
    case "prompt":
      return ["The model is told", ...quoted(event.text)];
    case "step":
      return [
        heading(`Step ${step}${took}`),
        ...(event.reasoning.trim() ? ["It thinks", ...quoted(event.reasoning)] : []),
        ...(event.text.trim() ? ["It says", ...quoted(event.text)] : []),
        ...event.tools.flatMap(({ name, input }) => [
          `It uses ${clipped(oneLine(name))}`,
          ...quotedValue(input),
        ]),
      ];
    case "result": {
      const lead = `The tool ${clipped(oneLine(event.name))} ${event.isError ? "fails" : "gives"}${took}`;
      return [event.isError ? styled("yellow", lead) : lead, ...quoted(event.text)];
    }
    case "image":
      return [`It is shown an image: ${oneLine(event.mediaType)}, ${formatSize(event.bytes)}`];
    case "summary":
      return [heading("A summary takes the place of the messages so far"), ...quoted(event.text)];
    case "merged":
      return [
        heading("Steps were merged away, since the journal outgrew its limit"),
        "What the model still had in its context follows, without its own times.",
      ];
    case "ending": {
      const { call, outcome, reason = "", output } = event;
      const given = output === undefined ? [] : quotedValue(parseJson(output) ?? output);
      return [heading(`Call ${call} ends: ${outcome}`), ...quoted(reason), ...given];
    }
  }
}

function runOf(event: JobEvent | undefined): string | undefined {
  return event && "run" in event ? event.run : undefined;
}

/** Subagents work side by side, so each is named whenever it takes over. */
function subagentLines(event: JobEvent, previous: JobEvent | undefined): Line[] {
  if (!("run" in event) || event.subagent === undefined || event.run === runOf(previous)) return [];
  return [styled("bold", `Subagent ${event.run} (${oneLine(event.subagent)})`)];
}

export function stepLines({ job, skill, version, digest, peer, state, events }: JobSteps): Line[] {
  let steps = 0;
  /** By run and call. */
  const latest = new Map<string, JobEvent>();
  const lines = events.flatMap((event, at) => {
    const key = `${runOf(event)} ${event.call}`;
    const before = (runOf(event) && latest.get(key)) || events[at - 1] || event;
    latest.set(key, event);
    const ms = Date.parse(event.time) - Date.parse(before.time);
    if (event.type === "step") steps += 1;
    const own = linesOf(event, steps, ms > 0 ? `, after ${formatDuration(ms)}` : "");
    const margin = "    ".repeat("depth" in event ? event.depth : 0);
    const isPart = ["prompt", "result", "image"].includes(event.type);
    const isOtherRun = runOf(event) !== (runOf(events[at - 1]) ?? runOf(event));
    const name = subagentLines(event, events[at - 1]);
    return [
      ...(isPart && !isOtherRun ? [] : [""]),
      ...[...name, ...own].map((line) =>
        typeof line === "string"
          ? indent(line, margin)
          : { ...line, text: indent(line.text, margin) },
      ),
    ];
  });
  const about = `Job ${job}: ${skill} ${version} (files ${digest.slice(0, 12)}) for ${peer}`;
  return [styled("bold", oneLine(about)), ...lines, "", STATES[state]];
}
