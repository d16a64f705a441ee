import { builtinModules } from 'node:module';

/** The folders of src/, innermost first. Each may import only those before it. */
const LAYERS = [
  'model',
  'views',
  'language',
  'diagram',
  'engine',
  'runtime',
  'system',
  'git',
  'sandbox',
  'agents',
  'mcp',
  'effects',
  'store',
  'local',
  'temporal',
  'triggers',
  'builtin',
  'app',
  'agent-tools',
];
/** The outermost folders, which nothing imports. */
const FRONT_ENDS = ['vscode', 'cli', 'package'];
const FOLDERS = [...LAYERS, ...FRONT_ENDS];
const PURE = ['model', 'views', 'language', 'diagram', 'engine', 'runtime'];

const IMPORTS = 'ImportDeclaration, ImportExpression, ExportNamedDeclaration, ExportAllDeclaration, TSImportType';
// A selector's regular expression cannot hold a slash.
const SLASH = '\\u002F';

const ban = (pattern, message, filter = '') => ({
  selector: `:matches(${IMPORTS})[source.value=/${pattern.replaceAll('/', SLASH)}/]${filter}`,
  message,
});
const inFolders = (folders) => `^(\\.\\./)+(src/)?(${folders.join('|')})/`;

const vscode = ban('^vscode$', 'Only src/vscode imports vscode.');
const opencode = ban('^@opencode(-ai)?/(sdk|client)', "Only src/agents/opencode imports OpenCode's clients.");
const node = ban(
  `^(node:.*|${builtinModules.join('|')})$`,
  'This code also runs outside Node, so it imports no Node module.',
);

function bansFor(folder, isOpenCode = false) {
  const outer = FOLDERS.filter(
    (other, index) => other !== folder && (FRONT_ENDS.includes(other) || index > FOLDERS.indexOf(folder)),
  );
  return [
    ban(inFolders([...outer, 'webview']), `Imports point inward: src/${folder} may not import this folder.`),
    ...(folder === 'vscode' ? [] : [vscode]),
    ...(isOpenCode ? [] : [opencode]),
    ...(PURE.includes(folder) ? [node] : []),
  ];
}

const WEBVIEW_VALUES = ['model', 'views', 'language', 'diagram'];
const WEBVIEW_TYPES = ['app', 'vscode'];
const webviewMessage =
  'The webview imports model/, views/, language/ and diagram/, and only types from app/ and vscode/.';
const webviewFolders = (folders) => `/src/(${folders.join('|')})/`;

const replayMessage = 'The engine must replay exactly: time and chance come from its Runtime.';

export const importRules = [
  ...FOLDERS.map((folder) => ({
    files: [`src/${folder}/**/*.ts`],
    rules: { 'no-restricted-syntax': ['error', ...bansFor(folder)] },
  })),
  { files: ['src/agents/opencode/**/*.ts'], rules: { 'no-restricted-syntax': ['error', ...bansFor('agents', true)] } },
  {
    files: ['webview/**/*.{ts,tsx}'],
    rules: {
      'no-restricted-syntax': [
        'error',
        vscode,
        opencode,
        node,
        ban(
          webviewFolders(FOLDERS.filter((folder) => ![...WEBVIEW_VALUES, ...WEBVIEW_TYPES].includes(folder))),
          webviewMessage,
        ),
        ban(
          webviewFolders(WEBVIEW_TYPES),
          webviewMessage,
          ':not([importKind="type"], [exportKind="type"], TSImportType)',
        ),
      ],
    },
  },
  {
    files: ['src/{engine,runtime}/**/*.ts'],
    rules: {
      'no-restricted-globals': [
        'error',
        ...['Date', 'performance', 'crypto', 'process', 'fetch', 'setTimeout', 'setInterval', 'setImmediate'].map(
          (name) => ({ name, message: replayMessage }),
        ),
      ],
      'no-restricted-properties': ['error', { object: 'Math', property: 'random', message: replayMessage }],
    },
  },
];
