import * as vscode from 'vscode';

export function registerGetStarted({ extension }: vscode.ExtensionContext): vscode.Disposable {
  const open = (): Thenable<unknown> =>
    vscode.commands.executeCommand('workbench.action.openWalkthrough', `${extension.id}#start`);
  // VS Code reads the walkthroughs of extensions only once it shows one, and meanwhile shows its own.
  return vscode.commands.registerCommand('baton.getStarted', () => open().then(open));
}
