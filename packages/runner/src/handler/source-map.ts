import { SourceMap, type SourceMapPayload } from "node:module";
import type { Bundle } from "@skapi/skill/skill";

/** What a bundle is called in stack traces. */
export const BUNDLE_NAME = "skill-bundle.js";

/** An error's text, and the place in the skill's own files that its stack leads to. */
export function withOrigin(bundle: Bundle, message: string, stack: string): string {
  const [, line, column] = /skill-bundle\.js:(\d+):(\d+)/.exec(stack) ?? [];
  if (line === undefined) return message;
  const map = new SourceMap(JSON.parse(bundle.sourceMap) as SourceMapPayload);
  const origin = map.findOrigin(Number(line), Number(column));
  return "fileName" in origin
    ? `${message} (${origin.fileName}, line ${origin.lineNumber})`
    : message;
}
