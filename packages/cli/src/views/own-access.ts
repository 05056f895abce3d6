import { ownAccessText } from "@skapi/client/words/own-access";
import type { OwnAccess } from "@skapi/protocol/control/own-access";
import { firstFew } from "@skapi/protocol/first-few";
import { type Line, oneLine, styled } from "../terminal.ts";

const MOST_NAMED = 5;

/** Skills whose access at one peer ends alike share a line. One with no end has none. */
export function ownAccessLines(access: (OwnAccess & { peer: { name: string } })[]): Line[] {
  const ending = access.filter((one) => ownAccessText(one) !== "");
  if (ending.length === 0) return [];
  const groups = Map.groupBy(ending, (one) => `at ${one.peer.name}: ${ownAccessText(one)}`);
  return [
    "",
    styled("bold", "Your access:"),
    ...[...groups].map(([text, group]) => {
      const skills = group.map(({ skill }) => skill);
      return `  ${oneLine(`${firstFew(skills, MOST_NAMED)} ${text}`)}`;
    }),
  ];
}
