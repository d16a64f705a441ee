import * as vscode from 'vscode';
import { settingRecords, type GivenSettings } from '../../app/settings.ts';

/**
 * Only the settings that someone has set, so that the environment still fills the rest.
 * The manifest's scopes keep a workspace from setting the programs, the key and the home folder.
 */
export function userSettings(folder: vscode.WorkspaceFolder | undefined): GivenSettings {
  const configuration = vscode.workspace.getConfiguration('baton', folder);
  const entries = Object.keys(settingRecords).flatMap((name) => {
    const found = configuration.inspect(name);
    const local =
      folder && vscode.workspace.isTrusted ? (found?.workspaceFolderValue ?? found?.workspaceValue) : undefined;
    const value = local ?? found?.globalValue;
    return value === undefined || value === null || value === '' ? [] : [[name, value] as const];
  });
  const ownScheme = !process.env[settingRecords.linkScheme.env] && { linkScheme: vscode.env.uriScheme };
  return { ...ownScheme, ...Object.fromEntries(entries) };
}
