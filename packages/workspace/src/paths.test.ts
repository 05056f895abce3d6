import { posix, win32 } from "node:path";
import { seeded } from "@skapi/testkit/prose";
import { expect, test } from "vitest";
import { pathProblem, PathSet } from "./paths.ts";

const NAMES = ["a", "A", "é", "e\u0301", "b c", ".", "..", "", ".git", ".GIT", ".git.", "GIT~1"];
const ODD = [".g\u200cit", ".\u200d.", "..\\x", "x\0", "x\n", "\ud800", ".gitignore", "...", "~"];

function randomPath(random: (below: number) => number): string {
  const pool = random(3) === 0 ? [...NAMES, ...ODD] : NAMES.slice(0, 5);
  return Array.from({ length: 1 + random(4) }, () => pool[random(pool.length)]).join("/");
}

test("a path that passes stays in its folder and out of .git, as any system reads it", () => {
  const random = seeded(1);
  const passed = Array.from({ length: 20_000 }, () => randomPath(random)).filter(
    (path) => pathProblem(path) === undefined,
  );
  expect(passed.length).toBeGreaterThan(10_000);
  for (const path of new Set(passed)) {
    const asMacReadsIt = path.replaceAll(/[\u200c\u200d]/g, "");
    expect(posix.resolve("/w", asMacReadsIt)).toBe(`/w/${asMacReadsIt}`);
    const names = win32.resolve("C:\\w", asMacReadsIt).toLowerCase().split("\\");
    expect(names.slice(0, 2)).toEqual(["c:", "w"]);
    expect(names.map((name) => name.replace(/\.+$/, ""))).not.toContain(".git");
    expect(names).not.toContain("git~1");
    expect(Buffer.from(path).toString()).toBe(path);
  }
});

test("paths join a set exactly when a disk that ignores case and accents' form could hold them", () => {
  const random = seeded(2);
  const collator = new Intl.Collator("en", { sensitivity: "accent" });
  type Folder = Map<string, Folder | null>;
  function create(folder: Folder, [name = "", ...rest]: string[]): boolean {
    const twin = [...folder.keys()].find((other) => collator.compare(other, name) === 0);
    if (twin === undefined) folder.set(name, rest.length > 0 ? new Map() : null);
    else if (twin !== name || rest.length === 0) return false;
    const inner = folder.get(name);
    return rest.length === 0 || (!!inner && create(inner, rest));
  }
  for (let round = 0; round < 300; round++) {
    const [paths, disk] = [new PathSet(), new Map()];
    for (let step = 0; step < 12; step++) {
      const path = randomPath(random);
      if (pathProblem(path) !== undefined) continue;
      expect(paths.add(path) === undefined, path).toBe(create(disk, path.split("/")));
    }
  }
});
