import { valueUnder, isJsonObject, type Json, type JsonObject, pointerKeys } from "../json.ts";

export type Resolve = (from: JsonObject, reference: string) => Json | undefined;

/** Finds the target of a `$ref` inside this one document. Nothing is ever fetched. */
export function resolverFor(root: JsonObject): Resolve {
  const resourceOf = new Map<JsonObject, JsonObject>();
  const byId = new Map<string, JsonObject>();
  const anchors = new Map<JsonObject, Map<string, JsonObject>>();

  function index(value: Json, outer: JsonObject): void {
    if (Array.isArray(value)) for (const item of value) index(item, outer);
    if (!isJsonObject(value)) return;
    const [id = "", fragment] = typeof value.$id === "string" ? value.$id.split("#") : [];
    const resource = id === "" ? outer : value;
    if (id !== "" && !byId.has(id)) byId.set(id, value);
    const anchor = value.$anchor ?? fragment;
    if (typeof anchor === "string") {
      anchors.set(resource, (anchors.get(resource) ?? new Map()).set(anchor, value));
    }
    resourceOf.set(value, resource);
    for (const child of Object.values(value)) index(child, resource);
  }
  index(root, root);

  return (from, reference) => {
    const [id = "", fragment = ""] = reference.split(/#(.*)/s);
    const resource = id === "" ? resourceOf.get(from) : byId.get(id);
    if (resource === undefined) return undefined;
    return fragment === "" || fragment.startsWith("/")
      ? pointerKeys(decodeURIComponent(fragment)).reduce(valueUnder, resource)
      : anchors.get(resource)?.get(fragment);
  };
}
