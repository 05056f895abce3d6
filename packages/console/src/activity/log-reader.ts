import type { LogEntry } from "@skapi/protocol/control/records";
import { control } from "../control.ts";

export const LATEST_ENTRIES = 200;

interface Filter {
  peer?: string | undefined;
  skill?: string | undefined;
  wanted?: boolean;
}

/** Gives the latest entries, newest first. It reads them again only when there is a new one. */
export function logReader(filter: Filter): (signal: AbortSignal) => Promise<LogEntry[]> {
  let held: { entries: LogEntry[]; cursor: number } | undefined;
  return async (signal) => {
    const news =
      held && (await control("logs", { ...filter, after: held.cursor, limit: 1 }, signal));
    held =
      held && news?.entries.length === 0
        ? { ...held, cursor: news.cursor }
        : await control("logs", { ...filter, limit: LATEST_ENTRIES }, signal);
    return held.entries.toReversed();
  };
}
