// As a program, it says so when the tests that run scripts are skipped.
import { findPrograms } from "@skapi/jail/find-program";
import { findPython } from "@skapi/jail/interpreters";
import { openJail } from "@skapi/jail/open";
import { INSTALL_PYTHON, INSTALL_UV } from "@skapi/jail/python-packages";

/** With this set, the tests fail for what the machine lacks instead of skipping. */
const isDemanded = Boolean(process.env["SKAPI_TEST_JAIL"]);

export async function whyNoJail(): Promise<string | undefined> {
  if (isDemanded) return undefined;
  const jail = await openJail();
  if (!jail.ok) return jail.error;
  return (await findPython()) ? undefined : `There is no python3. Run: ${INSTALL_PYTHON}`;
}

export function hasUv(): boolean {
  return isDemanded || findPrograms("uv").length > 0;
}

if (import.meta.main) {
  const why = await whyNoJail();
  if (why !== undefined) console.log(`The tests of scripts and the shell are skipped. ${why}`);
  else if (!hasUv()) console.log(`The test of Python packages is skipped. Run: ${INSTALL_UV}`);
}
