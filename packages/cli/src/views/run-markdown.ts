import type { RunReport } from "@skapi/workflow/execute";
import { isJsonObject, type Json, type JsonObject } from "@skapi/protocol/json";
import { inert, oneLine } from "../terminal.ts";
import { okrResult, stepResult, runVerdict } from "./run.ts";

/** What a code host makes a link or a mention of even when it is escaped, then all other markup. */
const ACTIVE =
  /((?:@[\w./-]+|(?:https?:\/\/|ftp:\/\/|www\.)[\w./:?=&%#~+-]*|(?:#|\bGH-)\d[\w-]*)+)|[\\`*_[\]<>|~&$#]|^[-+=:]|(?<=^\d+)[.)]/gi;
const MOST_COLUMNS = 12;
const DEEPEST_HEADING = 5;

/** A peer's text stays text: no markup, image, link or mention. */
export function inlineMarkdown(value: Json | undefined): string {
  const text = typeof value === "string" ? value : (JSON.stringify(value) ?? "");
  return oneLine(text).replaceAll(ACTIVE, (found, link?: string) =>
    link ? `\`${link}\`` : `\\${found}`,
  );
}

/** Its fence is longer than any inside. */
export function fencedMarkdown(text: string): string {
  const longest = text.matchAll(/`+/g).reduce((most, [run]) => Math.max(most, run.length), 2);
  const fence = "`".repeat(longest + 1);
  return `${fence}\n${text.trimEnd()}\n${fence}`;
}

function row(cells: (Json | undefined)[]): string {
  return `| ${cells.map(inlineMarkdown).join(" | ")} |`;
}

export function listMarkdown(items: Json[]): string {
  if (items.length === 0) return "None.";
  const columns = items.every(isJsonObject) ? [...new Set(items.flatMap(Object.keys))] : [];
  if (columns.length === 0 || columns.length > MOST_COLUMNS) {
    return items.map((item) => `- ${inlineMarkdown(item)}`).join("\n");
  }
  const rows = (items as JsonObject[]).map((item) => row(columns.map((column) => item[column])));
  return [row(columns), `|${" --- |".repeat(columns.length)}`, ...rows].join("\n");
}

function blocksOf(fields: JsonObject, level: number): string[] {
  return Object.entries(fields).flatMap(([key, value]) => {
    const label = `**${inlineMarkdown(key)}:**`;
    if (isJsonObject(value) && level <= DEEPEST_HEADING) {
      return [`${"#".repeat(level)} ${inlineMarkdown(key)}`, ...blocksOf(value, level + 1)];
    }
    if (Array.isArray(value)) return [label, listMarkdown(value)];
    if (typeof value === "string" && value.trim().includes("\n"))
      return [label, fencedMarkdown(value)];
    return [`${label} ${inlineMarkdown(value)}`];
  });
}

/** For a pull request's comment, or a CI job's summary. */
export function reportMarkdown(report: RunReport): string {
  const steps = report.steps.map((step) => ({
    step: step.name,
    peer: step.peer.name,
    skill: step.skill,
    result: stepResult(step),
  }));
  const blocks = [
    `## ${inlineMarkdown(runVerdict(report))}`,
    listMarkdown(steps),
    ...(report.okr ? [inlineMarkdown(okrResult(report.okr))] : []),
    ...report.warnings.map((warning) => `> **Warning:** ${inlineMarkdown(warning)}`),
    ...blocksOf(report.outputs, 3),
    ...(report.changes?.length ? ["### Changes", listMarkdown(report.changes as Json[])] : []),
  ];
  return inert(blocks.join("\n\n"));
}
