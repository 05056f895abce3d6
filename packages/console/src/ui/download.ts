/** Saves text as the command line would print it, with a last line break. */
export async function download(
  name: string,
  type: "text/csv" | "text/html",
  text: string,
): Promise<undefined> {
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob([text, "\n"], { type }));
  link.download = name;
  link.click();
  URL.revokeObjectURL(link.href);
}
