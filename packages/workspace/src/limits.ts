import { SkapiError } from "@skapi/protocol/errors";
import { formatSize } from "@skapi/protocol/units";
import { WORKSPACE_LIMITS } from "@skapi/protocol/wire/files";
import { IGNORE_FILE } from "./ignore-rules.ts";
import { excessOf } from "./manifest.ts";

const LARGEST_NAMED = 5;

/** Refuses files past a limit, and says where most of them are. */
export function checkLimits(what: string, files: ReadonlyMap<string, { size: number }>): void {
  const bytes = files.values().reduce((sum, { size }) => sum + size, 0);
  const excess = excessOf({ files: files.size, bytes });
  if (excess === undefined) return;

  const tops = new Map<string, { files: number; bytes: number }>();
  for (const [path, { size }] of files) {
    const top = path.slice(0, path.indexOf("/") + 1) || path;
    const sum = tops.get(top) ?? { files: 0, bytes: 0 };
    tops.set(top, { files: sum.files + 1, bytes: sum.bytes + size });
  }
  const by = files.size > WORKSPACE_LIMITS.files ? "files" : "bytes";
  const largest = [...tops]
    .sort(([, a], [, b]) => b[by] - a[by])
    .slice(0, LARGEST_NAMED)
    .map(([top, sum]) => {
      const count = top.endsWith("/") ? ` in ${sum.files.toLocaleString("en")} files` : "";
      return `  ${top}  ${formatSize(sum.bytes)}${count}\n`;
    });
  throw new SkapiError(
    "TOO_LARGE",
    `${what} has ${excess}, which is the limit. Nothing was sent. The largest parts are:\n` +
      `${largest.join("")}Name what the skill does not need in ${IGNORE_FILE}, which reads like .gitignore.`,
  );
}
