import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { onTestFinished } from "vitest";
import { createHome, homeAt } from "../src/home/home.ts";

export function tempHome() {
  const home = homeAt(mkdtempSync(join(tmpdir(), "skapi-test-")));
  createHome(home);
  onTestFinished(() => rmSync(home.dir, { recursive: true, force: true }));
  return home;
}
