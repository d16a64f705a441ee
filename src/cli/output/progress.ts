import { setTimeout as sleep } from 'node:timers/promises';
import type { App } from '../../app/api.ts';
import { formatDuration } from '../../model/format.ts';
import { hasEnded } from '../../model/run/events.ts';
import type { StepView } from '../../model/run/fold-run.ts';
import type { Hold } from '../../model/run/hold.ts';
import { parentOf, withParents, type Key } from '../../model/run/keys.ts';
import { formatUsage } from '../../model/run/usage.ts';
import { briefError } from '../../views/failed-steps.ts';
import {
  durationOf,
  failuresMark,
  givenAs,
  serviceWords,
  statusOfStep,
  titleOf,
  wayWords,
} from '../../views/labels.ts';
import { verdictsOf } from '../../views/loop-status.ts';
import { RunTree } from '../../views/run-tree.ts';
import { heldWords, inSentence } from '../../views/waiting-words.ts';
import { callFailure } from './calls.ts';
import { verdictText } from './loop.ts';
import { canRedraw, marked, plain, styled, printStatus } from './text.ts';

const POLL_MS = 80;
const MOST_LIVE_LINES = 10;
const SPINNER = '⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏';
const MOST_BYTES_ECHOED = 64 * 1024;

/** Steps that ended come first, in that order, and so an item comes before its container. */
function byEnd(one: StepView, other: StepView): number {
  if (one.endedAt !== other.endedAt) return (one.endedAt ?? Infinity) - (other.endedAt ?? Infinity);
  return one.endedAt === undefined ? 0 : withParents(other.key).length - withParents(one.key).length;
}

/** Writes a run's steps and what they print to standard error, as it happens. */
export class Progress {
  private readonly app: App;
  private readonly runId: string;
  private readonly tree = new RunTree();
  private readonly running = new Set<Key>();
  private readonly printedServices = new Set<Key>();
  /** How far each try's log has been echoed. */
  private readonly echoed = new Map<Key, number>();
  /** How many verdicts of each loop have been printed. */
  private readonly printedHolds = new WeakSet<Hold>();
  private readonly printedVerdicts = new Map<Key, number>();

  constructor(app: App, runId: string) {
    this.app = app;
    this.runId = runId;
  }

  /** Skips all that has happened so far. */
  async skipPast(): Promise<void> {
    await this.tree.catchUp(this.app, this.runId);
    for (const { tries } of this.tree.all()) for (const { key } of tries) this.echoed.set(key, Infinity);
    for (const step of this.tree.all()) this.newVerdicts(step);
    for (const { key, detail } of this.tree.all()) if (detail?.service) this.printedServices.add(key);
  }

  async during<Value>(work: Promise<Value>): Promise<Value> {
    const over = new AbortController();
    const result = work.finally(() => over.abort());
    result.catch(() => undefined);
    while (await sleep(POLL_MS, true, { signal: over.signal }).catch(() => false)) await this.poll();
    await result.then(() => this.poll()).finally(() => printStatus(''));
    return result;
  }

  private async poll(): Promise<void> {
    const changed = await this.tree.catchUp(this.app, this.runId);
    const lines: string[] = [];
    const steps = [...new Set([...this.running, ...changed])].map((key) => this.tree.at(key)!);
    for (const step of steps.sort(byEnd)) {
      const { key } = step;
      const label = plain(titleOf(key, this.tree));
      const ended = hasEnded(step.status);
      const parent = parentOf(key);
      if (parent?.round) lines.push(...this.newVerdicts(this.tree.at(parent.key)!, parent.round - 1));
      lines.push(...this.newVerdicts(step));
      if (!canRedraw && step.status === 'running' && !this.running.has(key))
        lines.push(marked('running', label, process.stderr));
      if (!canRedraw) lines.push(...this.newHold(step, label));
      if (step.status === 'running') this.running.add(key);
      else this.running.delete(key);
      lines.push(...(await this.echo(step, label)));
      const service = step.detail?.service;
      const hasStopped = service?.status === 'stopped' && this.printedServices.has(key);
      if (ended && !hasStopped) lines.push(this.endLine(step, label));
      if (service) this.printedServices.add(key);
    }
    printStatus(lines.join('\n'), canRedraw ? this.liveLines() : []);
  }

  private endLine(step: StepView, label: string): string {
    const status = statusOfStep(step);
    const how = givenAs(step.detail) ?? (status === 'completed' || status === 'partial' ? durationOf(step) : status);
    const note = [
      failuresMark(step),
      how,
      plain(wayWords(step, this.tree) ?? ''),
      plain(serviceWords(step.detail?.service) ?? ''),
      plain(step.reason ?? ''),
      formatUsage(this.tree.usageOf(step.key)),
      callFailure(step) ?? (this.failsUnsaid(step) && plain(briefError(step))),
    ]
      .filter(Boolean)
      .join(' · ');
    return marked(status, `${label} ${styled('dim', note, process.stderr)}`, process.stderr);
  }

  /** The run's own error names no failure that it went on past, and of an iterator's items only the first. */
  private failsUnsaid({ key, status, tolerated }: StepView): boolean {
    return tolerated ?? (status === 'failed' && parentOf(key)?.item !== undefined && !this.tree.hasChildren(key));
  }

  /** Where no line can be redrawn, as in CI, a step that stands still would seem to hang. */
  private newHold(step: StepView, label: string): string[] {
    const words = heldWords(step);
    if (!words || this.printedHolds.has(step.held!)) return [];
    this.printedHolds.add(step.held!);
    return [marked('held', `${label} ${styled('dim', inSentence(words), process.stderr)}`, process.stderr)];
  }

  private newVerdicts(loop: StepView, lastRound = Infinity): string[] {
    const verdicts = verdictsOf(loop).slice(this.printedVerdicts.get(loop.key), lastRound);
    if (verdicts.length > 0) this.printedVerdicts.set(loop.key, verdicts.at(-1)!.round);
    return verdicts.map((verdict) => verdictText(verdict, process.stderr));
  }

  private liveLines(): string[] {
    const now = Date.now();
    const dim = (text: string): string => styled('dim', text, process.stderr);
    const spinner = styled('cyan', SPINNER[Math.floor(now / POLL_MS) % SPINNER.length]!, process.stderr);
    // Lines that scroll off the top could not be erased.
    const room = Math.max(1, Math.min(MOST_LIVE_LINES, (process.stderr.rows || Infinity) - 3));
    const lines = [...this.running].slice(0, room).map((key) => {
      const step = this.tree.at(key)!;
      const { startedAt, tries, until } = step;
      const notes = [
        now - startedAt >= 1000 && formatDuration(now - startedAt),
        tries.length > 1 && `try ${tries.length}`,
        heldWords(step),
        until !== undefined && `${formatDuration(until - now)} left`,
        formatUsage(this.tree.usageOf(key)),
      ];
      return `${spinner} ${plain(titleOf(key, this.tree)).replace(/\s/g, ' ')} ${dim(notes.filter(Boolean).join(' · '))}`;
    });
    return this.running.size > room ? [...lines, dim(`  and ${this.running.size - room} more`)] : lines;
  }

  private async echo({ tries }: StepView, label: string): Promise<string[]> {
    const lines: string[] = [];
    for (const { key, outcome } of tries) {
      const from = this.echoed.get(key) ?? 0;
      if (from === Infinity) continue;
      const chunk = await this.app.log(this.runId, key, from);
      const full = chunk.size > MOST_BYTES_ECHOED;
      const text = full ? chunk.text.slice(0, Math.max(0, MOST_BYTES_ECHOED - from)) : chunk.text;
      const whole = outcome && !full ? text : text.slice(0, text.lastIndexOf('\n') + 1);
      if (whole) lines.push(...plain(whole).replace(/\n$/, '').split('\n'));
      if (full) lines.push(`… the rest of its log is in ${chunk.file}`);
      this.echoed.set(key, full || outcome ? Infinity : from + Buffer.byteLength(whole));
    }
    return lines.map((line) => `  ${styled('dim', `${label} │`, process.stderr)} ${line}`);
  }
}
