import type { Json, JsonObject } from "@skapi/protocol/json";
import { type Line, oneLine, styled } from "../terminal.ts";

function isEmpty(value: Json[] | JsonObject): boolean {
  return Object.keys(value).length === 0;
}

/** `lead` is `key:` or `-`, after its indentation; what the value holds goes under it at `margin`. */
function outline(lead: string, value: Json, margin: string, lines: string[]): void {
  if (typeof value === "string" && value.trimEnd().includes("\n")) {
    lines.push(lead, margin + value.trimEnd().replaceAll("\n", `\n${margin}`));
  } else if (typeof value === "string") {
    lines.push(`${lead} ${value.trimEnd() || '""'}`);
  } else if (typeof value !== "object" || value === null || isEmpty(value)) {
    lines.push(`${lead} ${JSON.stringify(value)}`);
  } else if (Array.isArray(value)) {
    lines.push(lead);
    for (const item of value) outline(`${margin}-`, item, `${margin}  `, lines);
  } else {
    const inList = lead.endsWith("-");
    if (!inList) lines.push(lead);
    for (const [index, [key, item]] of Object.entries(value).entries()) {
      const start = inList && index === 0 ? `${lead} ` : margin;
      outline(`${start}${oneLine(key)}:`, item, `${margin}  `, lines);
    }
  }
}

/** A skill's output for a person: a lone text as it is, and anything else as an outline. */
export function outputLines(output: JsonObject): string[] {
  const entries = Object.entries(output);
  const only = entries.length === 1 ? entries[0]?.[1] : undefined;
  if (typeof only === "string") return [only.replace(/\r?\n$/, "")];
  const lines: string[] = [];
  for (const [key, value] of entries) outline(`${oneLine(key)}:`, value, "  ", lines);
  return lines.length > 0 ? lines : ["{}"];
}

/** The filter drops a mistyped optional key, which would otherwise go unnoticed. */
export function ignoredLines(keys: readonly string[]): Line[] {
  const text = `Left out, since the skill has no such input: ${keys.join(", ")}`;
  return keys.length === 0 ? [] : [styled("yellow", oneLine(text))];
}
