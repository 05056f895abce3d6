// A command is split into words once, here, and no shell ever reads it.

import { parse } from "shell-quote";
import { SkapiError } from "./errors.ts";

/** The library passes over a quote that is left open. That would change these two words. */
const SENTINEL = ` '"' "'"`;

export function splitCommand(given: string): string[] {
  const text = given.trim();
  function refuse(what: string): never {
    throw new SkapiError(
      "USAGE",
      `A command is one program with its arguments, and no shell reads it, so it cannot have ${what}. Put in single quotes what is meant as it is written.`,
    );
  }
  function wordsOf(line: string): string[] {
    const variable = (name: string): undefined => (name ? refuse(`$${name}`) : undefined);
    return parse(line, variable).map((part) => {
      if (typeof part === "string") return part;
      if ("pattern" in part) return part.pattern;
      return refuse("op" in part ? part.op : "a comment");
    });
  }
  if (text === "") throw new SkapiError("USAGE", "The command is empty.");
  if (text.includes("\0")) refuse("a NUL character");
  let words: string[];
  try {
    words = wordsOf(text + SENTINEL);
  } catch (error) {
    throw error instanceof SkapiError ? error : refuse("${");
  }
  if (words.splice(-2).join("") !== `"'`) refuse("a quote that is not closed");
  if (
    parse(text.replaceAll("\n", ";")).some(
      (part) => typeof part !== "string" && !("pattern" in part),
    )
  )
    refuse("a second line");
  if (/^\w+=/.test(words[0]!)) refuse(`a variable in front, such as ${words[0]}`);
  return words;
}
