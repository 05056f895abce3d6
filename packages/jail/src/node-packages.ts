import { execFile } from "node:child_process";
import { existsSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { messageOf, SkapiError } from "@skapi/protocol/errors";
import { findPrograms } from "./find-program.ts";
import { makeOnce, storedAt } from "./store.ts";

export const INSTALL_NPM = "sudo apt install npm (or brew install node)";

/** A name with a version, a range or a tag. A URL, a path or an option could run or fetch anything. */
const SPECIFIER = /^(?:@[a-z\d][\w.-]*\/)?[a-z\d][\w.-]*(?:@[\w^~<>=*][\w.+^~<>=*| -]*)?$/i;
const TARBALL = /\.(?:tgz|tar|tar\.gz)$/i;

export function isNpmSpecifier(text: string): boolean {
  return text.length <= 256 && SPECIFIER.test(text) && !TARBALL.test(text);
}

export function npmName(specifier: string): string {
  return /^@?[^@]*/.exec(specifier)?.[0] ?? "";
}

/** It holds their `node_modules`, once they are installed. */
export function nodePackagesFolder(store: string, specifiers: readonly string[]): string {
  return storedAt(store, "npm", [...new Set(specifiers)].toSorted());
}

/** Runs no install script, so no package's code runs outside the jail. */
export async function installNodePackages(
  store: string,
  specifiers: readonly string[],
  signal?: AbortSignal,
): Promise<void> {
  const refused = specifiers.find((text) => !isNpmSpecifier(text));
  if (refused !== undefined) {
    const expected = "Give a name with an optional version, such as docx or docx@9.";
    throw new SkapiError("USAGE", `"${refused}" is not an npm package's name. ${expected}`);
  }
  const folder = nodePackagesFolder(store, specifiers);
  if (existsSync(folder)) return;
  const [npm] = findPrograms("npm");
  if (npm === undefined) {
    throw new SkapiError("CHECK_FAILED", `Node packages are installed by npm. Run: ${INSTALL_NPM}`);
  }
  await makeOnce(folder, async (draft) => {
    writeFileSync(join(draft, "package.json"), "{}");
    const args = [
      ["install", "--ignore-scripts", "--no-audit", "--no-fund", "--no-update-notifier"],
      // The owner's settings must not move the install.
      ["--no-package-lock", "--global=false", "--location=project", "--loglevel=error"],
      // A dependency from git is built by its own scripts, and one from a folder would be copied in.
      ["--git=false", "--allow-git=none", "--install-links=false"],
      ["--prefix", draft, "--", ...specifiers],
    ].flat();
    await promisify(execFile)(npm, args, { cwd: draft, signal }).catch((error: unknown) => {
      signal?.throwIfAborted();
      const cause = (error as { stderr?: string }).stderr?.trim() || messageOf(error);
      throw new SkapiError("CHECK_FAILED", `npm could not install the packages:\n${cause}`);
    });
    // It names the owner's registry.
    rmSync(join(draft, "node_modules/.package-lock.json"), { force: true });
  });
}
