const EMBARGOED = new Set(["@example/session-store", "@example/zip-reader"]);

export default function lookUp(input: { package?: string }): { embargoed: boolean } {
  return { embargoed: EMBARGOED.has(input.package ?? "") };
}
