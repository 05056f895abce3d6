import type { Span } from "./quotable.ts";

/** In order, and joined where they touch, or where what lies between them `isNothing`. */
export function joinSpans(spans: readonly Span[], isNothing?: (gap: Span) => boolean): Span[] {
  const joined: Span[] = [];
  for (const span of spans.toSorted((a, b) => a.start - b.start)) {
    const last = joined.at(-1);
    if (last && (span.start <= last.end || isNothing?.({ start: last.end, end: span.start }))) {
      last.end = Math.max(last.end, span.end);
    } else joined.push({ ...span });
  }
  return joined;
}
