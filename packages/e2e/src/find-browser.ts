// As a program, it says so when the tests that need a browser are skipped.
import { existsSync } from "node:fs";
import { delimiter, resolve } from "node:path";

const USUAL = [
  "chromium",
  "chromium-browser",
  "google-chrome",
  "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
];

/** A browser named in `SKAPI_TEST_BROWSER` is given even if it is missing, so that tests fail. */
export function findBrowser(): string | undefined {
  const { SKAPI_TEST_BROWSER: chosen, PATH = "" } = process.env;
  const paths = (chosen ? [chosen] : USUAL).flatMap((name) =>
    PATH.split(delimiter).map((folder) => resolve(folder, name)),
  );
  return paths.find((path) => existsSync(path)) ?? (chosen || undefined);
}

if (import.meta.main && findBrowser() === undefined) {
  console.log(
    "The console's browser tests are skipped: install Chromium, or set SKAPI_TEST_BROWSER.",
  );
}
