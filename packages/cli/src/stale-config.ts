import { statSync } from "node:fs";
import { endpointPath } from "@skapi/host/loopback/endpoint";
import type { Home } from "@skapi/host/home/home";
import { type Line, styled } from "./terminal.ts";

const writtenAt = (path: string): number | undefined =>
  statSync(path, { throwIfNoEntry: false })?.mtimeMs;

/** The core reads config.yaml only when it starts, which is also when it writes its endpoint. */
export function staleConfigLines(home: Home): Line[] {
  const edited = writtenAt(home.config) ?? 0;
  if (edited <= (writtenAt(endpointPath(home, "core")) ?? Infinity)) return [];
  const restart = "To apply it: skapi stop && skapi serve --detach";
  return [styled("yellow", `config.yaml has changed since the daemon started. ${restart}`)];
}
