import { formatSize } from "@skapi/protocol/units";

/** Rounded up, so that it says 0% only of nothing. */
export function formatShare({ bytes, of }: { bytes: number; of: number }): string {
  return `${Math.ceil((100 * bytes) / Math.max(1, of))}% of ${formatSize(of)}`;
}
