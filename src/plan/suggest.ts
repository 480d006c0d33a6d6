import { closest, distance } from "fastest-levenshtein";

/** " Did you mean …?", or nothing if none of the names is near. */
export function didYouMean(word: string, names: readonly string[], prefix = ""): string {
  const nearest = names.length > 0 ? closest(word, names) : undefined;
  const isNear = nearest !== undefined && distance(word, nearest) <= Math.max(2, word.length / 2);
  const meant = isNear ? nearest : names.find((name) => name.includes(word) || word.includes(name));
  return meant ? ` Did you mean ${prefix}${meant}?` : "";
}
