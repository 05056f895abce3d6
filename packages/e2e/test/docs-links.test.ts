import { existsSync, globSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { shippedPath } from "@skapi/host/shipped";
import { expect, test } from "vitest";

const root = dirname(shippedPath("README.md"));
const pages = globSync(["CHANGELOG.md", "docs/*.md", "docs/reference/*.md"], { cwd: root });

const proseOf = (path) => readFileSync(path, "utf8").replaceAll(/^```[^]*?^```/gm, "");

function linksOf(page) {
  const prose = proseOf(join(root, page)).replaceAll(/`[^`\n]*`/g, "");
  return [...prose.matchAll(/\]\((?!\w+:)([^)\s]+)\)/g)].map(([, link]) => link);
}

/** As GitHub names them. */
function anchorsOf(path) {
  return [...proseOf(path).matchAll(/^#+ (.+)$/gm)].map(([, heading]) =>
    heading
      .toLowerCase()
      .replaceAll(/[^\w -]/g, "")
      .replaceAll(" ", "-"),
  );
}

test.for(["README.md", ...pages])("%s has no dead link or anchor", (page) => {
  const dead = linksOf(page).filter((link) => {
    const [file, anchor] = link.split("#");
    const target = file === "" ? join(root, page) : join(root, dirname(page), file);
    return !existsSync(target) || (anchor !== undefined && !anchorsOf(target).includes(anchor));
  });
  expect(dead).toEqual([]);
});

test("the README links to every page", () => {
  expect(linksOf("README.md")).toEqual(expect.arrayContaining(pages));
});
