// The ways in which Office writes a list's numbers.

const ROMAN_ONES = ["", "I", "II", "III", "IV", "V", "VI", "VII", "VIII", "IX"];
const ORDINAL_ENDS: Record<string, string> = { one: "st", two: "nd", few: "rd" };
const ordinals = new Intl.PluralRules("en", { type: "ordinal" });

function roman(count: number): string {
  const places = ["CDM", "XLC", "IVX"].map((signs, at) =>
    ROMAN_ONES[Math.floor(count / 10 ** (2 - at)) % 10]?.replaceAll(/./g, (sign) =>
      signs.charAt("IVX".indexOf(sign)),
    ),
  );
  return "M".repeat(count / 1000) + places.join("");
}

/** After z come aa and bb. */
function lettered(letters: string): (count: number) => string {
  return (count) =>
    letters.charAt((count - 1) % letters.length).repeat(Math.ceil(count / letters.length));
}

function han(count: number): string {
  const places = ["千", "百", "十", ""].map((unit, at) => {
    const digit = Math.floor(count / 10 ** (3 - at)) % 10;
    return digit === 0 ? "〇" : "一二三四五六七八九".charAt(digit - 1) + unit;
  });
  return places
    .join("")
    .replaceAll(/^〇+(一(?=十))?|^一(?=十)|〇+$/g, "")
    .replaceAll(/〇+/g, "〇");
}

const LATIN = "abcdefghijklmnopqrstuvwxyz";

/** By Word's name for the format, or the start of PowerPoint's. */
const FORMATS: [RegExp, (count: number) => string][] = [
  [/^(lowerLetter|alphaLc)/, lettered(LATIN)],
  [/^(upperLetter|alphaUc)/, lettered(LATIN.toUpperCase())],
  [/^(lowerRoman|romanLc)/, (count) => roman(count).toLowerCase()],
  [/^(upperRoman|romanUc)/, roman],
  [/^decimalZero/, (count) => String(count).padStart(2, "0")],
  [/^ordinal$/, (count) => `${count}${ORDINAL_ENDS[ordinals.select(count)] ?? "th"}`],
  [
    /^decimalEnclosedCircle/,
    (count) => (count > 20 ? `${count}` : String.fromCharCode(0x245f + count)),
  ],
  [/^(chinese|japanese|taiwanese)Counting/, han],
  [/^ideographTraditional/, lettered("甲乙丙丁戊己庚辛壬癸")],
  [
    /^aiueo/,
    lettered(
      "アイウエオカキクケコサシスセソタチツテトナニヌネノハヒフヘホマミムメモヤユヨラリルレロワヲン",
    ),
  ],
  [
    /^iroha/,
    lettered(
      "イロハニホヘトチリヌルヲワカヨタレソツネナラムウヰノオクヤマケフコエテアサキユメミシヱヒモセスン",
    ),
  ],
  [/^ganada/, lettered("가나다라마바사아자차카타파하")],
  [/^russianLower/, lettered("абвгдежзиклмнопрстуфхцчшщыэюя")],
  [/^none$/, () => ""],
];

/** Any other format is written in digits. */
export function writtenCount(count: number, format = ""): string {
  const [, write] = FORMATS.find(([name]) => name.test(format)) ?? [];
  return write && count > 0 && count < 4000 ? write(count) : String(count);
}
