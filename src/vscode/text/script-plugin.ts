import { fileURLToPath } from 'node:url';
import type TS from 'typescript';

const GLOBALS = fileURLToPath(new URL('../schemas/script.d.ts', import.meta.url));
const IN_WORKFLOWS = /\/workflows\/[^/]+\.js$/i;
const EXPORTS_META = /\bexport\s+(?:const|let|var)\s+meta\b/;
/** `return` outside a function. */
const TOP_LEVEL_RETURN = 1108;

/** The language service's methods that are overridden for scripts. Each takes a file's name first. */
const ANSWERED = [
  'getCompletionsAtPosition',
  'getCompletionEntryDetails',
  'getQuickInfoAtPosition',
  'getSignatureHelpItems',
  'getSuggestionDiagnostics',
  'getSemanticDiagnostics',
] as const;

/** A service that sees one script at a time and the globals, with nothing of Node or a browser. */
function scriptService(ts: typeof TS, project: TS.LanguageServiceHost): (script: string) => TS.LanguageService {
  const options: TS.CompilerOptions = {
    allowJs: true,
    strict: false,
    target: ts.ScriptTarget.ES2022,
    module: ts.ModuleKind.ES2022,
    lib: ['lib.es2023.d.ts'],
    types: [],
  };
  let current = '';
  const service = ts.createLanguageService({
    getCompilationSettings: () => options,
    getScriptFileNames: () => [current, GLOBALS],
    getScriptVersion: (file) => (file === current ? project.getScriptVersion(file) : ''),
    getScriptSnapshot: (file) =>
      ts.ScriptSnapshot.fromString(file === current ? textOf(project, file) : (ts.sys.readFile(file) ?? '')),
    getCurrentDirectory: () => project.getCurrentDirectory(),
    getDefaultLibFileName: ts.getDefaultLibFilePath,
    readFile: (file) => ts.sys.readFile(file),
    fileExists: (file) => ts.sys.fileExists(file),
  });
  return (script) => {
    current = script;
    return service;
  };
}

function textOf(project: TS.LanguageServiceHost, file: string): string {
  const snapshot = project.getScriptSnapshot(file);
  return snapshot?.getText(0, snapshot.getLength()) ?? '';
}

/** A plugin of the editor's JavaScript service. Scripts get a service of their own, so no other file sees their globals. */
export function scriptPlugin({ typescript: ts }: { typescript: typeof TS }): TS.server.PluginModule {
  return {
    create({ languageService, languageServiceHost: project }) {
      let serviceFor: ReturnType<typeof scriptService> | undefined;
      const isScript = (file: string): boolean => IN_WORKFLOWS.test(file) && EXPORTS_META.test(textOf(project, file));
      const answers = ANSWERED.map((name) => {
        const answer = (file: string, ...rest: unknown[]): unknown => {
          const ask = (service: TS.LanguageService): unknown =>
            (service[name] as (...args: unknown[]) => unknown)(file, ...rest);
          if (!isScript(file)) return ask(languageService);
          const found = ask((serviceFor ??= scriptService(ts, project))(file));
          return Array.isArray(found) ? found.filter(({ code }: TS.Diagnostic) => code !== TOP_LEVEL_RETURN) : found;
        };
        return [name, answer] as const;
      });
      // A long file is first checked in part, by a method that is not public.
      const { getRegionSemanticDiagnostics: inPart } = languageService as {
        getRegionSemanticDiagnostics?: (...args: unknown[]) => unknown;
      };
      const getRegionSemanticDiagnostics = (file: string, ranges: unknown): unknown =>
        isScript(file) ? undefined : inPart?.(file, ranges);
      return { ...languageService, ...Object.fromEntries(answers), getRegionSemanticDiagnostics };
    },
  };
}
