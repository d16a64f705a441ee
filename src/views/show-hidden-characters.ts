/** Control and format characters, which could hide or reorder a part of the text that the person reads. */
const HIDDEN_CHARACTER = /(?![\n\t]|\r\n)[\p{Cc}\p{Cf}\p{Zl}\p{Zp}]/gu;

export function showHiddenCharacters(message: string): string {
  return message.replace(HIDDEN_CHARACTER, (character) => `\\u{${character.codePointAt(0)!.toString(16)}}`);
}
