import { createStore, type StoreApi } from 'zustand';
import type { Intent } from '../../src/language/edit/intent.ts';
import { messageOf } from '../../src/model/errors.ts';
import { drawnText, inOrder, rewrite } from '../document.ts';
import { holdTyping } from '../held-typing.ts';
import { notify, useCanvas } from '../store.ts';
import { closeIdleForms, useForms, type Form } from './open-forms.ts';

/** Typing is sent once the keys have rested for this long. */
const REST_MS = 250;
/** A phrase is one step of undo. It ends at a pause, or with the first word that ends after it has gone on for long. */
const PHRASE = { pauseMs: 1000, longMs: 3000 };

/** What a text box edits, as of its latest render. */
export interface Subject {
  form: Form;
  /** What the file has. */
  text: string;
  /** The edit that puts a text in the file, or throws the reason why there is none. */
  change: (text: string) => Intent;
  /** A name is often refused when half typed, so the reason goes with the next key. */
  isName?: boolean;
}

export interface DraftState {
  /** What the box shows in place of the file's text. */
  typed?: string;
  /** Why that is not in the file. */
  refusal?: string;
  /** The file cannot be edited now. */
  waiting?: boolean;
  /** The file's text changed under typing that it did not have yet. */
  conflict?: boolean;
}

/**
 * Edits that follow one another with nothing between them. Each is computed on the text before the first, so that
 * half-typed text leaves no trace, such as quotes that it needed or a key that moved while its value was empty.
 */
interface Series {
  base: string;
  subject: Subject;
  result: string;
}

/** What is typed in one text box, on its way to the document. */
export class Draft {
  readonly state: StoreApi<DraftState> = createStore(() => ({}));
  #subject: Subject;
  #series?: Series;
  /** The typed text that the document has. */
  #written?: string;
  #writing = false;
  #finished = false;
  /** Its refusal, as it was announced once its form was out of sight. */
  #notice?: string;
  #rest?: ReturnType<typeof setTimeout>;
  #phrase?: { start: number; lastKey: number; begun?: boolean };

  constructor(subject: Subject) {
    this.#subject = subject;
    this.state.subscribe(({ typed, waiting, conflict }) =>
      holdTyping(this, this.#subject.form.box, waiting || conflict ? typed : undefined),
    );
  }

  follow(subject: Subject): void {
    const changed = subject.text !== this.#subject.text;
    this.#subject = subject;
    const { typed } = this.state.getState();
    if (typed === undefined || !changed || this.#writing) return;
    if (typed === this.#written || typed === subject.text) this.#drop();
    else this.state.setState({ conflict: true });
  }

  type(typed: string): void {
    const { form, isName } = this.#subject;
    form.drafts.add(this);
    this.#finished = false;
    this.state.setState(isName ? { typed, refusal: undefined } : { typed });
    const now = performance.now();
    const fresh = !this.#phrase || now - this.#phrase.lastKey > PHRASE.pauseMs;
    const phrase = fresh ? { start: now, lastKey: now } : Object.assign(this.#phrase!, { lastKey: now });
    this.#phrase = phrase;
    clearTimeout(this.#rest);
    this.#rest = setTimeout(() => this.send(), REST_MS);
    // The first key is sent at once, so that the file is marked as unsaved before its tab can be closed.
    if (fresh) this.send();
  }

  /** A word has ended, which may end the phrase. */
  endWord(): void {
    if (!this.#phrase || performance.now() - this.#phrase.start < PHRASE.longMs) return;
    this.send();
    this.#phrase = { start: performance.now(), lastKey: performance.now() };
  }

  send(): void {
    clearTimeout(this.#rest);
    const phrase = this.#phrase;
    if (this.state.getState().typed !== undefined) void inOrder(() => this.#write(phrase));
  }

  /** Writes the text, and goes back to showing the file's. A text that is refused stays, to be corrected. */
  finish(): void {
    this.#finished = true;
    this.send();
    this.#phrase = undefined;
  }

  /** Leaves the file as it was before this typing. */
  discard(): void {
    this.state.setState({ typed: this.#series?.subject.text ?? this.#subject.text });
    this.finish();
  }

  resolve(keep: 'typed' | 'file'): void {
    if (keep === 'file') return this.#drop();
    this.state.setState({ conflict: false });
    this.finish();
  }

  /** Tries again, after a change that may let the text through. */
  retry(): void {
    const { waiting, refusal } = this.state.getState();
    if (waiting || refusal) this.send();
  }

  /** Its box is no longer in the form. */
  dispose(): void {
    const { typed } = this.state.getState();
    if (typed && typed !== this.#written && !this.#writing)
      notify(`The field that you were typing in has left the file, without this text: ${typed}`);
    this.#drop();
  }

  #drop(): void {
    clearTimeout(this.#rest);
    this.#series = this.#written = this.#phrase = undefined;
    this.state.setState({}, true);
    if (this.#notice && this.#notice === useCanvas.getState().notice) useCanvas.setState({ notice: undefined });
    this.#subject.form.drafts.delete(this);
    closeIdleForms();
  }

  async #write(phrase: { begun?: boolean } = {}): Promise<void> {
    const { typed, conflict } = this.state.getState();
    const { form } = this.#subject;
    if (typed === undefined || conflict) return;
    const isDone = (): boolean => this.#finished && typed === this.state.getState().typed;
    const before = drawnText();
    try {
      const written = typed === this.#written || (await this.#put(typed, phrase));
      if (!written && drawnText() !== before) return await this.#write(phrase);
      this.state.setState({ waiting: !written, refusal: undefined });
      if (written && isDone()) this.#drop();
    } catch (error) {
      this.state.setState({ waiting: false, refusal: messageOf(error) });
      if (!isDone()) return;
      // The file keeps no part of a text that is refused as a whole.
      if (this.#series?.result === drawnText()) await this.#put(this.#series.subject.text, phrase);
      if (form.key === useForms.getState().shown) return;
      this.#notice = `What you typed in "${form.box.name}" is not in the file. ${messageOf(error)}`;
      notify(this.#notice);
    }
  }

  /** False while the document cannot be edited, or if it had changed since it was drawn. */
  async #put(typed: string, phrase: { begun?: boolean }): Promise<boolean> {
    if (this.#subject.form.gone || useCanvas.getState().phase !== 'ready') return false;
    const text = drawnText();
    const continues = this.#series?.result === text;
    if (!continues) this.#series = { base: text, subject: this.#subject, result: text };
    const series = this.#series!;
    const intent = typed === series.subject.text ? undefined : series.subject.change(typed);
    const onMade = (result: string): void => {
      phrase.begun ||= result !== text;
      series.result = result;
      this.#written = typed;
      this.#writing = true;
    };
    await rewrite({ base: series.base, intent, joins: continues && !!phrase.begun, onMade }).finally(() => {
      this.#writing = false;
    });
    return this.#written === typed;
  }
}
