// A first start waits for the bridge to register, and has nothing else to do meanwhile.

import type { Config } from "@skapi/host/home/config-schema";
import { type Scan, scanSkills } from "@skapi/skill/loader/scan";

/** By path, with every handler in the sandbox. */
export type EarlyScans = Map<string, Promise<Scan | undefined>>;

export function readAhead(paths: string[], config: Config): EarlyScans {
  // Which skill such a setting belongs to is in the database, which is not open yet.
  if (config.skills.values().some(({ unsandboxed }) => unsandboxed)) return new Map();
  const options = { config, isUnsandboxed: (): boolean => false };
  // The scan that counts meets the same fault, and reports it.
  return new Map(paths.map((path) => [path, scanSkills(path, options).catch(() => undefined)]));
}
