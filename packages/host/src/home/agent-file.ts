import { existsSync } from "node:fs";
import { SkapiError } from "@skapi/protocol/errors";
import { isJsonObject, parseJson } from "@skapi/protocol/json";
import { KIB } from "@skapi/protocol/units";
import { readTextFile, writePrivateFile } from "../files.ts";
import type { Home } from "./home.ts";

export interface AgentSettings {
  name: string;
  network: string;
}

const FORMAT = 1;

/** Undefined for a home that has never run. */
export function readAgent(home: Home): AgentSettings | undefined {
  if (!existsSync(home.agent)) return undefined;
  const stored = parseJson(readTextFile(home.agent, 64 * KIB));
  const { format, name, network } = isJsonObject(stored) ? stored : {};
  if (typeof format === "number" && format > FORMAT) {
    throw new SkapiError("STORAGE", `${home.agent} is from a newer skapi. Upgrade skapi.`);
  }
  if (typeof name !== "string" || typeof network !== "string") {
    throw new SkapiError("STORAGE", `${home.agent} is damaged. Restore it from a backup.`);
  }
  return { name, network };
}

export function writeAgent(home: Home, { name, network }: AgentSettings): void {
  writePrivateFile(home.agent, `${JSON.stringify({ format: FORMAT, name, network }, null, 2)}\n`);
}
