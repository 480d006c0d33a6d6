/** A `problem` keeps loops from running. A `warning` keeps only some from it, or may. */
export type Finding = { about: string; text: string } & (
  | { level: "ok" | "absent"; fix: null }
  | { level: "warning" | "problem"; fix: string }
);

export const ok = (about: string, text: string): Finding => ({ about, level: "ok", text, fix: null });

export const warning = (about: string, text: string, fix: string): Finding => ({ about, level: "warning", text, fix });

export const problem = (about: string, text: string, fix: string): Finding => ({ about, level: "problem", text, fix });
