// A task of SkillsBench, as far as its Dockerfile can be followed without a container.

import { cpSync, globSync, mkdirSync, readFileSync, statSync } from "node:fs";
import { basename, join, resolve } from "node:path";
import { isRequirement } from "@skapi/jail/python-packages";

export interface Task {
  name: string;
  dir: string;
  /** The folders of its skills. */
  skills: string[];
  /** Paths in its container. */
  workDir: string;
  folders: string[];
  copies: { from: string; to: string }[];
  /** What its container and its solution install, and what its verifier adds. */
  packages: string[];
  verifierPackages: string[];
}

function linesOf(file: string): string[] {
  const text = readFileSync(file, "utf8").replaceAll(/^\s*#.*\n/gm, "");
  return text.replaceAll(/\\\r?\n/g, " ").split("\n");
}

function wordsOf(text: string): string[] {
  return text.replaceAll(/["']/g, "").trim().split(/\s+/);
}

function packagesIn(lines: string[]): string[] {
  const installs = /(?:pip3? install|uv add)((?:"[^"]*"|[^&|;>#])*)|--with (\S+)/g;
  const named = lines.flatMap((line) =>
    Array.from(line.matchAll(installs), ([, list, one]) => wordsOf(list ?? one ?? "")).flat(),
  );
  return [...new Set(named)].filter((word) => isRequirement(word) && !/^(?:\d|pip$)/.test(word));
}

export function readTask(dir: string): Task {
  const environment = join(dir, "environment");
  const lines = linesOf(join(environment, "Dockerfile"));
  const task: Task = {
    name: basename(dir),
    dir,
    skills: globSync(join(environment, "skills/*/SKILL.md")).map((file) => resolve(file, "..")),
    workDir: "/root",
    folders: [],
    copies: [],
    packages: packagesIn([...lines, ...linesOf(join(dir, "solution/solve.sh"))]),
    verifierPackages: packagesIn(linesOf(join(dir, "tests/test.sh"))),
  };
  for (const [instruction, ...words] of lines.map(wordsOf)) {
    const last = words.at(-1) ?? "";
    if (instruction === "WORKDIR") task.workDir = last;
    if (instruction === "RUN" && words[0] === "mkdir")
      task.folders.push(...words.filter((word) => /^\/(?!usr|etc|tmp)/.test(word)));
    if (instruction !== "COPY" || words[0]?.startsWith("--from")) continue;
    for (const from of globSync(
      words.slice(0, -1).filter((word) => word[0] !== "/"),
      { cwd: environment },
    )) {
      const isInto = statSync(join(environment, from)).isFile() && /\/$|^\.$|^\/\w+$/.test(last);
      task.copies.push({ from, to: resolve(task.workDir, last, isInto ? basename(from) : "") });
    }
  }
  task.folders = [task.workDir, ...task.folders];
  return task;
}

export function isSkill({ from }: Task["copies"][number]): boolean {
  return /^skills\b/.test(from);
}

/** Makes the container's own files under `root`. */
export function layOut({ dir, folders }: Task, copies: Task["copies"], root: string): void {
  for (const folder of folders) mkdirSync(join(root, folder), { recursive: true });
  for (const { from, to } of copies)
    cpSync(join(dir, "environment", from), join(root, to), { recursive: true });
}
