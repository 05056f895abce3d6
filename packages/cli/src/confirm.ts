import { createInterface } from "node:readline/promises";
import { SkapiError } from "@skapi/protocol/errors";
import { printable } from "./terminal.ts";

/** Returns only on a yes. */
export async function confirm(question: string): Promise<void> {
  if (!process.stdin.isTTY) {
    throw new SkapiError("USAGE", "There is no terminal to ask on. To agree, add --yes.");
  }
  const terminal = createInterface({ input: process.stdin, output: process.stderr });
  const answer = await terminal
    .question(printable(`${question} [y/N] `))
    .finally(() => terminal.close());
  if (!/^y(es)?$/i.test(answer.trim())) throw new SkapiError("CANCELLED", "Nothing was done.");
}
