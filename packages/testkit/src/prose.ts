const COMMON = "the of and to a in is it that for on with as be at by or if not when".split(" ");
const SYLLABLES = "ka ro mi tes lun dar pe shi vo gan bel cu ny tor af ew zo qui ham jex".split(
  " ",
);

/** Park and Miller's generator: whole numbers below a bound, the same ones for the same seed. */
export function seeded(seed: number): (below: number) => number {
  let state = seed;
  return (below) => (state = (state * 48_271) % 2_147_483_647) % below;
}

/** Made-up words among common ones, so that a test can tell for itself which of them got out. */
export function secretWords(count: number, seed: number): string[] {
  const next = seeded(seed);
  const syllable = (): string => SYLLABLES[next(SYLLABLES.length)]!;
  return Array.from({ length: count }, () =>
    next(5) < 2
      ? COMMON[next(COMMON.length)]!
      : Array.from({ length: 2 + next(2) }, syllable).join(""),
  );
}

export function secretIdeographs(count: number, seed: number): string[] {
  const next = seeded(seed);
  return Array.from({ length: count }, () => String.fromCodePoint(0x4e10 + next(3000)));
}

/** Sentences and paragraphs. */
export function prose(words: readonly string[]): string {
  const after = (index: number): string =>
    index % 60 === 59 ? ".\n\n" : index % 12 === 11 ? ". " : " ";
  return words.map((word, index) => word + after(index)).join("");
}
