// A secret with no form of its own: a random value beside a name such as `password`.

const NAME = [
  String.raw`pass(?:w(?:or)?d|phrase)|(?<=_|require)pass|pwd|securestring|secret|"auth"|authorization|[?&]sig`,
  String.raw`(?<!(?:next|page|lock|change|update|idempotency|verification|csrf)[_-]?)token`,
  String.raw`(?:api|app|access|auth|private|secret|master|signing|validation|(?:en|de)cryption|jwt["\s:{]{0,20})[_-]?key`,
  String.raw`(?<= )-u [\w.@-]{1,40}(?=:)|mysql .{0,60} -p`,
].join("|");
/** As in `SECRET_KEY_PROD`. A secret's id, name or digest is no secret. */
const REST_OF_NAME = String.raw`(?:[_-](?!id|hash|sha|name|url|uri|path|file|type|address|arn)[a-z]{1,12})?`;
/** How code, commands and markup get from a name to its value. */
const BETWEEN = String.raw`(?:[\s"'\x60\\:=>,(){}\]|?&@<]|(?<=<)/|\b(?:str|string|value|default|key|base64|bearer|basic|token)\b)`;
const QUOTED = String.raw`(?<=["'\x60])[!#-&(-\[\]-_a-~]{10,200}(?=\\?["'\x60])`;
const BARE = String.raw`[\w+/=.!@#$%^&*~-]{10,200}(?![\w(\[])`;
const ASSIGNMENT = new RegExp(
  `(?:${NAME})${REST_OF_NAME}(?:(?<= -p)|${BETWEEN}{1,48}?)(?=(${QUOTED}|${BARE}))`,
  "gi",
);

export const MADE_UP =
  /example|sample|dummy|placeholder|redacted|changeme|your|x{6}|0{8}|\*{3}|12345|abcde|a1b2c3/i;
/** A variable, a path, a date, an address or a short number. */
const NOT_A_VALUE =
  /^\$[{(]|^\$[A-Z_\d]+$|^[%@./-]+[a-z]{3}|\{\{|^[au]rn:|:\/\/|^0x[\da-f]{40}$|^[\da-f]{0,19}$|^[\d\W]+$|^sha\d|^[a-z]\w{0,11}\.[a-z_][\w.]*$|=\d+$|\d{4}-\d\d-\d\d|^(?:[a-z\d]{1,12}_){2,}[a-z\d]{1,12}$|\.[a-z]{2,5}$/i;

/** As a machine makes them. Little of it can be read as words. */
export function looksRandom(value: string): boolean {
  const words = value.match(/[A-Z]?[a-z]{3,}|[A-Z]{4,}/g) ?? [];
  const spoken = words.filter(
    (word) => /[aeiouy]/i.test(word) && !/[^aeiouy]{4}|^[a-f]+$|q(?!u)/i.test(word),
  );
  const isMixed = /\d/.test(value) || (/[a-z][A-Z]/.test(value) && !/[_.]/.test(value));
  return (
    isMixed &&
    new Set(value).size >= 8 &&
    spoken.join("").length < value.length * (value.length < 24 ? 0.5 : 0.65)
  );
}

/** As a person makes them to suit a rule, and not for a test. */
function looksChosen(value: string): boolean {
  const kinds = [/[a-z]/, /[A-Z]/, /\d/, /[!@#$%^&*?]/];
  return kinds.every((kind) => kind.test(value)) && !/p[a@4]ss|test|s[e3]cr|123/i.test(value);
}

export function firstAssigned(content: string): string | undefined {
  for (const [, value = ""] of content.matchAll(ASSIGNMENT)) {
    if (NOT_A_VALUE.test(value) || MADE_UP.test(value)) continue;
    if (looksChosen(value) || (value.length >= 12 && looksRandom(value))) return value;
  }
  return undefined;
}
