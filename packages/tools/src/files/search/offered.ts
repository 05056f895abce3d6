// Glob and Grep, with the arguments that they have in Claude Code.

import { unlessThrown } from "@skapi/protocol/result";
import { z } from "zod";
import type { Frame } from "../../call.ts";
import { type ModelTool, offer } from "../../tool.ts";
import { newFileText } from "../encoding.ts";
import { decidePath, type Place } from "../places.ts";
import { globsIn, scopeOf } from "./globs.ts";
import type { GrepQuery } from "./grep.ts";
import { SEARCH, USUAL_RESULTS } from "./tool.ts";

const start = "workspace";
/** Far above what a result can hold, and within what ripgrep takes. */
const MAX_NUMBER = 10_000_000;

const Text = z
  .string()
  .max(16_000)
  .regex(/^[^\0]*$/, "Write a NUL as \\x00.");
const Glob = Text.max(2000);
const Path = z.string().optional().describe("A folder or a file. The whole workspace if left out.");
const Count = z.int().min(0).max(MAX_NUMBER).optional();
const Switch = z.boolean().optional();

const GREP = {
  pattern: Text.min(1),
  path: Path,
  glob: Glob.optional().describe("Only files that match this, such as *.ts or *.{ts,tsx}."),
  type: Text.optional().describe("Only files of one of ripgrep's types, such as js, py or rust."),
  output_mode: z
    .enum(["content", "files_with_matches", "count"])
    .optional()
    .describe("content if left out."),
  "-i": Switch.describe("Ignore case."),
  "-n": Switch.describe("Number the lines. True if left out."),
  "-o": Switch.describe("Show only the parts that match."),
  "-A": Count.describe("Lines to show after each match."),
  "-B": Count.describe("Lines to show before each match."),
  "-C": Count.describe("Lines to show around each match."),
  context: Count.describe("The same as -C."),
  multiline: Switch.describe("A match may span lines, and . also matches a line's end."),
  head_limit: Count.describe(
    `At most so many results. ${USUAL_RESULTS} if left out, and 0 for all that fit.`,
  ),
  offset: Count.describe("Results to skip."),
  encoding: z
    .string()
    .min(1)
    .optional()
    .describe("Of the files that are not UTF-8, such as windows-1252."),
};

function queryOf(given: z.infer<z.ZodObject<typeof GREP>>): GrepQuery {
  const { pattern, encoding, output_mode: mode = "content", head_limit: limit } = given;
  const idle = (["-A", "-B", "-C", "context", "-o"] as const).filter((name) => given[name]);
  if (mode !== "content" && idle.length > 0)
    throw new Error(
      `${mode} shows no lines. Leave "${idle.join('" and "')}" out, or ask for content.`,
    );
  // An unknown name is refused here, where the error can say so.
  newFileText(encoding);
  const around = Math.max(given["-C"] ?? 0, given.context ?? 0);
  return {
    pattern,
    encoding,
    mode,
    ignoreCase: given["-i"] ?? false,
    multiline: given.multiline ?? false,
    lineNumbers: given["-n"] ?? true,
    onlyMatching: given["-o"] ?? false,
    // Some models fill in every argument, with 0 for those that they do not mean.
    before: given["-B"] || around,
    after: given["-A"] || around,
    offset: given.offset ?? 0,
    limit: limit === 0 ? MAX_NUMBER : (limit ?? USUAL_RESULTS),
  };
}

/** `further` tells the model of the places on the owner's disk. */
export function searchTools(frame: Frame, further: string): Record<"Glob" | "Grep", ModelTool> {
  const placeOf = (path: string): Place | undefined => {
    const decided = unlessThrown(() => decidePath(frame, "read", { path, start }));
    return decided?.verdict === "halt" ? undefined : decided?.place;
  };
  /** A plugin's instructions name its files by a variable, or by steps up. */
  function inPlugin(glob: string): string {
    const [folder = ""] = /^\$\{?CLAUDE_PLUGIN_ROOT\b\}?\/|^(?:\.\.\/)+/.exec(glob) ?? [];
    const place = folder ? placeOf(folder) : undefined;
    return place?.area === "skill" ? `${place.name}/${glob.slice(folder.length)}` : glob;
  }
  const scope = (path: string | undefined, globs = ""): ReturnType<typeof scopeOf> =>
    scopeOf(path || ".", globsIn(globs).map(inPlugin), (folder) => placeOf(folder) !== undefined);
  return {
    Glob: offer(frame, {
      description: `List the files that match one of ripgrep's globs, such as src/**/*.ts, by name. A glob with no slash matches at any depth.${further}`,
      shape: { pattern: Glob.min(1), path: Path },
      tool: SEARCH,
      input: ({ pattern, path }) => ({ ...scope(path, pattern), start }) as const,
      show: (found) => found,
    }),
    Grep: offer(frame, {
      description: `Search files, also PDF and Office ones, for a regular expression in ripgrep's syntax. Prose may have curly quotes and no-break spaces, so write . for a quote and \\s for a space.${further}`,
      shape: GREP,
      tool: SEARCH,
      input: (given) =>
        ({
          ...scope(given.path, given.glob),
          start,
          type: given.type || undefined,
          grep: queryOf(given),
        }) as const,
      show: (found) => found,
    }),
  };
}
