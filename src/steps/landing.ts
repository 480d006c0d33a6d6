import { rmSync } from "node:fs";
import { join } from "node:path";
import { nameOf } from "../git/branches.ts";
import type { Git } from "../git/git.ts";
import type { Integration, Move } from "../git/integration.ts";
import { abortRebase, rebase } from "../git/rebase.ts";
import { Turn } from "../git/turn.ts";
import type { Worktree } from "../git/worktree.ts";
import { formatCount } from "../loop/format.ts";
import type { Attempt, Step, StepResult } from "../loop/step.ts";
import { mainStepOf } from "../plan/step-plans.ts";
import { groupDir } from "../store/ledger.ts";
import { makeProjectDir } from "../store/runs.ts";
import type { StepContext } from "./context.ts";
import { effectStep } from "./effect.ts";
import type { LooseStep } from "./hooks.ts";
import { commitLeftovers, sendBack } from "./leftovers.ts";
import { networkStep } from "./network.ts";

const MAX_CONFLICTS = 5;

/** Whether the branch moved, and if the checkout could not follow it, why. */
export type Arrival = { kind: "outrun" } | { kind: "landed"; obstacle: string | null };

/** What a source that keeps files of its own in the worktree does about them while its work lands. */
export interface Keeper {
  /** Why the work is no longer wanted, if that is so. */
  obsolete(): Promise<string | null>;
  /** Writes the worktree's shared files: the group's, with this loop's edits. */
  reconcile(): Promise<void>;
  /** Has `arrive` called, by this loop or after a crash by another. */
  land(move: Move): Promise<Arrival>;
  /** Whether the group has no work left. */
  isOver(): boolean;
}

/** A remote that must have the work before it counts as landed. */
export interface Outlet {
  /** False if somebody has pushed first. The integration branch then has their commits. */
  send(move: Move, worktree: Git): Promise<boolean>;
  /** What follows the landing. */
  step(): LooseStep;
}

/** Advances the integration branch and then, with `--land merge`, the person's checkout. */
export async function arrive(
  integration: Integration,
  move: Move,
  { isMerged, shared }: { isMerged: boolean; shared: readonly string[] },
): Promise<Arrival> {
  if (!(await integration.advance(move))) return { kind: "outrun" };
  return { kind: "landed", obstacle: isMerged ? await integration.forward(move.to, shared) : "--land is not merge" };
}

export const turnToMerge = ({ git }: Integration): Turn => new Turn(join(makeProjectDir(git.dir), "land.lock"));

/** The two steps that take a worktree's work to the integration branch. `--verify` runs between them. */
export class Landing {
  readonly #context: StepContext;
  readonly #worktree: Worktree;
  readonly #integration: Integration;
  readonly #keeper: Keeper | undefined;
  readonly #outlet: Outlet | undefined;
  readonly #turn: Turn;
  #move: Move | null = null;
  #keepsTurn = false;
  #obstacle: string | null = null;

  constructor(context: StepContext, worktree: Worktree, integration: Integration, keeper?: Keeper, outlet?: Outlet) {
    this.#context = context;
    this.#worktree = worktree;
    this.#integration = integration;
    this.#keeper = keeper;
    this.#outlet = outlet;
    this.#turn = this.#isMerged ? turnToMerge(integration) : new Turn(join(groupDir(context.loop), "land.lock"));
  }

  get #isMerged(): boolean {
    return this.#context.plan.land === "merge";
  }

  get hasWork(): boolean {
    return this.#move !== null && this.#move.to !== this.#move.from.commit;
  }

  rebaseStep(when: Step["when"]): LooseStep {
    return {
      ...effectStep("rebase", "", (attempt) => this.#rebase(attempt)),
      when,
      perishable: true,
      maxRedos: MAX_CONFLICTS,
    };
  }

  landSteps(): LooseStep[] {
    const land: LooseStep = {
      ...networkStep("land", "", () => this.#land()),
      when: ({ results, failed, rejected }): boolean => "rebase" in results && !failed && !rejected,
    };
    return this.#outlet ? [land, this.#outlet.step()] : [land];
  }

  /** When the steps have stopped. */
  rest(): void {
    if (!this.#keepsTurn) this.#turn.give();
    this.#keepsTurn = false;
    this.#move = null;
  }

  close(): void {
    this.#turn.give();
  }

  async #rebase({ id, task, signal }: Attempt): Promise<StepResult | undefined> {
    const { git, shared } = this.#worktree;
    const { journal, loop } = this.#context;
    const title = task ? `${task.id}: ${task.title}` : `${loop.name}: iteration ${id.iteration}`;
    await abortRebase(git);
    const isClean = this.#worktree.memory.conflicts.length === 0 && (await this.#worktree.isClean());
    const unfinished = !isClean && (await commitLeftovers(this.#worktree, title, mainStepOf(this.#context.plan)));
    if (unfinished) {
      await this.#keeper?.reconcile();
      return unfinished;
    }
    if (!(await this.#turn.take(signal, () => this.#note("info", "waiting for its turn to land"))))
      return { kind: "failed", reason: "it was ended" };
    const reason = await this.#keeper?.obsolete();
    if (reason) return { kind: "ok", finding: { kind: "void", reason } };

    const from = await this.#integration.tip();
    if (!isClean) {
      for (const path of shared) rmSync(join(git.dir, path), { force: true });
      await git.run(["reset", "-q", "--hard"]);
    }
    const conflicts = await rebase(git, from.commit, shared);
    if (conflicts.length > 0) this.#worktree.remember({ conflicts });
    journal.record({ type: "rebased", onto: from.commit });
    await this.#keeper?.reconcile();
    if (conflicts.length > 0) {
      // Work that has lost the race twice holds the others up, or it might lose for ever.
      this.#keepsTurn = id.attempt > 1;
      return sendBack(
        mainStepOf(this.#context.plan),
        conflicts,
        "Other work landed while you did yours, which is now uncommitted on top of it.",
      );
    }
    this.#move = { from, to: await this.#commitShared(from.commit, title) };
    return undefined;
  }

  /** Puts the shared files, where git tracks them, into the work's last commit, and gives that commit. */
  async #commitShared(tip: string, title: string): Promise<string> {
    const { git } = this.#worktree;
    const [oid = "", ...lines] = (await git.run(["status", "--porcelain=v2", "--branch", "-uno"])).split("\n");
    const head = oid.replace("# branch.oid ", "");
    if (lines.every((line) => line.startsWith("#"))) return head;
    await git.author([
      "commit",
      "-q",
      "-a",
      "--allow-empty",
      ...(head === tip ? ["-m", title] : ["--amend", "--no-edit"]),
    ]);
    return git.run(["rev-parse", "HEAD"]);
  }

  async #land(): Promise<StepResult | undefined> {
    const from = await this.#integration.tip();
    const move = this.#move?.from.commit === from.commit && { from, to: this.#move.to };
    const arrival = move && (await this.#arrive(move));
    if (!move || !arrival || arrival.kind === "outrun")
      return { kind: "redo", step: "rebase", reason: "the branch moved while the work was checked", feedback: null };
    if (this.hasWork) await this.#tell(move, arrival.obstacle);
    this.#turn.give();
    this.#worktree.remember({ work: null });
    if (this.#context.plan.verify) await this.#worktree.noteByProducts();
    return undefined;
  }

  async #arrive(move: Move): Promise<Arrival> {
    if (this.hasWork && (await this.#outlet?.send(move, this.#worktree.git)) === false) return { kind: "outrun" };
    return this.#keeper?.land(move) ?? arrive(this.#integration, move, { isMerged: this.#isMerged, shared: [] });
  }

  async #tell({ from, to }: Move, obstacle: string | null): Promise<void> {
    const { git, branch, target } = this.#integration;
    this.#turn.give();
    const commits = formatCount(Number(await git.run(["rev-list", "--count", `${from.commit}..${to}`])), "commit");
    this.#note("info", `landed ${commits} on ${obstacle ? branch : nameOf(target)} (${to.slice(0, 7)})`);
    if (this.#isMerged && obstacle && obstacle !== this.#obstacle)
      this.#note("warning", `your checkout was not brought forward: ${obstacle}`);
    this.#obstacle = obstacle;
  }

  #note(level: "info" | "warning", text: string): void {
    this.#context.journal.record({ type: "note", level, text });
  }
}
