import type { Session } from '../../agents/backend.ts';
import type { Key } from '../../model/run/keys.ts';
import { credentialsInProse } from '../../model/secrets/variables.ts';
import type { EffectContext } from '../context.ts';
import { agentLog, type AgentLog } from './log.ts';

const POLL_MS = 100;

function worded(texts: string[]): string {
  return [
    'The person who supervises your work says:',
    ...texts,
    'Follow that from here on. Only your last message is kept, so end with your whole answer, in the form that was asked for.',
  ].join('\n\n');
}

/**
 * A person's messages to the agent of one try. One that is taken is owed to the model: it joins the prompt under way where the
 * back end can do that, and otherwise is the next prompt. One that comes after the last answer is refused, and its sender told.
 */
export class Steering {
  /** The agent's own stream once there is one, so that a message starts a line. */
  log: AgentLog | undefined;
  private readonly context: EffectContext;
  private readonly timer: NodeJS.Timeout;
  private readonly seen = new Set<Key>();
  private unsent: string[] = [];
  /** Each gives the messages that the model did not read. */
  private sent: Promise<string[]>[] = [];
  private session: Session | undefined;
  private owes = false;
  private finished = false;
  private closed = false;

  constructor(context: EffectContext) {
    this.context = context;
    this.timer = setInterval(() => this.look(), POLL_MS);
  }

  /** The first prompt, with what has been said before it, as to an earlier try. */
  opening(prompt: string): string {
    this.look();
    return this.unsent.length > 0 ? `${prompt}\n\n${worded(this.unsent.splice(0))}` : prompt;
  }

  /** The session is at work on a prompt. */
  working(session: Session): void {
    this.session = session;
    this.look();
  }

  /** Called after each prompt. Gives the next, where the model has not read all that was said, or else finishes if it `isLast`. */
  async unread(isLast: boolean): Promise<string | undefined> {
    this.session = undefined;
    const missed = (await Promise.all(this.sent.splice(0))).flat();
    this.look();
    const texts = [...missed, ...this.unsent.splice(0)];
    if (texts.length > 0) return worded(texts);
    this.owe(false);
    if (isLast) this.finish();
    return undefined;
  }

  /** Refuses the messages that come from now on. */
  finish(): void {
    this.finished = true;
  }

  close(): void {
    this.closed = true;
    clearInterval(this.timer);
  }

  /** After a crash, an answer from before a message that is owed must not pass for the step's. */
  private owe(owes: boolean): void {
    if (owes !== this.owes) this.context.note({ owesMessage: (this.owes = owes) });
  }

  private look(): void {
    const fresh = this.context.messages().filter(({ key }) => !this.seen.has(key));
    const taken = !this.finished && !this.context.signal.aborted;
    for (const { key, text } of fresh) {
      this.seen.add(key);
      if (!taken) continue;
      this.owe(true);
      this.context.learnSecrets(credentialsInProse(text));
      (this.log ??= agentLog(this.context.openLog())).line(`You said: ${text}`);
      this.unsent.push(text);
    }
    const acknowledge = (): void => {
      if (!this.closed) for (const { key } of fresh.splice(0)) this.context.heard(key, taken);
    };
    if (!this.session?.steer || this.unsent.length === 0) return acknowledge();
    // The sender is told only once the session has the message, so that no response can begin without it after that.
    const texts = this.unsent.splice(0);
    const read = this.session.steer(worded(texts), acknowledge).catch(() => false);
    this.sent.push(read.finally(acknowledge).then((wasRead) => (wasRead ? [] : texts)));
  }
}
