import type { ErrorObject } from "ajv";
import { pointerKeys } from "../json.ts";

const MAX_TEXT = 300;

function clip(text: string): string {
  return text.length > MAX_TEXT ? `${text.slice(0, MAX_TEXT).toWellFormed()}…` : text;
}

/** Where a value misses its schema, and why. It names keys, but never quotes a value. */
export class Fault {
  readonly path: readonly string[];
  readonly why: string;

  constructor(path: readonly string[], why: string) {
    this.path = path;
    this.why = clip(why);
  }

  under(key: string): Fault {
    return new Fault([key, ...this.path], this.why);
  }

  describe(): string {
    const steps = this.path.map((key) => {
      if (/^\d+$/.test(key)) return `[${key}]`;
      return /^[\p{L}\p{N}_$-]+$/u.test(key) ? `.${key}` : `[${JSON.stringify(key)}]`;
    });
    return `${clip(steps.join("").replace(/^\./, "")) || "the value"} ${this.why}`;
  }
}

export const NO_FORM = "matches none of its allowed forms";

export function faultOf({ instancePath, keyword, params, message }: ErrorObject): Fault {
  const path = pointerKeys(instancePath);
  switch (keyword) {
    case "required":
      return new Fault([...path, String(params.missingProperty)], "is required");
    case "additionalProperties":
      return new Fault([...path, String(params.additionalProperty)], "is not allowed");
    case "false schema":
      return new Fault(path, "is not allowed");
    case "type":
      return new Fault(path, `must be ${[params.type].flat().join(" or ")}`);
    case "enum":
      return new Fault(path, `must be one of ${JSON.stringify(params.allowedValues)}`);
    case "const":
      return new Fault(path, `must be ${JSON.stringify(params.allowedValue)}`);
    case "anyOf":
      return new Fault(path, NO_FORM);
    case "oneOf":
      return new Fault(
        path,
        params.passingSchemas ? "matches more than one of its forms" : NO_FORM,
      );
    default:
      return new Fault(path, message ?? "is invalid");
  }
}
