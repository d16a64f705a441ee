import assert from 'node:assert/strict';
import { existsSync } from 'node:fs';
import { mkdir, readFile, writeFile } from 'node:fs/promises';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import * as vscode from 'vscode';
import { settingRecords } from '../../src/app/settings.ts';

const execute = vscode.commands.executeCommand;

async function eventually(check) {
  for (const deadline = Date.now() + 60_000; ; await sleep(50)) {
    try {
      return await check();
    } catch (error) {
      if (Date.now() > deadline) throw error;
    }
  }
}

const GATED = `steps:
  - { id: gate, type: suspend, message: Go on? }
  - { id: after, type: shell, command: echo through }
`;

function cases({ extension, app, root }) {
  async function write(file, text) {
    const target = path.join(root, file);
    await mkdir(path.dirname(target), { recursive: true });
    await writeFile(target, text);
    return vscode.Uri.file(target);
  }
  const workflow = (name, text) => write(`.opencode/workflows/${name}.yaml`, text);
  const ids = async () => (await app.workflows()).map(({ id }) => id);
  const reaches = (runId, status) => eventually(async () => assert.equal((await app.run(runId)).status, status));

  async function replace(uri, old, text) {
    const document = await vscode.workspace.openTextDocument(uri);
    const start = document.getText().indexOf(old);
    const edit = new vscode.WorkspaceEdit();
    edit.replace(uri, new vscode.Range(document.positionAt(start), document.positionAt(start + old.length)), text);
    assert.ok(await vscode.workspace.applyEdit(edit));
    return document;
  }

  return {
    async 'the manifest has the commands and settings that the code has'() {
      const { commands, configuration } = extension.packageJSON.contributes;
      const registered = await vscode.commands.getCommands();
      for (const { command } of commands) assert.ok(registered.includes(command), command);
      assert.deepEqual(
        Object.entries(configuration.properties).map(([name, setting]) => [name, setting.default]),
        Object.entries(settingRecords).map(([name, record]) => [`baton.${name}`, record.default]),
      );
    },

    async 'a chat agent runs a workflow through the MCP server that the editor is given'() {
      await workflow('for-agent', GATED);
      const [{ command, args, env, cwd }] = extension.exports.mcpServers();
      const client = new Client({ name: 'test', version: '1' });
      await client.connect(
        new StdioClientTransport({ command, args, env: { ...process.env, ...env }, cwd: cwd.fsPath }),
      );
      const { content } = await client.callTool({
        name: 'workflow',
        arguments: { mode: 'run', workflowId: 'for-agent' },
      });
      await client.close();
      const { runId } = JSON.parse(content[0].text);
      assert.equal((await app.run(runId)).source, 'agent');
      await app.resume(runId);
      await reaches(runId, 'completed');
    },

    async 'Connect OpenCode adds the plugin to the project'() {
      await write('opencode.jsonc', '// mine\n{}\n');
      const config = await execute('baton.connectOpenCode', 'project');
      assert.match(await readFile(config, 'utf8'), /^\/\/ mine\n.*baton/s);
    },

    async 'running saves the file first'() {
      const uri = await workflow('say', 'steps:\n  - { id: say, type: shell, command: echo old }\n');
      await vscode.window.showTextDocument(uri);
      const document = await replace(uri, 'old', 'new');
      const report = await app.settled(await execute('baton.run', uri));
      assert.equal(report.steps.say.output.stdout, 'new');
      assert.equal(document.isDirty, false);
    },

    async 'approve, reject and cancel each act on their own run'() {
      const uri = await workflow('gated', GATED);
      const runs = {};
      for (const command of ['approve', 'reject', 'cancel']) {
        runs[command] = await execute('baton.run', uri);
        await reaches(runs[command], 'suspended');
        // Sooner, the next would be the second of a double click.
        await sleep(600);
      }
      for (const [command, status] of Object.entries({
        approve: 'completed',
        reject: 'cancelled',
        cancel: 'cancelled',
      })) {
        const runId = runs[command];
        assert.equal((await app.run(runId)).status, 'suspended');
        await execute(`baton.${command}`, { root, runId, step: 'gate' });
        await reaches(runId, status);
        assert.equal((await app.report(runId)).steps.after.status === 'completed', command === 'approve');
      }
    },

    async 'problems have their place, and follow unsaved text'() {
      const uri = await workflow('typo', 'steps:\n  - id: a\n    type: shel\n    command: touch ran\n');
      const places = () =>
        vscode.languages.getDiagnostics(uri).map(({ range: { start } }) => [start.line, start.character]);
      await eventually(() => assert.deepEqual(places(), [[2, 10]]));
      assert.equal(await execute('baton.run', uri), undefined);
      assert.equal(existsSync(path.join(root, 'ran')), false);

      await vscode.window.showTextDocument(uri);
      const document = await replace(uri, 'shel', 'shell');
      await eventually(() => assert.deepEqual(places(), []));
      assert.match(await readFile(uri.fsPath, 'utf8'), /shel\n/);
      await document.save();
    },

    async 'the text of a workflow has completion, hover, navigation, rename, fixes and lenses'() {
      const child = await workflow('child', GATED);
      const text = `steps:
  - { id: first, type: workflow, workflow: child, description: "[a](command:b) \`\`\`" }
  - { id: second, type: shell, after: [first], command: "echo {{steps.first.reslt}}" }
`;
      const uri = await workflow('assisted', text);
      const { document } = await vscode.window.showTextDocument(uri);
      const at = (word) => document.positionAt(text.lastIndexOf(word));
      const ask = (what, ...args) => execute(`vscode.execute${what}Provider`, uri, ...args);
      const targets = async (word) => (await ask('Definition', at(word))).map(({ targetUri }) => targetUri.fsPath);
      await eventually(async () => assert.deepEqual(await targets('child'), [child.fsPath]));

      const { items } = await ask('CompletionItem', at('reslt'));
      assert.deepEqual(
        items.map(({ label }) => label.label),
        ['steps', 'result', 'skipped', 'failed', 'error'],
      );
      const [{ contents }] = await ask('Hover', at('first'));
      assert.equal(contents[0].value, '````text\nsteps.first\nWorkflow: [a](command:b) ```\n````');
      assert.ok(!contents[0].isTrusted);
      assert.equal((await ask('Reference', at('first'))).length, 3);
      assert.equal((await ask('DocumentSymbol'))[0].children[1].name, 'second');
      const [run, canvas] = (await ask('CodeLens')).map(({ command }) => command);
      assert.deepEqual([run.command, canvas.command], ['baton.run', 'baton.openCanvas']);

      await eventually(async () => {
        const [fix] = await ask('CodeAction', new vscode.Range(at('reslt'), at('reslt')));
        assert.ok(await vscode.workspace.applyEdit(fix.edit));
      });
      await vscode.workspace.applyEdit(await ask('DocumentRename', at('first'), 'one'));
      assert.equal(document.getText(), text.replaceAll('first', 'one').replace('reslt', 'result'));
      await document.save();

      const misspelt = 'steps:\n  - { id: a, type: workflow, workflow: chidl }\n';
      const { document: caller } = await vscode.window.showTextDocument(await workflow('misspelt', misspelt));
      await eventually(async () => {
        const [fix] = await execute('vscode.executeCodeActionProvider', caller.uri, caller.lineAt(1).range);
        assert.ok(await vscode.workspace.applyEdit(fix.edit));
      });
      assert.equal(caller.getText(), misspelt.replace('chidl', 'child'));
      await caller.save();

      const other = await vscode.workspace.openTextDocument(await write('elsewhere.yaml', GATED));
      assert.deepEqual(await execute('vscode.executeCodeLensProvider', other.uri), []);
    },

    async "a workspace's settings move the workflows once no step runs, and never choose the shell"() {
      const held = await workflow(
        'held',
        'steps:\n  - { type: shell, id: a, command: "until [ -e go ]; do sleep 0.1; done" }\n',
      );
      const runId = await execute('baton.run', held);
      await reaches(runId, 'running');
      const uri = await write('flows/moved.yaml', 'steps:\n  - { id: say, type: shell, command: echo moved }\n');
      await write(
        '.vscode/settings.json',
        JSON.stringify({ 'baton.dirs': ['flows'], 'baton.shellPath': '/bin/false' }),
      );
      await eventually(() => assert.deepEqual(vscode.workspace.getConfiguration('baton').get('dirs'), ['flows']));
      assert.ok((await ids()).includes('held'));

      await write('go', '');
      await reaches(runId, 'completed');
      await eventually(async () => assert.deepEqual(await ids(), ['moved']));
      assert.equal((await app.settled(await execute('baton.run', uri))).steps.say.output.stdout, 'moved');
    },
  };
}

export async function run() {
  const extension = vscode.extensions.getExtension('baton.baton');
  const [{ app, folder }] = (await extension.activate()).workspaces.all();
  const failures = [];
  for (const [name, body] of Object.entries(cases({ extension, app, root: folder.uri.fsPath }))) {
    try {
      await body();
      console.log(`passed: ${name}`);
    } catch (cause) {
      failures.push(new Error(name, { cause }));
    }
  }
  if (failures.length > 0) throw new AggregateError(failures, `${failures.length} failed`);
}
