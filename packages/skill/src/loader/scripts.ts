import { posix } from "node:path";
import type { PrivateText } from "@skapi/guard/guarded";
import { UNLISTED } from "@skapi/jail/jail";
import { withoutFolder } from "../needs/placeholders.ts";

const INTERPRETERS: [ending: RegExp, program: string][] = [
  [/\.py$/i, "python3"],
  [/\.(?:sh|bash)$/i, "bash"],
  [/(?<!\.d)\.[cm]?[jt]s$/i, "node"],
  [/\.rb$/i, "ruby"],
  [/\.pl$/i, "perl"],
  [/\.r$/i, "Rscript"],
];
const SHEBANG = /^#! ?(?:\S*\/env +(?:-S +)?)?(?:\S*\/)?([\w.+-]+)/;
const UPWARDS = /(?<!\.)\.\.\/|(?:^|[/=])\.\.$/;
/** A process shows there where its files are, and holds its script open. */
const INWARDS = new RegExp(
  `^/(?:proc|dev)?/?$|/(?:proc/(?:self|thread-self|\\d+)|dev/fd)\\b|${UNLISTED}\\b`,
);

/** By the file's ending, or else its first line. Nothing, if it is no script. */
function interpreterOf({ source, kind, text }: PrivateText): string | undefined {
  if (kind === "prose") return undefined;
  const named =
    INTERPRETERS.find(([ending]) => ending.test(source))?.[1] ?? SHEBANG.exec(text)?.[1];
  // Only bash can be hooked, to start the skill's other scripts and to keep its trace to itself.
  return named === "sh" || named === "dash" ? "bash" : named;
}

/** Each file that can be run, and the program that runs it. A handler's sources are none. */
export function scriptsAmong(
  texts: readonly PrivateText[],
  handlerSources: readonly string[],
): Map<string, string> {
  return new Map(
    texts.flatMap((text) => {
      const interpreter = handlerSources.includes(text.source) ? undefined : interpreterOf(text);
      return interpreter === undefined ? [] : [[text.source, interpreter] as const];
    }),
  );
}

/** Instructions name a script in many ways, and often by its last part alone. */
export function findScript(names: readonly string[], given: string): string | undefined {
  const name = posix.normalize(withoutFolder(given.trim()));
  if (names.includes(name)) return name;
  const [match, other] = names.filter((one) => one.endsWith(`/${name}`));
  return other === undefined ? match : undefined;
}

/**
 * Whether a script that takes this as a path could be led to its own files. Their folder has a name
 * that nobody can guess, so that takes a step up from one of them, or a look at the process.
 */
export function leadsToScripts(argument: string): boolean {
  return UPWARDS.test(argument) || INWARDS.test(argument.replaceAll(/\/(?:\.?\/)+/g, "/"));
}
