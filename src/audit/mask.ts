/** From the first character of a secret up to the one after its last. */
export type Span = readonly [number, number];

export const MASKED = "[masked]";

const SECRET_NAME =
  /SECRET|TOKEN|PASSW(OR)?D|PASSPHRASE|CREDENTIAL|APIKEY|WEBHOOK|(^|_)(KEY|PASS|PAT|AUTH|AUTHORIZATION|COOKIE|DSN)(_|$)|._PWD$/i;
/** These say where a secret is, or how many tokens a model may use. */
const HARMLESS_NAME = /_(FILE|PATH|DIR|SOCK)$|(MAX|LIMIT)\w*_TOKENS$/i;
const HARMLESS_VALUE = /^(enabled|disabled|default|required|optional)$/i;
/** A shorter value would be found in ordinary words and numbers. */
export const MIN_SECRET_LENGTH = 6;

const URL_PASSWORD = /:\/\/[^\s/:@]{0,200}:([^\s/@]{1,200})@/dg;

/** The secret is the first group, or else the whole match. */
const FORMATS: readonly RegExp[] = [
  /(?<![a-z0-9])(?:sk|xai|glpat|pypi|xox[abeprs]|xapp)-(?=[\w-]{0,60}[\dA-Z])[\w-]{16,}/dg,
  /(?:gh[opsur]|github_pat|lin_(?:api|oauth)|[sr]k_(?:live|test)|whsec|dop_v1|shpat)_\w{16,}/dg,
  /(?<![a-z0-9])(?:npm|hf|gsk|tk)_[A-Za-z0-9]{28,}/dg,
  /A[KS]IA[A-Z0-9]{16}|AIza[\w-]{30,}|ya29\.[\w-]{20,}|SG\.[\w-]{20,}\.[\w-]{20,}/dg,
  /(?<![\w-])eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*/dg,
  /(?:hooks\.slack\.com\/\w+|discord(?:app)?\.com\/api\/webhooks)\/([\w/-]{16,})/dg,
  /(?:Bearer|Authorization"?: *"?(?:Basic|token)) +((?=[\w.~+/=-]{0,60}\d)[\w.~+/=-]{12,})/dgi,
  /-----BEGIN [A-Z ]*PRIVATE KEY(?: BLOCK)?-----((?:(?!-----END)[\s\S]){1,10000})/dg,
  /(?:SECRET|TOKEN|PASSWORD|PASSWD|_KEY)["']? ?[=:] ?["']?((?=[^\s"']{0,60}\d)[\w.~+/=!@#%^&*-]{8,})/dg,
  URL_PASSWORD,
];

/** The values of secret-looking variables and the passwords in URLs, in each form in which they may be printed. */
export function secretsIn(env: NodeJS.ProcessEnv): string[] {
  const values = Object.entries(env).flatMap(([name, value = ""]) =>
    SECRET_NAME.test(name) && !HARMLESS_NAME.test(name) && !HARMLESS_VALUE.test(value)
      ? value.split("\n").map((line) => line.trim())
      : [...value.matchAll(URL_PASSWORD)].map(([, password = ""]) => password),
  );
  const forms = values
    .filter((value) => value.length >= MIN_SECRET_LENGTH)
    .flatMap((value) => [value, JSON.stringify(value).slice(1, -1), encodeURIComponent(value)]);
  return [...new Set(forms)];
}

export const findFormats = (text: string): Span[] =>
  FORMATS.flatMap((format) => [...text.matchAll(format)].map(({ indices }) => indices?.[1] ?? indices?.[0] ?? [0, 0]));

function findValue(text: string, value: string): Span[] {
  const spans: Span[] = [];
  for (let at = text.indexOf(value); at >= 0; at = text.indexOf(value, at + 1)) spans.push([at, at + value.length]);
  return spans;
}

/** Spans may overlap, and come in any order. */
export function replaceSpans(text: string, spans: readonly Span[], cover: (secret: string) => string): string {
  const merged: [number, number][] = [];
  for (const [start, end] of spans.toSorted(([a], [b]) => a - b)) {
    const last = merged.at(-1);
    if (last && start <= last[1]) last[1] = Math.max(last[1], end);
    else merged.push([start, end]);
  }
  const pieces = merged.map(
    ([start, end], i) => text.slice(merged[i - 1]?.[1] ?? 0, start) + cover(text.slice(start, end)),
  );
  return pieces.join("") + text.slice(merged.at(-1)?.[1] ?? 0);
}

/** For text that leaves the machine: hides known token formats, and the secrets of an environment that is at hand. */
export function mask(text: string, env: NodeJS.ProcessEnv = process.env): string {
  const spans = [...findFormats(text), ...secretsIn(env).flatMap((value) => findValue(text, value))];
  return replaceSpans(text, spans, () => MASKED);
}
