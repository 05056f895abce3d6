import type { Change } from "@skapi/protocol/control/workspaces";
import { type Difference, type Entry, isSame, type Manifest } from "./manifest.ts";
import { foldPath } from "./paths.ts";

/** One path, as it was sent and as it came back. Stored as JSON. */
export interface FileChange {
  path: string;
  before: Entry | undefined;
  after: Entry | undefined;
  /** The versions that the earlier turns of its session gave, which the caller may have taken. */
  earlier?: Entry[];
}

/** What some program runs, or obeys, without being asked to. Matched against a folded path. */
const SELF_RUNNING: [what: string, paths: RegExp][] = [
  [
    "a CI workflow",
    /(^|\/)(\.github\/(workflows|actions)|\.(circleci|buildkite|gitea|forgejo|woodpecker))\//,
  ],
  [
    "a CI workflow",
    /(^|\/)(jenkinsfile|(\.gitlab-ci|\.travis|\.drone|(azure|bitbucket)-pipelines|cloudbuild)\.ya?ml)$/,
  ],
  ["a hook", /(^|\/)(\.(husky|githooks|hooks)\/|(\.pre-commit-config|\.?lefthook)\.ya?ml$)/],
  ["an agent's settings", /(^|\/)\.(claude|codex|cursor|gemini|windsurf|agents|continue|roo)\//],
  [
    "an agent's settings",
    /(^|\/)((claude|claude\.local|agents|gemini|copilot-instructions)\.md|\.mcp\.json|\.(cursor|windsurf|cline)rules)$/,
  ],
  [
    "an editor's settings",
    /(^|\/)(\.(vscode|idea|zed|devcontainer)\/|\.(devcontainer\.json|exrc|nvim\.lua|dir-locals\.el)$)/,
  ],
  [
    "a shell's start-up file",
    /(^|\/)(\.(envrc|bashrc|bash_profile|profile|zshrc|zshenv|zprofile)|\.?mise\.toml)$/,
  ],
  [
    "a login's settings",
    /(^|\/)(\.ssh|\.config\/(autostart|systemd|fish|git)|library\/launchagents)\//,
  ],
  [
    "run when packages are installed",
    /(^|\/)(package\.json|setup\.py|build\.rs|\.npmrc|\.yarnrc(\.yml)?|\.pnpmfile\.[cm]js)$/,
  ],
  [
    "loaded by an interpreter",
    /(^|\/)(node_modules\/|site-packages\/|(site|user)customize\.py$|conftest\.py$)/,
  ],
  ["git's settings", /(^|\/)\.git(modules|attributes|config)$/],
  ["a rule for which files are sent", /(^|\/)\.(skapi|git)ignore$/],
];

export function changesFrom(sent: Manifest, difference: Difference): FileChange[] {
  return [...difference].map(([path, after]) => ({
    path,
    before: sent.get(path),
    after: after ?? undefined,
  }));
}

/** A turn's changes, each with the versions that its path has had in the turns before. */
export function following(lastTurn: FileChange[], changes: FileChange[]): FileChange[] {
  const byPath = new Map(lastTurn.map((change) => [change.path, change]));
  return changes.map((change) => {
    const { after, earlier = [] } = byPath.get(change.path) ?? {};
    if (after === undefined) return change;
    return { ...change, earlier: [...earlier.filter((one) => !isSame(one, after)), after] };
  });
}

export function describeChange({ path, before, after }: FileChange): Change {
  const folded = foldPath(path);
  const [caution] = SELF_RUNNING.find(([, paths]) => paths.test(folded)) ?? [];
  const change = before === undefined ? "added" : after === undefined ? "deleted" : "modified";
  return { path, change, ...(caution !== undefined && { caution }) };
}
