import { labelOf, type Key } from '../../model/run/keys.ts';
import { plain, styled } from './text.ts';

/** Writes logs to standard output piece by piece, no faster than they are read, so that their size does not matter. */
export class LogPrinter {
  readerLeft = false;
  private readonly json: boolean;
  /** The step that was asked for. Its first try needs no heading. */
  private readonly named: string | undefined;
  private current: Key | undefined;
  private midLine = false;

  constructor(json: boolean, named: string | undefined) {
    [this.json, this.named] = [json, named];
  }

  async print(key: Key, title: string, attempt: number, text: string): Promise<void> {
    const heading = key === this.current ? '' : this.heading(this.json ? labelOf(key) : title, attempt);
    this.current = key;
    this.midLine = !text.endsWith('\n');
    const body = this.json ? JSON.stringify(text).slice(1, -1) : process.stdout.isTTY ? plain(text) : text;
    await this.write(heading + body);
  }

  end(): Promise<void> {
    if (this.json) return this.write(this.current === undefined ? '[]\n' : '"}]\n');
    return this.write(this.midLine && process.stdout.isTTY ? '\n' : '');
  }

  private heading(step: string, attempt: number): string {
    const first = this.current === undefined;
    if (this.json) return `${first ? '[' : '"},\n'}{"step":${JSON.stringify(step)},"try":${attempt},"text":"`;
    if (first && attempt === 1 && step === this.named) return '';
    return `${this.midLine ? '\n' : ''}${styled('cyan', `── ${plain(step)}${attempt > 1 ? `, try ${attempt}` : ''}`)}\n`;
  }

  private async write(text: string): Promise<void> {
    if (await new Promise((written) => process.stdout.write(text, written))) this.readerLeft = true;
  }
}
