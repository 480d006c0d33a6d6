import { nullIfMissing } from "../trouble.ts";
import type { Repository } from "./repository.ts";

/** GitHub allows no more than 100 on an issue, so one page is all. */
export const LABELS = "labels(first: 100) { nodes { name } }";

export interface Labelled {
  labels: { nodes: { name: string }[] };
}

export const hasLabel = ({ labels }: Labelled, label: string): boolean =>
  labels.nodes.some(({ name }) => name.toLowerCase() === label.toLowerCase());

/** Unlike GraphQL's, this route makes a label that the repository lacks. */
export async function addLabel(repository: Repository, number: number, label: string): Promise<void> {
  await repository.rest("POST", ["issues", number, "labels"], { labels: [label] });
}

export async function removeLabel(repository: Repository, number: number, label: string): Promise<void> {
  await repository.rest("DELETE", ["issues", number, "labels", label]).catch(nullIfMissing);
}
