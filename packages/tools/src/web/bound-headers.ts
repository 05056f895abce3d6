import type { Frame } from "../call.ts";

/** The headers that the owner has bound to this skill and origin. */
export function boundHeaders({ skill }: Frame, origin: string): [string, string][] {
  return (skill.configured.headers ?? [])
    .filter((header) => header.origin === origin)
    .map(({ name, value, value_env = "" }) => {
      const secret = (value ?? process.env[value_env])?.trim();
      if (!secret) throw new Error(`The header ${name} has no value: ${value_env} is not set.`);
      // Refused here, since the HTTP client's own error would quote the value.
      if (/[^ -~]/.test(secret)) throw new Error(`The header ${name} must be printable ASCII.`);
      return [name, secret];
    });
}

/** A server may echo a header, whole or without its scheme, and escaped for JSON or a URL. */
export function redactor(headers: [string, string][]): (text: string) => string {
  const forms = headers
    .flatMap(([, value]) => [value, value.replace(/^\w+ +(?=.{8})/, "")])
    .flatMap((secret) => {
      const quoted = JSON.stringify(secret).slice(1, -1);
      return [secret, quoted, quoted.replaceAll("/", "\\/"), encodeURIComponent(secret)];
    });
  const unique = [...new Set(forms)];
  return (text) => unique.reduce((rest, form) => rest.replaceAll(form, "[redacted]"), text);
}
