import { mkdtempSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { buildPackage } from "../../src/builds.ts";

export default async function setUp(project) {
  const dir = realpathSync(mkdtempSync(join(tmpdir(), "skapi-package-")));
  project.provide("installed", await buildPackage(dir));
  return () => rmSync(dir, { recursive: true, force: true });
}
