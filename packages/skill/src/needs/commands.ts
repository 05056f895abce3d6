const BUILT_IN = new Set(
  `alias break case cd continue declare done echo esac eval exit export false fi for function getopts
   let local mapfile popd printf pushd pwd read readonly return select set shift shopt source test trap
   true type ulimit umask unset wait command`.split(/\s+/),
);
const INSTALLER =
  /^(?:apt(?:-get)?|brew|dnf|yum|pacman|choco|winget|(?:pip3?|pipx|conda|uv (?:pip|tool)|cargo|go|gem) install|npm (?:i|install) (?:-g|--global))\b/;
const BEFORE_PROGRAM =
  /^(?:(?:\$|!|if|then|elif|else|while|until|do|time|exec|sudo|\w+=\S*)(?:\s+|$))*/;
const HERE_DOCUMENT = /<<-?\s*["']?(\w{1,40})["']?[^]*?(?:^\s*\1$|(?![^]))/gm;
const COMMENT_OR_QUOTED = /(?<=^|\s)#.*|"(?:[^"\\]|\\[^])*"|'[^']*'/g;

/**
 * The simple commands in some shell text, each starting with its program. It reads examples in
 * prose, which a real parser would refuse for their placeholders.
 */
export function commandsIn(code: string): string[] {
  const functions = new Set(code.match(/^[ \t]*\w+(?=\(\))/gm)?.map((name) => name.trim()));
  return code
    .replaceAll(HERE_DOCUMENT, "")
    .replaceAll(COMMENT_OR_QUOTED, (text) =>
      text.startsWith("#") ? "" : text.slice(1, -1).replaceAll(/[\s|;&()]/g, "_"),
    )
    .replaceAll(/\\\n/g, " ")
    .split(/\n|&&|\|\||[|;]|\$\(/)
    .map((command) => command.trim().replace(BEFORE_PROGRAM, ""))
    .filter((command) => /^[a-z./$~][^\s=()]*(?:\s|$)/.test(command))
    .filter((command) => !BUILT_IN.has(programOf(command)) && !functions.has(programOf(command)));
}

export function programOf(command: string): string {
  return command.split(/\s/, 1)[0] ?? "";
}

/** Installing is the owner's job, done once, and no reason for a shell. */
export function isInstallation(command: string): boolean {
  return INSTALLER.test(command);
}

/** The programs that Python or Node code starts by a literal name. */
export function programsStartedBy(code: string): string[] {
  const starts =
    /\b(?:subprocess\.\w+\(\s*\[|(?:spawn|execFile)(?:Sync)?\()\s*["']([a-z][\w+-]*)["']/g;
  return Array.from(code.matchAll(starts), ([, name = ""]) => name);
}
