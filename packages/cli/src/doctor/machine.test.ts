import { chmodSync } from "node:fs";
import { mkdtempDisposable } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createHome, homeAt } from "@skapi/host/home/home";
import { expect, test } from "vitest";
import { checkModes } from "./machine.ts";

test("a home that its owner may not write is a fault, with no daemon to say so", async () => {
  await using folder = await mkdtempDisposable(join(tmpdir(), "skapi-modes-"));
  const home = homeAt(folder.path);
  createHome(home);
  expect(checkModes(home, undefined).state).toBe("ok");
  chmodSync(home.run, 0o500);
  const detail = expect.stringMatching(/run is read-only.*chmod -R u\+w/);
  expect(checkModes(home, undefined)).toMatchObject({ state: "fault", detail });
});
