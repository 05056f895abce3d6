interface Context {
  runScript(
    script: string,
    options: { args: string[] },
  ): Promise<{ exitCode: number; stdout: string; stderr: string }>;
}

export default async function trimSilence(
  { file }: { file: string },
  ctx: Context,
): Promise<object> {
  const { exitCode, stdout, stderr } = await ctx.runScript("scripts/trim.py", { args: [file] });
  if (exitCode !== 0) throw new Error(stderr);
  return JSON.parse(stdout) as object;
}
