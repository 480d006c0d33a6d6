import { join } from "node:path";
import { Ledger } from "../../store/ledger.ts";
import { hasRunner } from "../../store/liveness.ts";
import { makeProjectDir, type StoredLoop } from "../../store/runs.ts";
import { type Tries, UNTRIED } from "../tries.ts";
import type { Offer, Route } from "./lane.ts";

/** How long a task that was set aside or left alone is passed over. */
export const REST_MS = 24 * 3_600_000;
const MEMORY_MS = 30 * REST_MS;

/** What the tracker is yet to be told of a task that is given up. */
export interface Parting {
  key: string;
  reason: string;
  /** The work, if it is fit to be pushed. */
  commit: string | null;
}

export interface Claim extends Offer {
  lane: string;
  /** The folder of the loop that has it. */
  owner: string;
  group: string;
  route: Route;
  /** The person's own commits that no remote had when it was taken. */
  unpushed: string[];
  tries: Tries;
  /** What people wrote, as this try was given it. */
  about: string;
  parting: Parting | null;
}

/** `left`: a person has taken it away. `dropped`: it may be taken again. `unproven`: a fix awaits its checks. */
export type Fate = "done" | "aside" | "left" | "dropped" | "unproven";

export type Obstacle = Fate | "taken";

interface Ended extends Pick<Claim, "id" | "version" | "group"> {
  fate: Fate;
  atMs: number;
  /** While it is unproven, since they count on if the build stays red. */
  tries?: Tries;
}

interface Book {
  claims: Record<string, Claim>;
  ended: Record<string, Ended>;
}

const isGone = async (owner: string): Promise<boolean> => !(await hasRunner(owner));

const emptyBook = (): Book => ({ claims: {}, ended: {} });

/** Why an offer may not be taken, if that is so. A survey is out of date about all that has ended since it began. */
function obstacleIn({ claims, ended }: Book, { key, version }: Offer, surveyMs: number): Obstacle | null {
  const last = ended[key];
  if (claims[key]) return "taken";
  if (!last) return null;
  const rests = (last.fate === "aside" || last.fate === "left") && last.version === version;
  return last.atMs >= surveyMs || (rests && Date.now() - last.atMs < REST_MS) ? last.fate : null;
}

/** Who has which task. All the runs of a project share it, since they share its tracker. */
export class Claims {
  readonly #ledger: Ledger<Book>;
  readonly #owner: Pick<Claim, "owner" | "group">;

  constructor({ run, group, dir }: StoredLoop) {
    this.#ledger = new Ledger(join(makeProjectDir(run.project), "trackers.json"), emptyBook);
    this.#owner = { owner: dir, group: `${run.id} ${group}` };
  }

  get own(): Claim | undefined {
    return this.#ownIn(this.#book);
  }

  /** How many tasks the group has under way, and has finished. */
  get ofGroup(): { open: number; done: number } {
    const { claims, ended } = this.#book;
    const isOurs = ({ group }: { group: string }): boolean => group === this.#owner.group;
    const done = Object.values(ended).filter((each) => isOurs(each) && each.fate === "done");
    return { open: Object.values(claims).filter(isOurs).length, done: done.length };
  }

  /** The group's fix that awaits its checks. */
  get unproven(): Ended | undefined {
    return this.#unprovenIn(this.#book);
  }

  /** It changes whenever a task ends or is reopened. */
  get stamp(): string {
    return JSON.stringify(this.#book.ended);
  }

  hasEndedSince(ms: number): boolean {
    return Object.values(this.#book.ended).some(({ atMs }) => atMs >= ms);
  }

  obstaclesTo(offers: readonly Offer[], surveyMs: number): (Obstacle | null)[] {
    const book = this.#book;
    return offers.map((offer) => obstacleIn(book, offer, surveyMs));
  }

  /** False if another loop was quicker. */
  take(offer: Offer & Pick<Claim, "lane" | "route" | "unpushed">, surveyMs: number): Promise<boolean> {
    return this.#ledger.update((book) => {
      if (obstacleIn(book, offer, surveyMs)) return false;
      const last = book.ended[offer.key];
      const tries = (last?.group === this.#owner.group && last.tries) || UNTRIED;
      delete book.ended[offer.key];
      book.claims[offer.key] = { ...offer, ...this.#owner, tries, about: "", parting: null };
      return true;
    });
  }

  /** Takes over a task of these lanes whose loop is gone: a worker of this group, or else any other loop. */
  async adopt(lanes: readonly string[], from: "colleague" | "stranger"): Promise<boolean> {
    const isOrphan = async ({ lane, group, owner }: Claim): Promise<boolean> =>
      lanes.includes(lane) && (group === this.#owner.group) === (from === "colleague") && (await isGone(owner));
    if (Object.keys(this.#book.claims).length === 0) return false;
    return this.#ledger.update(async ({ claims }) => {
      for (const claim of Object.values(claims)) {
        if (!(await isOrphan(claim))) continue;
        Object.assign(claim, this.#owner);
        return true;
      }
      return false;
    });
  }

  /** A task that is on offer is not in progress, so a claim on it that another run has left behind is void. */
  async clearFor(offers: readonly Offer[]): Promise<void> {
    const foreign = ({ claims }: Book): Claim[] =>
      offers.flatMap(({ key }) => claims[key] ?? []).filter(({ group }) => group !== this.#owner.group);
    if (foreign(this.#book).length === 0) return;
    await this.#ledger.update(async (book) => {
      for (const { key, owner } of foreign(book)) if (await isGone(owner)) delete book.claims[key];
    });
  }

  async amend(change: Partial<Claim>): Promise<void> {
    await this.#ledger.update((book) => Object.assign(this.#ownIn(book) ?? {}, change));
  }

  release(fate: Fate, tries?: Tries): Promise<void> {
    return this.#ledger.update((book) => {
      const claim = this.#ownIn(book);
      if (!claim) return;
      const { key, id, version, group } = claim;
      delete book.claims[key];
      book.ended[key] = { id, version, group, fate, atMs: Date.now(), ...(tries && { tries }) };
      for (const [old, { atMs }] of Object.entries(book.ended))
        if (Date.now() - atMs > MEMORY_MS) delete book.ended[old];
    });
  }

  async prove(): Promise<void> {
    await this.#ledger.update((book) =>
      Object.assign(this.#unprovenIn(book) ?? {}, { fate: "done", tries: undefined }),
    );
  }

  reopenBuilds(): Promise<void> {
    return this.#ledger.update(({ ended }) => {
      for (const [key, { fate }] of Object.entries(ended))
        if (fate === "aside" && key.startsWith("build ")) delete ended[key];
    });
  }

  /** Ends a task's rest. A shell takes `#12` for a comment, so `12` will do. */
  reopen(wanted: string): Promise<boolean> {
    const ids = [wanted.toLowerCase(), `#${wanted}`];
    return this.#ledger.update(({ ended }) => {
      const found = Object.entries(ended).filter(
        ([, { id, fate }]) => ids.includes(id.toLowerCase()) && fate !== "done",
      );
      for (const [key] of found) delete ended[key];
      return found.length > 0;
    });
  }

  get #book(): Book {
    return this.#ledger.peek() ?? emptyBook();
  }

  #unprovenIn({ ended }: Book): Ended | undefined {
    return Object.values(ended).find(({ fate, group }) => fate === "unproven" && group === this.#owner.group);
  }

  #ownIn({ claims }: Book): Claim | undefined {
    return Object.values(claims).find(({ owner }) => owner === this.#owner.owner);
  }
}
