/** The opening of a chat template's control token, in the forms that model families use. */
const OPENING =
  /<(?=\u200B|[|｜][\w▁]{1,40}[|｜]>|(?:start|end)_of_turn>|<\/?SYS>>)|\[(?=\u200B|\/?(?:INST|SYSTEM_PROMPT)\])/g;

/**
 * Local servers read `<|im_start|>system` and its like as control tokens wherever they stand, so
 * data could open a system message. A zero-width space makes them text. One that stood there already
 * gets a second, so that `restoreMarkers` can tell ours from it.
 */
export function defuseMarkers(text: string): string {
  return text.replaceAll(OPENING, "$&\u200B");
}

/** For what a model writes, which may be a copy of what it was shown. */
export function restoreMarkers<Value>(written: Value): Value {
  if (typeof written === "string") return written.replaceAll(/(?<=[<[])\u200B/g, "") as Value;
  if (typeof written !== "object" || written === null) return written;
  if (Array.isArray(written)) return written.map(restoreMarkers) as Value;
  const entries = Object.entries(written).map(([key, value]) => [key, restoreMarkers(value)]);
  return Object.fromEntries(entries) as Value;
}
