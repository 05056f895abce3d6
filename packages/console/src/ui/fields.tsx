import { LONGEST_DURATION, parseDuration } from "@skapi/protocol/units";
import type { VNode } from "preact";
import { useState } from "preact/hooks";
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

interface FieldProps {
  label: string;
  name: string;
  /** What leaving it blank means. */
  blank: string;
  initial?: string | undefined;
}

export function TextField({ label, name, blank, initial }: FieldProps): VNode {
  // Kept from the first render, or a countdown would change the text while it is being read.
  const [first] = useState(initial);
  return (
    <Field label={label}>
      <input name={name} placeholder={blank} defaultValue={first} autocomplete="off" />
      {first !== undefined && <input type="hidden" name={`${name} at first`} value={first} />}
    </Field>
  );
}

export function DurationField(props: FieldProps): VNode {
  return <TextField {...props} blank={`${props.blank} (or 2h, 14d…)`} />;
}

function preselect(option: HTMLOptionElement | null): void {
  if (option) option.defaultSelected = true;
}

/** Offers the open OKRs, if there are any. */
export function OkrField({ initial }: { initial?: string | null | undefined }): VNode | null {
  const { data } = useQuery((signal) => control("okr/list", {}, signal));
  const open = data?.okrs.filter(({ state }) => state === "open") ?? [];
  if (open.length === 0) return null;
  return (
    <Field label="As part of an OKR">
      <select name="okr">
        <option value="">None</option>
        {open.map(({ name }) => (
          <option key={name} value={name} ref={name === initial ? preselect : null}>
            {name}
          </option>
        ))}
      </select>
    </Field>
  );
}

export function isUntouched(form: FormData, name: string): boolean {
  return form.get(name) === form.get(`${name} at first`);
}

/** Each of these gives undefined for a field that was left blank. */
export function textIn(form: FormData, name: string): string | undefined {
  return (form.get(name) as string | null)?.trim() || undefined;
}

export function countIn(form: FormData, name: string): number | undefined {
  const text = textIn(form, name);
  if (text === undefined) return undefined;
  if (/^[1-9]\d{0,8}$/.test(text)) return Number(text);
  throw new Error(`"${text}" is not a whole number from 1 to 999999999.`);
}

export function durationIn(form: FormData, name: string): number | undefined {
  const text = textIn(form, name);
  if (text === undefined) return undefined;
  const ms = parseDuration(text);
  if (!ms) throw new Error(`"${text}" is not a duration. Write it as 30m, 1h 30m, 14d or 6w.`);
  if (ms > LONGEST_DURATION) throw new Error(`"${text}" is longer than ten years, the most.`);
  return ms;
}
