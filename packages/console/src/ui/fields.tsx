import { parseDuration } from "@skapi/protocol/units";
import type { VNode } from "preact";
import { control } from "../control.ts";
import { useQuery } from "../query.ts";
import type { Parent } from "./parts.tsx";

export function Field({ label, children }: Parent & { label: string }): VNode {
  return (
    <label class="field">
      <span>{label}</span>
      {children}
    </label>
  );
}

export function DurationField(props: { label: string; name: string; blank: string }): VNode {
  return (
    <Field label={props.label}>
      <input name={props.name} placeholder={`${props.blank} (or 2h, 14d…)`} autocomplete="off" />
    </Field>
  );
}

export function CountField(props: { label: string; name: string; blank: string }): VNode {
  return (
    <Field label={props.label}>
      <input name={props.name} type="number" min="1" placeholder={props.blank} />
    </Field>
  );
}

/** Offers the open OKRs, if there are any. */
export function OkrField(): VNode | null {
  const { data } = useQuery((signal) => control("okr/list", {}, signal));
  const open = data?.okrs.filter(({ state }) => state === "open") ?? [];
  if (open.length === 0) return null;
  return (
    <Field label="As part of an OKR">
      <select name="okr">
        <option value="">None</option>
        {open.map(({ name }) => (
          <option key={name} value={name}>
            {name}
          </option>
        ))}
      </select>
    </Field>
  );
}

/** Each of these gives undefined for a field that was left blank. */
export function textIn(form: FormData, name: string): string | undefined {
  return (form.get(name) as string | null)?.trim() || undefined;
}

export function countIn(form: FormData, name: string): number | undefined {
  const text = textIn(form, name);
  return text === undefined ? undefined : Number(text);
}

export function durationIn(form: FormData, name: string): number | undefined {
  const text = textIn(form, name);
  if (text === undefined) return undefined;
  const ms = parseDuration(text);
  if (!ms) throw new Error(`"${text}" is not a duration. Write it as 30m, 2h, 14d or 6w.`);
  return ms;
}
