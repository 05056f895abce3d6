// Finds the URLs that stand whole in a text. A part of one is none: where it is cut could say something.

export const MAX_URL_LENGTH = 4096;

/** Brackets belong to a URL only in pairs, and one URL may follow another with no space. */
const URL_RUN =
  /https?:\/\/(?:(?![,;|']https?:)[^\s\0<>"`\\()[\]]|\([^\s()<>"]{0,200}\)|\[[\w:.]{0,60}\]){1,4097}/gi;
/** Markdown writes a URL that has a lone bracket like this. */
const IN_ANGLES = /<(https?:\/\/[^\s<>]{1,4096})>/gi;
const MARKDOWN_TARGET = /\]\(([^\s()]{1,4096})[ )]/g;
const BARE_SITE = /(?<![\w@./:-])(?:[a-z\d-]{1,63}\.){1,8}[a-z]{2,24}(?![\w@-])[^\s<>"`]{0,2048}/gi;
const ROOT_PATH = /(?<![^\s`"'(])\/[\w.-][\w./-]{0,200}/g;
const SEPARATOR = /[,;|'，。、；）」』】”’]/;
const CLOSING_MARKS = /[.,;:!?'*_~…]{1,8}$/;

/** As it is requested. A fragment is never sent, so it makes no other URL. */
export function requested(given: string, base?: URL): URL | undefined {
  const url = URL.parse(given, base?.href);
  if (url === null || !/^https?:$/.test(url.protocol)) return undefined;
  url.hash = "";
  return url.href.length <= MAX_URL_LENGTH ? url : undefined;
}

function matches(text: string, pattern: RegExp, most: number): string[] {
  return Array.from(text.matchAll(pattern).take(most), ([whole, inner = whole]) => inner);
}

/** A text does not say whether the mark after a URL is part of it, or how it escapes one. */
function readings(run: string): string[] {
  const ends = [run, run.split(SEPARATOR, 1)[0] ?? run];
  const all = [...ends, ...ends.map((one) => one.replace(CLOSING_MARKS, ""))];
  return [...new Set([...all, ...all.map((one) => one.replaceAll("&amp;", "&"))])];
}

/** With a `base`, also the relative links of Markdown. */
export function urlsIn(written: string, base?: URL, most = Infinity): URL[] {
  const text = written.replaceAll("\\/", "/").replaceAll(String.raw`\u0026`, "&");
  const exact = (base ? [IN_ANGLES, MARKDOWN_TARGET] : [IN_ANGLES]).flatMap((pattern) =>
    matches(text, pattern, most),
  );
  const found = [...matches(text, URL_RUN, most).flatMap(readings), ...exact];
  return found.flatMap((one) => requested(one, base) ?? []);
}

/** People also write a site as `example.com/prices`. */
export function urlsMeantIn(text: string, most = Infinity): URL[] {
  const bare = matches(text, BARE_SITE, most).map((one) => `https://${one} http://${one}`);
  return [...urlsIn(text, undefined, most), ...urlsIn(bare.join("\n"))];
}

/** Such as `/llms.txt`. */
export function rootPathsIn(text: string): string[] {
  return (text.match(ROOT_PATH) ?? []).flatMap(readings);
}
