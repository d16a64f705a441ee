import { messages } from './messages.ts';
import { ASSIGNMENT, checkCommand, checkSubscript, checkTest } from './programs.ts';
import { readHeredocs } from './scan-heredoc.ts';
import { emptyWord, peek, take, takeValue, VALUE, type Flow, type Scan, type Word } from './scan-state.ts';
import { nested, readArithmetic, readWord } from './scan-word.ts';

const BLANKS = /(?:[ \t]|\\\n){1,1000}/y;
const REDIRECTION = /\d{0,4}(?:<<<|<<-?|[<>]&|>>|>\||<>|[<>](?!\())/y;
const OPERATOR = /;;&?|;&|&&|\|[|&]?|[;&()\n]/y;
const OPENERS = new Set(['{', 'if', 'while', 'until', 'for', 'select', 'case']);
const CLOSERS = new Set(['}', 'fi', 'done', 'esac']);
const JOINERS = new Set(['then', 'elif', 'else', 'do', '!', 'time']);

/** A list of commands: the whole text, or the inside of brackets or of a compound command. */
interface Block {
  opener: string;
  /** Which part of a `case`, `for` or `function` is being scanned. The words of its head are not a command. */
  part: 'subject' | 'patterns' | 'header' | 'name' | 'body';
  input: Flow;
  printed: Flow;
}

interface Position {
  block: Block;
  outer: Block[];
  /** The command so far, less its assignments and redirections. */
  words: Word[];
  input: Flow;
  /** What the block that has just closed prints. */
  printed: Flow;
}

function skipBlanksAndComment(scan: Scan): void {
  while (take(scan, BLANKS));
  if (peek(scan) !== '#') return;
  for (let char; (char = peek(scan)) && char !== '\n';) {
    if (char === VALUE) takeValue(scan, emptyWord(scan), 'comment');
    else scan.at++;
  }
}

function allowList(scan: Scan, word: Word): void {
  if (word.text === VALUE && scan.at === word.start + 1) scan.quoting.set(word.start, 'words');
}

/** Reads the words of `[[ … ]]` or `name=( … )`, between which operators mean nothing to us. */
function readEnclosed(scan: Scan, closer: ']]' | ')'): Word[] {
  const words: Word[] = [];
  for (skipBlanksAndComment(scan); peek(scan); skipBlanksAndComment(scan)) {
    const operator = take(scan, /[;&|<>()\n]/y);
    if (operator === closer) break;
    if (operator) continue;
    const word = readWord(scan);
    if (word.plain && word.text === closer) break;
    if (closer === ')') allowList(scan, word);
    words.push(word);
  }
  return words;
}

function readRedirection(scan: Scan, operator: string, input: Flow): void {
  while (take(scan, BLANKS));
  const target = readWord(scan);
  if (operator.endsWith('<<<')) input.push(target.flow);
  else if (operator.endsWith('&')) scan.findings.push({ flow: target.flow, message: messages.descriptor });
  else if (operator.includes('<<')) {
    const flow: Flow = [];
    input.push(flow);
    scan.heredocs.push({ delimiter: target, delimiterEnd: scan.at, stripsTabs: operator.endsWith('-'), flow });
    scan.findings.push({ flow: target.flow, message: messages.delimiter });
  }
}

function endCommand(scan: Scan, position: Position, piped = false): void {
  const printed = [position.printed, checkCommand(position.words, position.input, scan.findings)];
  if (!piped) position.block.printed.push(printed);
  position.words = [];
  position.printed = [];
  position.input = [piped ? printed : position.block.input];
}

function open(position: Position, opener: string): void {
  const part = opener === 'case' ? 'subject' : opener === 'for' || opener === 'select' ? 'header' : 'body';
  position.outer.push(position.block);
  position.block = { opener, part, input: position.input, printed: [] };
  position.input = [position.input];
}

function close(position: Position): void {
  const outer = position.outer.pop();
  if (!outer) return;
  // A redirection after the block feeds the commands inside it.
  position.input = position.block.input;
  position.printed = position.block.printed;
  position.block = outer;
}

function onWord(scan: Scan, position: Position, word: Word): void {
  const { block, words } = position;
  const keyword = word.plain && words.length === 0 ? word.text : '';
  if (block.part === 'subject') block.part = keyword === 'in' ? 'patterns' : 'subject';
  else if (block.part === 'name' || (block.part === 'header' && keyword === 'do')) block.part = 'body';
  else if (block.part === 'header') allowList(scan, word);
  else if (block.part === 'patterns' && keyword !== 'esac') return;
  else if (OPENERS.has(keyword)) open(position, keyword);
  else if (CLOSERS.has(keyword)) close(position);
  else if (keyword === 'function') block.part = 'name';
  else if (keyword === '[[') checkTest(readEnclosed(scan, ']]'), scan.findings);
  else if (word.text.endsWith('=') && take(scan, /\(/y))
    for (const item of readEnclosed(scan, ')')) checkSubscript(item, scan.findings);
  else if (words.length === 0 && ASSIGNMENT.test(word.text)) checkSubscript(word, scan.findings);
  else if (!JOINERS.has(keyword)) {
    allowList(scan, word);
    words.push(word);
  }
}

/** Returns false at a closing bracket that nothing here has opened. */
function onOperator(scan: Scan, position: Position, operator: string): boolean {
  const { block } = position;
  if (operator === '\n') readHeredocs(scan);
  if (block.part === 'patterns') {
    if (operator === ')') block.part = 'body';
  } else if (operator === '(') {
    if (position.words.length > 0) endCommand(scan, position);
    if (take(scan, /\(/y)) readArithmetic(scan, '()', 2);
    else open(position, '(');
  } else {
    endCommand(scan, position, operator === '|' || operator === '|&');
    if (operator === ')' && block.opener !== '(') return false;
    if (operator === ')') close(position);
    // A pipeline goes on over line breaks.
    else if (operator[0] === '|' && scan.heredocs.length === 0) take(scan, /[ \t\n]*/y);
    else if (block.opener === 'case' && /^;./.test(operator)) block.part = 'patterns';
  }
  return true;
}

function readCommands(scan: Scan, endsAtBracket: boolean): Flow {
  const block: Block = { opener: '', part: 'body', input: [], printed: [] };
  const position: Position = { block, outer: [], words: [], input: [], printed: [] };
  for (skipBlanksAndComment(scan); peek(scan); skipBlanksAndComment(scan)) {
    let operator;
    if ((operator = take(scan, REDIRECTION))) readRedirection(scan, operator, position.input);
    else if (take(scan, /[<>]\(/y)) {
      // The word is the name of a pipe, which the command most likely reads.
      nested(scan, () => position.input.push(readSubstitution(scan)));
    } else if ((operator = take(scan, OPERATOR))) {
      if (!onOperator(scan, position, operator) && endsAtBracket) break;
    } else onWord(scan, position, readWord(scan));
  }
  endCommand(scan, position);
  return block.printed;
}

function readSubstitution(scan: Scan): Flow {
  const waiting = scan.heredocs;
  scan.heredocs = [];
  const printed = readCommands(scan, true);
  scan.heredocs = waiting;
  return printed;
}

/** Finds how each `VALUE` in a command is quoted, and where one would be parsed again. Any text is accepted. */
export function scanCommands(text: string): Pick<Scan, 'quoting' | 'edits' | 'findings'> {
  const scan: Scan = {
    text,
    at: 0,
    end: text.length,
    depth: 0,
    heredocs: [],
    quoting: new Map(),
    edits: [],
    findings: [],
    substitution: readSubstitution,
  };
  if (text.includes(VALUE)) readCommands(scan, false);
  return scan;
}
