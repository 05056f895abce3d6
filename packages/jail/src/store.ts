import { hash } from "node:crypto";
import { existsSync, mkdirSync, mkdtempSync, renameSync } from "node:fs";
import { rm } from "node:fs/promises";
import { dirname, join } from "node:path";

/** The folder in `store` for whatever `contents` describes. */
export function storedAt(store: string, kind: string, contents: unknown): string {
  return join(store, `${kind}-${hash("sha256", JSON.stringify(contents)).slice(0, 24)}`);
}

/** Makes the folder unless it is there. It appears whole or not at all, whoever else makes it. */
export async function makeOnce(
  folder: string,
  fill: (draft: string) => void | Promise<void>,
): Promise<void> {
  if (existsSync(folder)) return;
  mkdirSync(dirname(folder), { recursive: true, mode: 0o700 });
  const draft = mkdtempSync(join(dirname(folder), "draft-"));
  try {
    await fill(draft);
    if (!existsSync(folder)) renameSync(draft, folder);
  } catch (error) {
    if (!existsSync(folder)) throw error;
  } finally {
    await rm(draft, { recursive: true, force: true });
  }
}
