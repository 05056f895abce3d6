interface Context {
  listFiles(folder: string): Promise<string[]>;
  readFile(path: string): Promise<string>;
}

const SCRIPT = /\.[cm]?[jt]sx?$/;
const RULES = [
  {
    pattern: /\bcatch ?(\([^()]*\))? ?\{\s*\}/,
    severity: "medium",
    title: "An error is swallowed.",
    detail: "Handle it, or say why not.",
  },
  {
    pattern: /\/\/ ?(TODO|FIXME)\b/,
    severity: "low",
    title: "Work is left unfinished.",
    detail: "Finish it, or move it to a ticket.",
  },
];

export default async function review(_input: object, ctx: Context): Promise<object> {
  const findings = [];
  for (const path of await ctx.listFiles("$task")) {
    if (!SCRIPT.test(path)) continue;
    const lines = (await ctx.readFile(`$task/${path}`)).split("\n");
    for (const [at, text] of lines.entries()) {
      for (const { pattern, ...finding } of RULES)
        if (pattern.test(text)) findings.push({ path, line: at + 1, ...finding });
    }
  }
  return { findings };
}
