import * as vscode from 'vscode';

export function registerGetStarted({ extension }: vscode.ExtensionContext): vscode.Disposable {
  const open = (): Thenable<unknown> =>
    vscode.commands.executeCommand('workbench.action.openWalkthrough', `${extension.id}#start`);
  // Opened twice: VS Code loads extensions' walkthroughs only on the first call, which shows its own instead.
  return vscode.commands.registerCommand('baton.getStarted', () => open().then(open));
}
