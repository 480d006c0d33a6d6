export interface Tip {
  branch: string;
  commit: string;
}

/** Where a task's work starts, and where it goes. */
export interface Route {
  remote: string;
  branch: string;
  /** The branch's commit, or else the one that it is made from. */
  start: string;
  /** What the work must take in, and `start` lacks. */
  merges: Tip[];
}

export interface Offer<Subject = unknown> {
  key: string;
  id: string;
  title: string;
  /** A task that was set aside is taken again once this changes. */
  version: string;
  /** What its lane needs to know of it. It is stored as JSON. */
  subject: Subject;
}

export interface Survey<Subject = unknown> {
  /** The most urgent first. */
  offers: Offer<Subject>[];
  /** What it means that it has nothing to offer. A build has this only if it is green. */
  clear: string;
  /** The ids of tasks that wait for others. */
  blocked?: string[];
  /** Why some tasks are never offered, in a sentence each. */
  refused?: string[];
  /** What the service will know in a moment. Later lanes wait a little for it. */
  unsettled?: string | undefined;
  /** What may yet bring work. Later lanes go ahead. */
  pending?: string;
}

/** A task that is under way. */
export interface Job<Subject = unknown> {
  readonly subject: Subject;
  /** Stores a change of its subject before it returns. */
  amend(change: Partial<Subject>): Promise<void>;
}

export interface Brief {
  /** What people wrote. */
  about: string;
  /** What the builder is to do about it. */
  orders: string;
  /** Where there is more to read. */
  file?: string | undefined;
}

/** One list of work in a tracker. Every call may throw what `trackers/trouble.ts` declares, and may be made twice. */
export interface Lane<Subject = unknown> {
  readonly kind: "build" | "pull" | "issue";
  /** Loops whose lanes have one name may finish each other's tasks. */
  readonly name: string;
  /** Throws an `InputError` for a name that the service does not know. */
  check(): Promise<unknown>;
  /** It changes nothing, here or there. */
  survey(): Promise<Survey<Subject>>;
  /** Null if git shows that the service's news is out of date. It may add to the subject. */
  chart(subject: Subject): Promise<Route | null>;
  /** Read anew for each try. */
  brief(job: Job<Subject>): Promise<Brief>;
  /** Throws `NoLongerWanted` if a person has ended the task or taken it over. */
  insist(job: Job<Subject>): Promise<void>;
  /** Shows in the tracker that work on it has begun. */
  begin?(job: Job<Subject>): Promise<void>;
  /** Posts nothing if a comment with this key is there already. */
  comment?(job: Job<Subject>, key: string, text: string): Promise<void>;
  /** Leaves it in the tracker as it was found. */
  putBack?(job: Job<Subject>): Promise<void>;
}
