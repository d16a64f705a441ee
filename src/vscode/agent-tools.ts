import { execFile } from 'node:child_process';
import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import * as vscode from 'vscode';
import { readLink, writeLink } from '../agent-tools/connect/link.ts';
import { settingsAsEnv, type GivenSettings } from '../app/settings.ts';
import { BatonError, messageOf } from '../model/errors.ts';
import { asText, member, parseJson } from '../model/json.ts';
import { userSettings } from './engine/user-settings.ts';
import type { Services } from './services.ts';
import { pickOne } from './ui/pick-one.ts';
import { plain } from './ui/plain-text.ts';
import { reportError } from './ui/report-error.ts';

const dist = dirname(fileURLToPath(import.meta.url));
const cli = join(dist, 'cli.js');

/** The CLI runs on the editor's executable, the only Node that the machine is sure to have. */
function cliEnv(settings: GivenSettings): Record<string, string> {
  return { ...settingsAsEnv(settings), ELECTRON_RUN_AS_NODE: '1' };
}

/** The settings that are safe to store outside the editor. */
function shared(folder?: vscode.WorkspaceFolder): GivenSettings {
  return { ...userSettings(folder), encryptionKey: undefined };
}

/** If OpenCode is connected, points its link at this version of the extension and at the window's settings. */
async function renewLink({ workspaces }: Services): Promise<void> {
  const link = readLink();
  if (!link) return;
  const here = workspaces.all().map(({ folder }) => [folder.uri.fsPath, shared(folder)] as const);
  const settings = { ...link.settings, '*': shared(), ...Object.fromEntries(here) };
  const isOurs = dirname(dirname(link.dist)) === dirname(dirname(dist)) || !existsSync(link.dist);
  const renewed = { ...link, ...(isOurs && { node: process.execPath, dist }), settings };
  if (JSON.stringify(renewed) !== JSON.stringify(link)) await writeLink(renewed);
}

/** Gives the configuration file. With a `scope` the person is not asked, and `project` means the first folder. */
export async function connectOpenCode(services: Services, scope?: 'project' | 'global'): Promise<string> {
  const folders = services.workspaces.all().map(({ folder }) => folder);
  const picks = [
    ...folders.map((folder) => ({ label: plain(folder.name), description: "In this project's opencode.json", folder })),
    { label: 'All projects', description: 'In your own OpenCode configuration', folder: undefined },
  ];
  const { folder } = scope
    ? picks.at(scope === 'global' ? -1 : 0)!
    : await pickOne(picks, { title: 'Connect OpenCode', placeHolder: 'Where should agents get the workflow tool?' });
  const { stdout } = await promisify(execFile)(
    process.execPath,
    [cli, 'connect', '--json', ...(folder ? [] : ['--global'])],
    { cwd: folder?.uri.fsPath, env: { ...process.env, ...cliEnv(shared(folder)) }, windowsHide: true },
  ).catch((error: unknown) => {
    const said = member(parseJson(asText(member(error, 'stdout') ?? '')), 'error');
    throw new BatonError('opencode-config', asText(said ?? messageOf(error)));
  });
  await renewLink(services);
  const { config, changed } = JSON.parse(stdout) as { config: string; changed: string[] };
  const news =
    changed.length > 0 ? 'OpenCode is connected. Restart it to use workflows.' : 'OpenCode is connected already.';
  void vscode.window
    .showInformationMessage(news, 'Show Configuration')
    .then((chosen) => chosen && vscode.window.showTextDocument(vscode.Uri.file(config)));
  return config;
}

/** A `baton mcp` for each folder of a trusted window. */
export function mcpServers({ workspaces }: Services): vscode.McpStdioServerDefinition[] {
  const all = vscode.workspace.isTrusted ? workspaces.all() : [];
  return all.map(({ folder }) => {
    const label = all.length > 1 ? `Baton (${folder.name})` : 'Baton';
    // VS Code stores these definitions, so the key is added only as the server starts.
    const env = cliEnv(shared(folder));
    const server = new vscode.McpStdioServerDefinition(label, process.execPath, [cli, 'mcp'], env, dist);
    return Object.assign(server, { cwd: folder.uri });
  });
}

export function registerAgentTools(services: Services): vscode.Disposable {
  const changes = new vscode.EventEmitter<void>();
  const follow = (): void => {
    changes.fire();
    renewLink(services).catch((error: unknown) => reportError(services.log, error));
  };
  follow();
  return vscode.Disposable.from(
    changes,
    vscode.workspace.onDidGrantWorkspaceTrust(follow),
    vscode.workspace.onDidChangeWorkspaceFolders(follow),
    vscode.workspace.onDidChangeConfiguration((event) => event.affectsConfiguration('baton') && follow()),
    vscode.lm.registerMcpServerDefinitionProvider('baton.mcp', {
      onDidChangeMcpServerDefinitions: changes.event,
      provideMcpServerDefinitions: () => mcpServers(services),
      resolveMcpServerDefinition: (server: vscode.McpStdioServerDefinition) =>
        Object.assign(server, {
          env: cliEnv(userSettings(server.cwd && vscode.workspace.getWorkspaceFolder(server.cwd))),
        }),
    }),
  );
}
