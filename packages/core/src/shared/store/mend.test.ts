import { accessSync } from "node:fs";
import { homeAt } from "@skapi/host/home/home";
import { expect, test, vi } from "vitest";
import { storageFaults } from "./mend.ts";

// Root may write anywhere.
vi.mock("node:fs", async (original) => {
  const fs = await original();
  return { ...fs, accessSync: vi.fn(fs.accessSync) };
});

test.for(["EACCES", "EROFS"])("a folder of the home that gives %s is a fault", (code) => {
  const home = homeAt("/nowhere/home");
  vi.mocked(accessSync).mockReset();
  expect(storageFaults(home)).toEqual([]);
  vi.mocked(accessSync).mockImplementation((path) => {
    if (path === home.run) throw Object.assign(new Error(code), { code });
  });
  const message = expect.stringMatching(/run is read-only.*chmod -R u\+w \/nowhere\/home$/);
  expect(storageFaults(home)).toMatchObject([
    { code: "storage_read_only", level: "fault", message },
  ]);
});
