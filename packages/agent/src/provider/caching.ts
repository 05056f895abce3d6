import { isEverPresent } from "../offered-tool.ts";
import type { ProviderRequest } from "./types.ts";

/** Writing to a cache can cost extra, which is worth it only if another step may read it. */
export function mayHaveNextStep({ toolChoice, tools = [] }: ProviderRequest): boolean {
  return toolChoice?.type === "auto" && tools.some(({ name }) => !isEverPresent(name));
}
