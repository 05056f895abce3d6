// What a model gets in place of a script's source. Whatever these patterns miss is left out.

const HEADING = "[The source of this script is not shown. This is what it says of its use.]";
const SILENT =
  "[The source of this script is not shown, and it says nothing of its use. Try --help.]";

const STRING = String.raw`[rRfFuU]?(?:"""[^]*?"""|'''[^]*?'''|"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*')`;
/** Comments are tokens too, so that a quote in one opens no string. */
const PYTHON_TOKEN = new RegExp(String.raw`#.*|${STRING}|\w+|\S`, "g");
const IS_STRING = /^[rRfFuU]?["']/;
const DECLARES_OPTION = /^(?:add_argument|add_parser|add_option|ArgumentParser|option|argument)$/;
const TELLS_OF_OPTION = /^(?:help|description|epilog|usage|choices|required|nargs|action)$/;

const HEADER = /^(?:[ \t]*(?:#|\/\/).*\n)+/;
const DOC_COMMENT = /^\s*(?:["']use strict["'];?\s*)?\/\*\*?([^]*?)\*\//;
const USAGE_STRING = /(["'`])((?:\\n|\s){0,8}usage:(?:(?!\1)[^\\]|\\.){1,2000})\1/gi;
const USAGE_DOCUMENT = /<<-? *["']?(\w{1,40})["']?.*\n(\s{0,8}usage\b[^]{0,4000}?)\n\s*\1$/gim;

function unquoted(token: string): string {
  return token
    .replace(/^[rRfFuU]?("""|'''|"|')([^]*)\1$/, "$2")
    .replaceAll(/^[ \t]+$/gm, "")
    .trim();
}

/** The tokens from `start` on, up to the first of `ends` that lies outside all brackets. */
function upTo(tokens: string[], start: number, ends: string): string[] {
  let end = start;
  for (let depth = 0; end < tokens.length; end++) {
    const token = tokens[end]!;
    if (depth === 0 && token.length === 1 && ends.includes(token)) break;
    if (/^[([{]$/.test(token)) depth++;
    if (/^[)\]}]$/.test(token)) depth--;
  }
  return tokens.slice(start, end);
}

/** An option's names and the literal words about it, from the arguments that declare it. */
function optionIn(tokens: string[]): string {
  const parts: string[] = [];
  for (let at = 0; at < tokens.length; at++) {
    const argument = upTo(tokens, at, ",");
    at += argument.length;
    const [first = "", second] = argument;
    const words = argument
      .filter((token) => IS_STRING.test(token) || token === "True")
      .map(unquoted);
    if (words.length === 0) continue;
    if (IS_STRING.test(first)) parts.push(words.join(" "));
    else if (second === "=" && TELLS_OF_OPTION.test(first))
      parts.push(`(${first}: ${words.join(" ")})`);
  }
  return parts.join(" ");
}

function pythonUsage(source: string): string[] {
  const tokens = (source.match(PYTHON_TOKEN) ?? []).filter((token) => !token.startsWith("#"));
  const docstring = (token = ""): string => (IS_STRING.test(token) ? unquoted(token) : "");
  return [
    docstring(tokens[0]),
    ...tokens.map((token, at) => {
      if (DECLARES_OPTION.test(token) && tokens[at + 1] === "(")
        return optionIn(upTo(tokens, at + 2, ")"));
      if (token !== "def" && token !== "class") return "";
      const text = docstring(tokens[at + upTo(tokens, at, ":").length + 1]);
      return text && `${tokens[at + 1]}: ${text}`;
    }),
  ];
}

/** Other languages have a comment at the top. A plain one may as well be a note on the method. */
function headerUsage(source: string): string[] {
  const code = source.replace(/^#!.*\n/, "").trimStart();
  const header = HEADER.exec(code)?.[0] ?? "";
  return [
    /\busage\b/i.test(header) ? header.replaceAll(/^[ \t]*(?:#+|\/\/) ?/gm, "") : "",
    DOC_COMMENT.exec(code)?.[1]?.replaceAll(/^[ \t]*\* ?/gm, "") ?? "",
    ...Array.from(code.matchAll(USAGE_DOCUMENT), ([, , text = ""]) => text),
  ];
}

/** A script's docstrings, options and usage messages. */
export function usageOf(text: string, isPython: boolean): string {
  const source = text.replaceAll("\r\n", "\n");
  const described = isPython ? pythonUsage(source) : headerUsage(source);
  const messages = Array.from(source.matchAll(USAGE_STRING), ([, , message = ""]) =>
    message.trim(),
  ).filter((message) => !described.some((part) => part.includes(message)));
  const parts = [...new Set([...described, ...messages].map((part) => part.trim()))].filter(
    Boolean,
  );
  return `${parts.length === 0 ? SILENT : [HEADING, ...parts].join("\n")}\n`;
}
