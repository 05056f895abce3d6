import { expect, test } from "vitest";
import { splitCommand } from "./command-words.ts";
import { commandLine } from "./shell.ts";

test.each([
  ["  npm test\n", ["npm", "test"]],
  [`pytest -k "a or b" 'x|y' a\\ b ''`, ["pytest", "-k", "a or b", "x|y", "a b", ""]],
  ["go test ./... -run ^TestA$ --count=1", ["go", "test", "./...", "-run", "^TestA$", "--count=1"]],
  ["node --test test/*.js", ["node", "--test", "test/*.js"]],
  [`node -e 'a;\nb("$HOME")' "it's"`, ["node", "-e", 'a;\nb("$HOME")', "it's"]],
])("%j is split as a shell would, and can be written back", (text, words) => {
  expect(splitCommand(text)).toEqual(words);
  expect(splitCommand(commandLine(words))).toEqual(words);
});

test.each([
  ["npm ci && npm test", "&&"],
  ["npm test | tail", "|"],
  ["npm test 2>&1", ">&"],
  ["npm test; ls", ";"],
  ["npm test $(ls)", "("],
  ['npm test "$HOME"', "$HOME"],
  ["npm test ${", "${"],
  ["npm test # all", "a comment"],
  ["npm test\nls", "a second line"],
  ["npm test 'a", "not closed"],
  ['npm test "a', "not closed"],
  ["npm test\0", "NUL"],
  ["CI=1 npm test", "CI=1"],
  [" ", "empty"],
])("%j is refused", (text, cause) => {
  expect(() => splitCommand(text)).toThrow(cause);
});
