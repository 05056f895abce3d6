import type { MeantForCallers } from "@skapi/protocol/control/quoting";
import { firstFew } from "@skapi/protocol/first-few";
import { shellWord } from "@skapi/protocol/shell";
import { formatSize } from "@skapi/protocol/units";

/** Rounded up, so that it says 0% only of nothing. */
export function formatShare({ bytes, of }: { bytes: number; of: number }): string {
  return `${Math.ceil((100 * bytes) / Math.max(1, of))}% of ${formatSize(of)}`;
}

/** What a skill seems to hand over, and the one command that lets it. Undefined for nothing. */
export function handOverAdvice(
  skill: string,
  { code, files }: MeantForCallers,
): { sentence: string; command: string } | undefined {
  if (!code && files.length === 0) return undefined;
  const things = [code && "its code", files.length > 0 && firstFew(files)].filter(Boolean);
  const flags = [...(code ? ["--code"] : []), ...files.map((file) => `--file ${shellWord(file)}`)];
  return {
    sentence: `It seems to exist to hand over ${things.join(" and ")}. The leak guard lets a caller have a quarter of each file, and holds a result with more.`,
    command: `skapi skill quote ${shellWord(skill)} ${flags.join(" ")}`,
  };
}
