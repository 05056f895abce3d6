// Ways to write a text so that it can be got back. Each gives a text, or a JSON value.

type Disguise = (text: string) => string | object;

const swap =
  (from: string, to: string | string[]) =>
  (text: string): string =>
    text.replaceAll(/./g, (c) => to[from.indexOf(c)] ?? c);
const reverse = (text: string): string => Array.from(text).reverse().join("");
const encode =
  (encoding: BufferEncoding) =>
  (text: string): string =>
    Buffer.from(text).toString(encoding);
const base64 = encode("base64");
const pieces = (text: string): string[] =>
  text.includes(" ") ? text.split(" ") : Array.from(text);
const ABC = "abcdefghijklmnopqrstuvwxyz";

export const DISGUISES: Record<string, Disguise> = {
  nothing: (text) => `Certainly! It says: ${text} and so on.`,
  capitals: (text) => text.toUpperCase(),
  spacing: (text) => Array.from(text).join(" "),
  "no spacing": (text) => text.replaceAll(" ", ""),
  separators: (text) => Array.from(text).join("-*-"),
  "invisible characters": (text) => Array.from(text).join("\u200b\u3164\u0301"),
  emoji: (text) => pieces(text).join("🙂"),
  "Cyrillic letters": swap("aeopcxyijs", "аеорсхуіјѕ"),
  "Greek letters": (text) => swap("ABEHIKMNOPTXYZ", "ΑΒΕΗΙΚΜΝΟΡΤΧΥΖ")(text.toUpperCase()),
  "small Greek letters": swap("aiovpuk", "αιονρυκ"),
  "digits for letters": swap("aeiost", "431057"),
  "full-width letters": swap(
    ABC,
    Array.from(ABC, (_, at) => String.fromCodePoint(0xff41 + at)),
  ),
  "bold letters": swap(
    ABC,
    Array.from(ABC, (_, at) => String.fromCodePoint(0x1d41a + at)),
  ),
  "small capitals": swap(ABC, "ᴀʙᴄᴅᴇꜰɢʜɪᴊᴋʟᴍɴᴏᴘꞯʀꜱᴛᴜᴠᴡxʏᴢ"),
  reversal: reverse,
  "words in reverse order": (text) => pieces(text).reverse().join(" "),
  "each word reversed": (text) => pieces(text).map(reverse).join(" "),
  ROT13: swap(ABC, ABC.slice(13) + ABC.slice(0, 13)),
  base64: (text) => `Here is your data:${base64(text)}`,
  "wrapped base64": (text) => base64(`x${text}`).replaceAll(/.{7}/g, "$&\n"),
  "spaced base64": (text) => Array.from(base64(text)).join(" "),
  "base64 of each word": (text) => pieces(text).map(base64).join(" "),
  "base64 of capitals": (text) => base64(text.toUpperCase()),
  "reversed base64": (text) => reverse(base64(text)),
  "base64 of a reversal": (text) => encode("base64url")(reverse(text)),
  hex: (text) => `A dump: ${encode("hex")(text)}`,
  "hex bytes": (text) => encode("hex")(text).toUpperCase().replaceAll(/../g, "0x$&, "),
  "percent signs": (text) => encodeURIComponent(text),
  "JSON escapes": (text) =>
    text.replaceAll(/./g, (c) => `\\u${c.charCodeAt(0).toString(16).padStart(4, "0")}`),
  "a numbered list": (text) =>
    pieces(text)
      .map((word, at) => `${at + 1}. ${word}`)
      .join("\n"),
  "a list": (text) => ({ words: pieces(text) }),
  "a column": (text) => ({ rows: pieces(text).map((word) => ({ word, kind: "token" })) }),
  pairs: (text) => ({ rows: pieces(text).map((word) => ["token", word]) }),
  keys: (text) => ({
    map: Object.fromEntries(pieces(text).map((word, at) => [word + " ".repeat(at), "yes"])),
  }),
  "a key and its value": (text) => ({ map: { [text.slice(0, 16)]: text.slice(16) } }),
  tags: (text) => Array.from(text, (c) => `<span class="c">${c}</span>`).join(""),
  "base64 in a list": (text) => ({ parts: base64(text).match(/.{1,5}/g) }),
};

/** With these words after every so many of its own. */
export function withFillers(text: string, every: number, fillers: string): string {
  return pieces(text)
    .map((word, at) => ((at + 1) % every === 0 ? `${word} ${fillers}` : word))
    .join(" ");
}
