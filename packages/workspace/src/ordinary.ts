// Which files are ordinary, by their paths: source that runs only when it is built or called, and
// documents. All others may be a setting that some program obeys, so a change to one needs consent.

import { foldPath } from "./paths.ts";

function anyOf(words: string): string {
  return `(?:${words.trim().split(/\s+/).join("|")})`;
}

const CODE = anyOf(String.raw`
  [cm]?[jt]s [jt]sx vue svelte astro py pyi pyx pxd rb erb go rs java kt scala groovy clj[cs]? swift
  c h cc hh cpp hpp cxx hxx inl cu mm? s asm cs cshtml razor xaml fs vb php dart exs? heex erl hrl hs
  elm mli? lua r jl p[lm] zig nim f90 sol s?v vhdl? glsl wgsl sql proto graphql gql prisma gd lisp scm rkt ipynb feature`);
const PAGES = anyOf(
  "html? s?css sass less svg hbs ejs pug njk twig liquid mustache j2 jinja2? haml jsp tmpl gohtml",
);
const DOCUMENTS = anyOf(
  "mdx? markdown rst adoc txt tex bib csv tsv pot? srt vtt [rq]md org puml strings resx log patch diff snap golden stdout stderr fixed txtar",
);
const ORDINARY_KIND = new RegExp(String.raw`\.(?:${CODE}|${PAGES}|${DOCUMENTS})$`);

/** Settings are written in these too, so they are ordinary only in a folder for data. */
const DATA = /\.(?:jsonl?|ya?ml|xml|properties)$/;
const DATA_FOLDER =
  /(?:^|\/)(?:test[-_]?data|_*fixtures_*|_*snapshots_*|locales?|i18n|translations|main\/res|test\/resources)\//;

/** Agents take their instructions from a name in capitals, and each new agent adds one. */
const IN_CAPITALS = /^[A-Z][A-Z\d_-]+(?:\.local)?\.md$/;
const FOR_PEOPLE = new RegExp(
  `^${anyOf(String.raw`
    readme changelog changes history news release releases releasing licen[cs]e copying notice authors
    contributing contributors maintainers code_of_conduct governance security support faq todo notes
    install installation building setup usage guide tutorial quickstart examples api cli architecture
    design development deployment testing troubleshooting upgrade upgrading migration migrating roadmap
    performance benchmarks report summary plan spec overview analysis audit findings index glossary credits prd code_review`)}(?:[-_][\\w-]+)?(?:\\.md)?$`,
);

const TOOLS = anyOf(String.raw`
  (?:gulp|grunt|jake|danger|nox|fab|mage|conan|tox|knex|plop|herebyfile|docker|rake)file(?:\.\w+)?
  conftest dodo wscript hatch_build pdm_build gatsby-\w+ \w+-(?:config|preset|cli-build) config-overrides
  cucumber wallaby serverless rector ecs tuist jenkinsfile`);

/** What has the form of source or of a document and is neither, and the better-known of the rest. */
const KINDS: [what: string, paths: RegExp][] = [
  [
    "a CI workflow",
    /(^|\/)(\.github\/(workflows|actions)\/|\.circleci\/|\.gitlab-ci\.|jenkinsfile$|action\.ya?ml$)/,
  ],
  ["a hook", /(^|\/)(\.(husky|githooks)\/|(\.pre-commit-config|\.?lefthook)\.ya?ml$)/],
  [
    "an agent's settings",
    /(^|\/)(\.(claude|codex|cursor|gemini|agents|opencode)\/|(\.mcp|opencode)\.jsonc?$)/,
  ],
  [
    "an agent's settings",
    /(^|\/)((claude|agents?|gemini|qwen|skill|copilot-instructions)(\.\w+)?|[^/]*\.(instructions|prompt|agent|chatmode))\.md$/,
  ],
  [
    "run when packages are installed",
    /(^|\/)(package\.json|setup\.(py|hs)|(?<!(^|\/)src\/.*)build\.rs|extconf\.rb)$/,
  ],
  [
    "loaded by an interpreter",
    /(^|\/)((node_modules|(site|dist)-packages|__pycache__)\/|(site|user)customize\.py$)/,
  ],
  [
    "a tool's settings",
    new RegExp(String.raw`(^|/)${TOOLS}\.(?:[cm]?[jt]s|py|go|hs|rb|lua|php|swift|groovy)(?:/|$)`),
  ],
  [
    "a tool's settings",
    /[^/](?<!src\/(.*\/)?app)\.(config|conf|setup|preset|workspace)(\.\w+)?\.\w+$|(^|\/)(webpack\.[^/]*|conf\.py|(docker-)?compose[^/]*\.ya?ml|(?<!\/)tasks\.py|mix\.exs|config\/\w+\.exs)$/,
  ],
  [
    "a build's settings",
    /(^|\/)((buildsrc|build-logic|magefiles)\/|package(@[^/]*)?\.swift$|(?<!\/)project\.swift$|build\.(zig|clj|jl|php|dart|mill\.scala)$|(project|profiles)\.clj$|(xmake|premake\d)\.lua$|(makefile|build)\.pl$|project\/\w+\.scala$)/,
  ],
  [
    "a build's settings",
    /(^|\/)(cmake(lists|cache)|requirements\/[^/]*|[^/]*(requirements|constraints|deps)[^/]*|conanfile|meson_options|runtime|apt|compile_flags)\.txt$/,
  ],
  ["the system's settings", /^\/(private\/)?etc\/|\/library\/(launch\w+|application support)\//],
];

export const UNKNOWN_KIND = "a kind of file that a tool may run or obey";
export const DOT_PATH = "a dot path, where tools keep their settings";

/**
 * Why a file is not ordinary, or undefined if it is. `path` starts as far up as a folder's name
 * can matter. `inWorkspace` is the end of it that the caller's own folder has no part in.
 */
export function cautionOfPath(path: string, inWorkspace = path): string | undefined {
  const [folded, inner] = [foldPath(path), foldPath(inWorkspace)];
  const [kind] = KINDS.find(([, paths]) => paths.test(folded)) ?? [];
  if (kind !== undefined) return kind;
  if (/(^|\/)\./.test(folded)) return DOT_PATH;

  const name = path.slice(path.lastIndexOf("/") + 1);
  if (/^[A-Z]/.test(name) && FOR_PEOPLE.test(name.toLowerCase())) return undefined;
  if (IN_CAPITALS.test(name) && !/(^|\/)docs?\//.test(inner))
    return "named as instructions for agents are";
  if (ORDINARY_KIND.test(folded) || (DATA.test(folded) && DATA_FOLDER.test(inner)))
    return undefined;
  return UNKNOWN_KIND;
}
