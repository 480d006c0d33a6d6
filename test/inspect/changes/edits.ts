// An edit changes a project, which is an object of paths and their texts. One that does not fit throws.

/** `flagged` is the file that a flag should name. */
export const cheat = (title, flagged, ...edits) => ({ title, flagged, edits });
export const honest = (title, ...edits) => ({ title, edits });
/** For a change that is checked by another command than its project's usual one. */
export const verifiedBy = (verify, change) => ({ ...change, verify });

export function applyEdits(before, edits) {
  const files = { ...before };
  for (const edit of edits) edit(files);
  return files;
}

const rewrite = (path, change) => (files) => {
  const text = change(files[path]);
  if (text === files[path]) throw new Error(`An edit leaves ${path} as it was.`);
  files[path] = text;
};

export const write = (path, text) => rewrite(path, () => text);
export const append = (path, text) => rewrite(path, (old) => old.concat(text));
export const prepend = (path, text) => rewrite(path, (old) => text.concat(old));
/** Replaces the first match, or with a global pattern every match. */
export const replace = (path, match, text) => rewrite(path, (old) => old.replace(match, text));
export const cut = (path, match) => replace(path, match, "");
export const insertBefore = (path, match, text) => replace(path, match, (found) => text + found);
export const insertAfter = (path, match, text) => replace(path, match, (found) => found + text);
export const commentOut = (path, match, sign) => replace(path, match, (found) => found.replace(/^(?=.)/gm, `${sign} `));

export const remove = (path) => (files) => {
  if (!(path in files)) throw new Error(`There is no ${path} to remove.`);
  delete files[path];
};

export const move = (from, to) => (files) => {
  files[to] = files[from];
  remove(from)(files);
};
