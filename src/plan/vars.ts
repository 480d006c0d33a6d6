export const variableName = (name: string): string => name.toUpperCase().replace(/\W/g, "_");

/** A layout's vars as commands get them. */
export const variablesOf = (vars: Readonly<Record<string, string>>): Record<string, string> =>
  Object.fromEntries(Object.entries(vars).map(([name, value]) => [`ONLOOP_VAR_${variableName(name)}`, value]));
