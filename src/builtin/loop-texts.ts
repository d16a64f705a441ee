export const loopTexts: Record<string, string> = {};
