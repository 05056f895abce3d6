import { accessSync, constants, statSync } from "node:fs";
import { delimiter, isAbsolute, join } from "node:path";

function isRunnable(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return statSync(path).isFile();
  } catch {
    return false;
  }
}

/** Every program of that name in the folders, in order. By default they are those of `PATH`. */
export function findPrograms(
  name: string,
  folders: readonly string[] = (process.env["PATH"] ?? "").split(delimiter),
): string[] {
  return folders
    .filter((folder) => isAbsolute(folder))
    .map((folder) => join(folder, name))
    .filter(isRunnable);
}
