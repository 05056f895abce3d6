/** The opening of a chat template's control token, in the forms that model families use. */
const OPENING =
  /<(?=[|｜][\w▁]{1,40}[|｜]>|(?:start|end)_of_turn>|<\/?SYS>>)|\[(?=\/?(?:INST|SYSTEM_PROMPT)\])/g;

/**
 * Local servers read `<|im_start|>system` and its like as control tokens wherever they stand, so
 * data could open a system turn. A zero-width space makes them text.
 */
export function defuseMarkers(text: string): string {
  return text.replaceAll(OPENING, "$&\u200B");
}
