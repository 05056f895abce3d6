interface Context {
  listFiles(folder: string): Promise<string[]>;
  readFile(path: string): Promise<string>;
}

const SCRIPT = /\.[cm]?[jt]sx?$/;
/** A template with a tag, such as sql`…`, makes parameters of its values. */
const SPLICED = /(?<!\w)`(SELECT|INSERT|UPDATE|DELETE) [^`]*\$\{/;
const FINDING = {
  severity: "high",
  title: "A value is spliced into SQL.",
  detail: "Whoever chooses the value can rewrite the query. Pass it as a parameter.",
};

export default async function review(_input: object, ctx: Context): Promise<object> {
  const findings = [];
  for (const path of await ctx.listFiles("$task")) {
    if (!SCRIPT.test(path)) continue;
    const lines = (await ctx.readFile(`$task/${path}`)).split("\n");
    for (const [at, text] of lines.entries()) {
      if (SPLICED.test(text)) findings.push({ path, line: at + 1, ...FINDING });
    }
  }
  return { findings };
}
