/** A skill's question in words, with a letter for each option. */
export function questionText(asked: { question: string; options?: string[] | undefined }): string {
  const { question, options = [] } = asked;
  const lines = options.map((option, at) => `${String.fromCharCode(65 + at)}) ${option}`);
  return [question, ...lines].join("\n");
}
