import type { Authority } from "@skapi/protocol/authority";
import { oneLine } from "./printable.ts";

const OPERATIONS = ["read", "write", "fetch", "skills"] as const;

export function permissionsOf(authority: Authority): string[] {
  return OPERATIONS.flatMap((operation) => [
    ...authority[operation].map((target) => `${operation.padEnd(7)}${oneLine(target)}`),
    ...authority.tolerate[operation].map(
      (target) => `${operation.padEnd(7)}${oneLine(target)} (tolerated, and logged)`,
    ),
  ]);
}
