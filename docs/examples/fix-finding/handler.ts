interface Context {
  llm(request: { user: string; tools: string[] }): Promise<string>;
  listFiles(folder: string): Promise<string[]>;
  readFile(path: string): Promise<string>;
  writeFile(path: string, text: string): Promise<void>;
  loadState(): Promise<Place | null | undefined>;
  saveState(place: Place | null): Promise<void>;
  ask(question: string, options: string[]): Promise<never>;
}

interface Place {
  file: string;
  line: number;
}

const EMPTY_CATCH = /^(\s*)(.*)\bcatch ?(?:\([^()]*\))? ?\{\s*\}/;
const REMEDIES = [
  { option: "Log it, and go on.", chosen: /^a\b|\blog\b/i, statement: "console.error(error);" },
  { option: "Let the caller fail.", chosen: /^b\b|\bfail\b/i, statement: "throw error;" },
];

async function placeIn(request: string, ctx: Context): Promise<Place | undefined> {
  const [, file = "", line] = /(?:^|\s)(\S+):(\d+)/.exec(request) ?? [];
  return (await ctx.listFiles("$task")).includes(file) ? { file, line: Number(line) } : undefined;
}

function leaveToModel(request: string, ctx: Context): Promise<string> {
  return ctx
    .llm({ user: request, tools: ["Read", "Glob", "Grep", "Edit"] })
    .catch((error: { code?: string }) =>
      error.code === "NO_MODEL"
        ? "With no model, I fix only a swallowed error. Name its place as file:line."
        : Promise.reject(error),
    );
}

export default async function fix(
  { request }: { request: string },
  ctx: Context,
): Promise<{ result: string }> {
  const askedAbout = await ctx.loadState();
  const named = await placeIn(request, ctx);
  const place = named ?? askedAbout;
  const lines = place ? (await ctx.readFile(`$task/${place.file}`)).split("\n") : [];
  const faulty = place && lines[place.line - 1];
  if (!place || !faulty || !EMPTY_CATCH.test(faulty))
    return { result: await leaveToModel(request, ctx) };

  const [remedy, other] = REMEDIES.filter(({ chosen }) => !named && chosen.test(request.trim()));
  if (remedy === undefined || other !== undefined) {
    await ctx.saveState(place);
    const options = REMEDIES.map(({ option }) => option);
    return ctx.ask("What should happen when this goes wrong?", options);
  }
  const end = faulty.endsWith("\r") ? "\r\n" : "\n";
  const block = ["$1$2catch (error) {", `$1  ${remedy.statement}`, "$1}"].join(end);
  lines[place.line - 1] = faulty.replace(EMPTY_CATCH, block);
  await ctx.writeFile(`$task/${place.file}`, lines.join("\n"));
  await ctx.saveState(null);
  return { result: "The error is no longer swallowed." };
}
