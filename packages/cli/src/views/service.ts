import type { InstalledService } from "@skapi/host/processes/service";

export function serviceLines({ path, enable, notes }: InstalledService): string[] {
  return [`Wrote ${path}. Turn it on with:`, ...enable.map((line) => `  ${line}`), ...notes];
}
