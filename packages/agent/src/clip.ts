/** Never ends on half a character, which some model servers refuse. */
export function clip(text: string, length: number): string {
  return text.slice(0, length).toWellFormed();
}
